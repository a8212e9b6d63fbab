"""One unbroken flight."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hoverpilot.flight.frames import Batch
from hoverpilot.flight.state import MOTION_SIZE, FlightState, Target


@dataclass(frozen=True)
class Flight:
    """Row 0 is the start. `actions[i]` is what led from `states[i - 1]` to `states[i]`."""

    states: FlightState
    actions: Batch
    target: Target  # at the start
    centre: tuple[float, float]  # of the boundary: north, east
    rate_hz: float
    termination_reason: str | None = None
    terminated: bool = False
    commands: Batch | None = None  # if the target moved or rolled: each row's place, and then its motion
    boundary: dict[str, Any] | None = None  # that it was flown in, as env.boundary has it
    exam: str | None = None
    flown_by: tuple[str, ...] | None = (
        None  # under a coach, for each row after the first: person, coach or both
    )

    def __len__(self) -> int:
        return len(self.states)

    @property
    def targets(self) -> Batch:
        """(rows, 3) north, east and height."""
        return np.tile(self.target, (len(self), 1)) if self.commands is None else self.commands[:, :3]

    @property
    def motion(self) -> Batch:
        return np.zeros((len(self), MOTION_SIZE)) if self.commands is None else self.commands[:, 3:]

    @property
    def elapsed_s(self) -> Batch:
        return self.states.time_s - self.states.time_s[0]

    @property
    def duration_s(self) -> float:
        return float(self.elapsed_s[-1])
