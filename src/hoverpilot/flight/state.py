"""The state of a batch of aircraft. RealFlight is a batch of one; a flight is a batch over time."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from hoverpilot.flight.frames import Batch, rotation_matrix, to_body

GRAVITY = 9.80665
Control = Literal["aileron", "elevator", "throttle", "rudder"]
CONTROLS: tuple[Control, ...] = get_args(Control)
AILERON, ELEVATOR, THROTTLE, RUDDER = range(4)
SURFACES = [AILERON, ELEVATOR, RUDDER]  # in the order of the rates that they drive
ACTION_LOW = np.array([-1.0, -1.0, 0.0, -1.0])
ACTION_HIGH = np.ones(4)
# The columns of a target's motion, north-east-down: m/s, m/s², and the roll rate that is asked for, in rad/s.
VELOCITY, ACCELERATION, SPIN, MOTION_SIZE = slice(0, 3), slice(3, 6), 6, 7


def throttle_stick(power: float, sign: int) -> float:
    """The stick that asks for a share of full power, or the other way round. `sign` is -1 if reversed."""
    return power if sign > 0 else 1 - power


def frozen(values: Batch) -> Batch:
    """For a result that is worked out once and then shared."""
    values.setflags(write=False)
    return values


class Target(NamedTuple):
    """A place to hover, with its height above the ground."""

    north_m: float
    east_m: float
    altitude_m: float


@dataclass(frozen=True)
class FlightState:
    """Batch first, SI, north-east-down."""

    time_s: Batch  # (n,) physics time
    position: Batch  # (n, 3)
    velocity: Batch  # (n, 3) in the world
    quaternion: Batch  # (n, 4) w, x, y, z
    rates: Batch  # (n, 3) roll, pitch, yaw about the body's axes
    altitude_m: Batch  # (n,) above the ground
    lost_components: NDArray[np.bool_]  # (n,)
    wind: Batch | None = None  # (n, 3) as the Link reports it

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: Any) -> "FlightState":
        """Select aircraft by slice, list or mask."""
        columns = (getattr(self, field.name) for field in fields(self))
        return FlightState(*(column[rows] for column in columns if column is not None))

    @classmethod
    def concatenate(cls, states: Sequence["FlightState"]) -> "FlightState":
        columns = ([getattr(state, field.name) for state in states] for field in fields(cls))
        return cls(*(np.concatenate(parts) for parts in columns if all(part is not None for part in parts)))

    @cached_property
    def rotation(self) -> Batch:
        return frozen(rotation_matrix(self.quaternion))

    @property
    def nose_up(self) -> Batch:
        """The upward part of the nose's direction: 1 in a hover, 0 in level flight."""
        return -self.rotation[:, 2, 0]

    @cached_property
    def tilt(self) -> Batch:
        """Angle between the nose and straight up, in radians."""
        return frozen(np.arccos(np.minimum(np.maximum(self.nose_up, -1.0), 1.0)))

    def to_body(self, world: Batch) -> Batch:
        return to_body(self.rotation, world)
