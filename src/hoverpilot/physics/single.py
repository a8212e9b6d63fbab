"""One aircraft that can stand behind the emulator."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hoverpilot.flight import CONTROLS, frames
from hoverpilot.flight.state import throttle_stick
from hoverpilot.physics.aircraft import Parameters
from hoverpilot.physics.starts import upright
from hoverpilot.physics.twin import Twin

STILL = (0.0, 0.0, 0.0)


class Motion(NamedTuple):
    """An aircraft's motion in SI units and plain floats.

    The world's axes are north, east and down, from the ground at the middle of the field. The body's axes
    are out of the nose, out of the right wing and out of the belly.
    """

    position: Sequence[float]  # in the world, so the third is minus the height
    velocity: Sequence[float]  # in the world
    quaternion: Sequence[float]  # w, x, y, z; it turns the body's axes into the world's
    rates: Sequence[float]  # about the body's axes: right roll, nose-up pitch and right yaw

    @classmethod
    def hanging(cls, position: Sequence[float], heading: float) -> "Motion":
        """Nose-up and at rest, belly towards `heading`."""
        return cls(position, STILL, frames.nose_up(np.array([heading]))[0].tolist(), STILL)


class Physics(Protocol):
    """What the emulator flies. `CustomPhysics` makes one from a user's simulator, which needs less.

    Sticks are aileron, elevator, throttle and rudder. The throttle is 0 to 1, and the others are -1 to 1.
    Positive is right roll, the nose towards the belly and right yaw, but any may be reversed.
    The wind is the air's velocity in the world's axes.
    """

    hover_throttle: float
    throttle_sign: int

    def spawn(self, motion: Motion, cold: bool = False) -> None:
        """Begin in this state, with the propeller at a hover's speed unless `cold`."""

    def advance(self, sticks: Sequence[float], wind: Sequence[float], dt: float) -> None: ...

    def stand(self, sticks: Sequence[float], dt: float) -> float:
        """Hold the aircraft still while its motor and servos run. Returns its thrust over its weight."""

    def motion(self) -> Motion: ...


def spawn_sticks(physics: Physics, cold: bool) -> tuple[float, float, float, float]:
    """What the aircraft follows from its spawn, until the pilot's sticks reach it."""
    return 0.0, 0.0, throttle_stick(0.0, physics.throttle_sign) if cold else physics.hover_throttle, 0.0


class TwinPhysics:
    def __init__(self, parameters: Parameters, controls: Collection[str] = CONTROLS) -> None:
        self.hover_throttle = parameters.hover_throttle
        self.throttle_sign: int = parameters.throttle_sign
        self._parameters, self._controls = parameters, controls
        self._twin = Twin(1)
        self.spawn(Motion.hanging((0, 0, 0), 0))
        self.advance((0, 0, 0, 0), (0, 0, 0), 0.01)  # compile now, not while a client waits

    def spawn(self, motion: Motion, cold: bool = False) -> None:
        start = upright(self._parameters, np.zeros(3), 0.0, self._controls)
        for name, values in motion._asdict().items():
            start.bodies[name] = values
        self._twin.place(np.array([0]), start, np.array([spawn_sticks(self, cold)]))

    def advance(self, sticks: Sequence[float], wind: Sequence[float], dt: float) -> None:
        self._twin.bodies["wind"][0] = wind
        self._twin.advance(np.array([sticks], dtype=float), dt)  # the emulator has its own gusts and jitter

    def stand(self, sticks: Sequence[float], dt: float) -> float:
        body, pose = self._twin.bodies, self.motion()
        self.advance(sticks, (0, 0, 0), dt)
        body["position"], body["quaternion"] = pose.position, pose.quaternion
        self._twin.halt(np.array([0]))
        return max(body["motor"].item(), 0.0) ** self._parameters.thrust_exponent

    def motion(self) -> Motion:
        return Motion(*[self._twin.bodies[name][0].tolist() for name in Motion._fields])
