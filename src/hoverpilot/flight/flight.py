"""One unbroken flight."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hoverpilot.flight.frames import Batch
from hoverpilot.flight.state import CONTROLS, MOTION_SIZE, FlightState, Target

if TYPE_CHECKING:
    import pandas as pd

# A flight log's columns.
SCALARS = ("time_s", "altitude_m", "lost_components")
VECTORS = {
    "position": ("north_m", "east_m", "down_m"),
    "velocity": ("north_m_s", "east_m_s", "down_m_s"),
    "quaternion": ("qw", "qx", "qy", "qz"),
    "rates": ("roll_rad_s", "pitch_rad_s", "yaw_rad_s"),
}
WIND = ("wind_north_m_s", "wind_east_m_s", "wind_down_m_s")
COMMAND = (
    *("target_north_m", "target_east_m", "target_altitude_m"),
    *("target_north_m_s", "target_east_m_s", "target_down_m_s"),
    *("target_north_m_s2", "target_east_m_s2", "target_down_m_s2", "target_roll_rad_s"),
)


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
    # For each row after the first. Under a coach: person, coach or both. In a recovery: exam or pilot.
    flown_by: tuple[str, ...] | None = None
    number: int | None = None  # of a stored flight; in an exam, its `episode` in episodes.csv
    folder: Path | None = None  # that it was read from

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

    def columns(self) -> dict[str, Any]:
        columns = {name: getattr(self.states, name) for name in SCALARS}
        for field, names in VECTORS.items():
            columns |= dict(zip(names, getattr(self.states, field).T, strict=True))
        columns |= dict(zip(CONTROLS, self.actions.T, strict=True))
        if self.states.wind is not None:
            columns |= dict(zip(WIND, self.states.wind.T, strict=True))
        if self.commands is not None:
            columns |= dict(zip(COMMAND, self.commands.T, strict=True))
        if self.flown_by is not None:
            columns["flown_by"] = self.flown_by
        return columns

    def to_frame(self) -> "pd.DataFrame":
        """With the columns of a flight log."""
        import pandas as pd  # only now, as flying does not need it

        return pd.DataFrame(self.columns())
