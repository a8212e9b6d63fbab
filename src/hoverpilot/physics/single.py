"""One aircraft that can stand behind the emulator."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hoverpilot.flight import CONTROLS
from hoverpilot.physics.aircraft import Parameters
from hoverpilot.physics.starts import upright


class Motion(NamedTuple):
    """North-east-down from the ground at the middle of the field, in plain floats."""

    position: Sequence[float]
    velocity: Sequence[float]
    quaternion: Sequence[float]
    rates: Sequence[float]


class Physics(Protocol):
    hover_throttle: float

    def spawn(self, position: Sequence[float], heading: float) -> None:
        """Hang the aircraft at rest on its propeller, belly towards `heading`."""

    def advance(self, sticks: Sequence[float], wind: Sequence[float], dt: float) -> None: ...

    def motion(self) -> Motion: ...


class TwinPhysics:
    def __init__(self, parameters: Parameters, controls: Collection[str] = CONTROLS) -> None:
        from hoverpilot.physics.twin import Twin  # numba is slow to import

        self.hover_throttle = parameters.hover_throttle
        self._parameters, self._controls = parameters, controls
        self._twin = Twin(1)
        self._rng = np.random.default_rng(0)  # unused: the emulator brings its own gusts and jitter
        self._wind = self._twin.bodies["wind"][0]
        self._motion = [self._twin.bodies[name][0] for name in Motion._fields]
        self.spawn((0, 0, 0), 0)
        self.advance((0, 0, 0, 0), (0, 0, 0), 0.01)  # compile now, not while a client waits

    def spawn(self, position: Sequence[float], heading: float) -> None:
        hanging = np.array([[0.0, 0.0, self.hover_throttle, 0.0]])
        start = upright(self._parameters, np.array(position), heading, self._controls)
        self._twin.place(np.array([0]), start, hanging)

    def advance(self, sticks: Sequence[float], wind: Sequence[float], dt: float) -> None:
        self._wind[:] = wind
        self._twin.advance(np.array([sticks], dtype=float), dt, self._rng)

    def motion(self) -> Motion:
        return Motion(*[values.tolist() for values in self._motion])
