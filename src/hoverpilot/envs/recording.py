"""Turns an env's episodes into flights."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from hoverpilot.common.background import Background
from hoverpilot.envs.base import HoverEnv, Info
from hoverpilot.flight import Batch, FlightState, Target
from hoverpilot.flight.flight import Flight
from hoverpilot.flight.logs import FlightWriter
from hoverpilot.task import Step

ROWS_PER_PART = 500
ROWS_HELD_BACK = 100  # contact with the ground is known only a little after it


def in_the_air(steps: Sequence[Step], ending: Info) -> Sequence[Step]:
    """`steps` without those that the episode's last `info` shows to have been on the ground."""
    until_s = ending["episode_lifecycle"].get("airborne_until_s", math.inf)
    return steps[: max(1, bisect_right(steps, until_s, key=lambda step: step.state.time_s.item()))]


def commands_of(steps: Sequence[Step]) -> Batch | None:
    if all(step.motion is None for step in steps):
        return None
    return np.concatenate([np.hstack([step.target, step.target_motion]) for step in steps])


def as_flight(steps: Sequence[Step], reason: str | None = None, terminated: bool = False) -> Flight:
    """The steps of one aircraft, in order."""
    first = steps[0]
    return Flight(
        FlightState.concatenate([step.state for step in steps]),
        np.concatenate([step.action for step in steps]),
        Target(*first.target[0].tolist()),
        tuple(first.centre[0].tolist()),
        1 / first.dt,
        reason,
        terminated,
        commands_of(steps),
    )


class RecordFlights(gymnasium.Wrapper):
    """Writes each episode to `folder` as it is flown, in the background. A kill loses 12 s at most."""

    def __init__(self, env: HoverEnv, folder: Path, flown_by: Callable[[], str] | None = None) -> None:
        """`flown_by` says who chose the latest sticks."""
        super().__init__(env)
        self._who_flies = flown_by
        self._flown_by: list[str] = []
        self._hover, self._writer = env, FlightWriter(folder)
        self._background = Background()
        self._steps: list[Step] = []

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> Any:
        self.end_flight()
        result = self.env.reset(seed=seed, options=options)
        self._add_row()
        return result

    def step(self, action: Any) -> Any:
        result = _, _, terminated, truncated, info = self.env.step(action)
        if self._steps and info["episode_lifecycle"].get("advanced", True):
            self._add_row()
        if terminated or truncated:
            self._steps = list(in_the_air(self._steps, info))
            self.end_flight(info["termination_reason"], terminated)
        elif len(self._steps) == ROWS_PER_PART + ROWS_HELD_BACK:
            self._write(ROWS_PER_PART, last_part=False)
        return result

    def end_flight(self, reason: str | None = "stopped", terminated: bool = False) -> None:
        if self._steps:
            self._write(len(self._steps), reason, terminated)
        self._flown_by = []

    def _add_row(self) -> None:
        self._steps.append(self._hover.current)
        if self._who_flies:
            self._flown_by.append(self._who_flies() if len(self._steps) > 1 else "")

    def _write(
        self, rows: int, reason: str | None = None, terminated: bool = False, *, last_part: bool = True
    ) -> None:
        """The oldest rows."""
        steps, self._steps = self._steps[:rows], self._steps[rows:]
        flown_by, self._flown_by = tuple(self._flown_by[:rows]) or None, self._flown_by[rows:]
        boundary = asdict(self._hover.task.env.boundary)

        def write() -> None:
            flight = replace(as_flight(steps, reason, terminated), boundary=boundary, flown_by=flown_by)
            self._writer.write(flight, last_part=last_part)

        self._background.do(write)

    def close(self) -> None:
        with self._background:
            try:
                self.env.close()
            finally:
                self.end_flight()
