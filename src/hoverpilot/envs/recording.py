"""Turns an env's episodes into flights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from hoverpilot.envs.base import HoverEnv, Info
from hoverpilot.flight import FlightState, Target
from hoverpilot.flight.flight import Flight
from hoverpilot.task import Step

ROWS_PER_PART = 500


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
    )


class RecordFlights(gymnasium.Wrapper):
    """Writes each episode to `folder` as it is flown, so a kill loses ten seconds at most."""

    def __init__(self, env: HoverEnv, folder: Path) -> None:
        from hoverpilot.flight.logs import FlightWriter  # pyarrow is slow to import

        super().__init__(env)
        self._hover, self._writer = env, FlightWriter(folder)
        self._steps: list[Step] = []

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> Any:
        self.end_flight()
        result = self.env.reset(seed=seed, options=options)
        self._steps = [self._hover.current]
        return result

    def step(self, action: Any) -> Any:
        result = _, _, terminated, truncated, info = self.env.step(action)
        if self._steps and info["episode_lifecycle"].get("advanced", True):
            if len(self._steps) == ROWS_PER_PART:
                full, self._steps = self._steps, []
                self._writer.write(as_flight(full), last_part=False)
            self._steps.append(self._hover.current)
        if terminated or truncated:
            self.end_flight(info["termination_reason"], terminated)
        return result

    def end_flight(self, reason: str | None = "stopped", terminated: bool = False) -> None:
        steps, self._steps = self._steps, []
        if steps:
            self._writer.write(as_flight(steps, reason, terminated))

    def close(self) -> None:
        try:
            self.env.close()
        finally:
            self.end_flight()
