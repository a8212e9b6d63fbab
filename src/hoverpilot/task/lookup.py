"""Finds and calls the function that a reward term or an observation feature names."""

import inspect
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from hoverpilot.common import user_code
from hoverpilot.common.validation import parse
from hoverpilot.errors import ConfigError
from hoverpilot.flight import Batch
from hoverpilot.task.step import Step


def find_function(name: str, built_in: ModuleType) -> Callable[..., Batch]:
    """`tilt_deg` is one of `built_in`'s functions; `my_terms.wobble` is the user's."""
    if "." in name:
        return user_code.find(name)
    members = inspect.getmembers(built_in, inspect.isfunction)
    known = {key: one for key, one in members if one.__module__ == built_in.__name__ and key[0] != "_"}
    if name not in known:
        raise ValueError(f"no function {name!r}. Use module.function, or one of: {', '.join(known)}")
    return known[name]


def check_call(name: str, function: Callable[..., Batch], arguments: Mapping[str, object]) -> None:
    signature = inspect.signature(function)
    try:
        signature.bind("step", **arguments)
    except TypeError as error:
        raise ValueError(f"{name} cannot be called with a step and its params: {error}") from None
    for key, declared in signature.parameters.items():
        if declared.annotation in (float, int) and isinstance(value := arguments.get(key), str | bool):
            parse(float, value, f"params.{key}")
            raise ValueError(f"params.{key}: {value!r} is text. Leave out its quotes")


def call(
    name: str, function: Callable[..., Batch], step: Step, arguments: Mapping[str, Any], ndim: int
) -> Batch:
    """The user's function cannot change the step, and its mistakes are shown at its own line."""
    try:
        values = function(step.read_only if "." in name else step, **arguments)
    except Exception as error:  # the user's function may raise anything
        params = {key: value for key, value in arguments.items() if key != "boundary"}
        what = f"raised {error!r}" + (f", given params {params}" if params else "")
        if "read-only" in str(error):
            what = "changes the step, which the other terms and the observation share. Work on a .copy()"
        raise ConfigError(f"{name} {what}.{user_code.place_of(function, error)}") from error
    if not isinstance(values, np.ndarray):
        found = f"a {type(values).__name__}"
    elif values.dtype.kind not in "biuf":
        found = f"an array of {values.dtype}"
    elif values.ndim != ndim or len(values) != len(step.state):
        found = f"shape {values.shape}"
    else:
        return values
    count, place = len(step.state), user_code.place_of(function)
    wanted = f"one number for each aircraft, ({count},)" if ndim == 1 else "shape (aircraft, values)"
    raise ConfigError(f"{name} must return a NumPy array of {wanted}, not {found}.{place}")
