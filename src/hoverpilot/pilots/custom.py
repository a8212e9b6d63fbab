"""`policy=module:function`: the user's own pilot, whose mistakes are shown at its own line."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from hoverpilot.common import user_code
from hoverpilot.errors import ConfigError
from hoverpilot.flight import Batch
from hoverpilot.pilots import Rows
from hoverpilot.task import Step
from hoverpilot.task.controls import clip_action


class CustomPilot:
    def __init__(self, name: str) -> None:
        self._name = name
        try:
            make = user_code.find(name)
        except ValueError as error:
            raise ConfigError(f"policy: {error}") from None
        self._pilot = self._call(make)
        if not callable(getattr(self._pilot, "act", None)):
            raise ConfigError(
                f"policy={name} must return a pilot, an object with act(step), and not a "
                f"{type(self._pilot).__name__}.{user_code.place_of(make)}"
            )

    def reset(self, rows: Rows = None) -> None:
        """It may lack `reset`, or its `rows`."""
        if (reset := getattr(self._pilot, "reset", None)) is None:
            return
        if inspect.signature(reset).parameters:
            self._call(reset, rows)
        elif rows is None:
            self._call(reset)

    def act(self, step: Step) -> Batch:
        sticks = self._call(self._pilot.act, step.read_only)
        try:
            return clip_action(np.array(sticks, float), (len(step.state), 4))
        except (TypeError, ValueError) as error:
            raise ConfigError(
                f"policy={self._name} must give a row of sticks for each aircraft. {error}"
                f"{user_code.place_of(self._pilot.act)}"
            ) from None

    def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        return user_code.call(f"policy={self._name}", function, *arguments)
