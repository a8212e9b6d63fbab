"""Finds the function that a reward term or an observation feature names."""

import functools
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from types import ModuleType

from hoverpilot.flight import Batch


@functools.cache
def find_function(name: str, built_in: ModuleType) -> Callable[..., Batch]:
    """`tilt_deg` is one of `built_in`'s functions; `my_terms.wobble` is the user's."""
    if "." not in name:
        known = {
            key: value
            for key, value in inspect.getmembers(built_in, inspect.isfunction)
            if value.__module__ == built_in.__name__ and not key.startswith("_")
        }
        if name not in known:
            raise ValueError(f"no function {name!r}. Use module.function, or one of: {', '.join(known)}")
        return known[name]
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:  # the user's module may raise anything as it loads
        raise ValueError(f"cannot import {name}: {error!r}") from None


def check_call(name: str, function: Callable[..., Batch], arguments: Mapping[str, object]) -> None:
    try:
        inspect.signature(function).bind("step", **arguments)
    except TypeError as error:
        raise ValueError(f"{name} cannot be called with a step and its params: {error}") from None
