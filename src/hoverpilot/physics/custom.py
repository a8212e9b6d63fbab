"""`simulator.physics=module:function`: the user's own simulator, behind the emulator."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
import scipy

from hoverpilot.common import user_code
from hoverpilot.errors import ConfigError
from hoverpilot.flight import GRAVITY, frames
from hoverpilot.physics.single import STILL, Motion, spawn_sticks

SETTLE_S, STEP_S = 2.0, 0.01  # a motor has reached its speed after the first
HANGING = Motion.hanging((0.0, 0.0, -50.0), 0.0)


class Simulator(Protocol):
    """What the user's function returns. `Motion` and `Physics` give the axes and the signs."""

    def place(self, motion: Motion) -> None:
        """Gives the aircraft this motion, and leaves its motor and servos as they are."""

    def advance(self, sticks: Sequence[float], wind: Sequence[float], dt: float) -> None:
        """Flies for `dt` seconds. The emulator has the ground, so there is nothing to hit."""

    def motion(self) -> Motion:
        """Returns the motion now. Any four sequences in that order will do."""


class CustomPhysics:
    """It measures which way the throttle works, and where it hovers, by holding the aircraft still."""

    def __init__(self, name: str) -> None:
        self._name = name
        try:
            make = user_code.find(name)
        except ValueError as error:
            raise ConfigError(f"simulator.physics: {error}") from None
        self._simulator: Simulator = self._call(make)
        for method in ("place", "advance", "motion"):
            if not callable(getattr(self._simulator, method, None)):
                raise ConfigError(
                    f"simulator.physics={name} must return an object with place, advance and motion. "
                    f"Its {type(self._simulator).__name__} has no {method}.{user_code.place_of(make)}"
                )
        closed, opened = self._spare_thrust(0.0), self._spare_thrust(1.0)
        if closed * opened >= 0:
            raise ConfigError(
                f"simulator.physics={name} cannot hover: nose-up, its thrust is {closed + 1:.2f} of its "
                f"weight at throttle 0, and {opened + 1:.2f} at 1. Are its axes north, east and down?"
            )
        self.throttle_sign = 1 if opened > 0 else -1
        self.hover_throttle = float(scipy.optimize.brentq(self._spare_thrust, 0, 1, xtol=1e-3))

    def spawn(self, motion: Motion, cold: bool = False) -> None:
        self._settle(spawn_sticks(self, cold))
        self._call(self._simulator.place, motion)

    def advance(self, sticks: Sequence[float], wind: Sequence[float], dt: float) -> None:
        self._call(self._simulator.advance, sticks, wind, dt)

    def stand(self, sticks: Sequence[float], dt: float) -> float:
        pose = self.motion()._replace(velocity=STILL, rates=STILL)
        self._call(self._simulator.place, pose)
        self.advance(sticks, STILL, dt)
        force = np.array(self.motion().velocity) / dt - (0, 0, GRAVITY)
        self._call(self._simulator.place, pose)
        nose = frames.rotation_matrix(np.array([pose.quaternion]))[0, :, 0]
        return float(force @ nose) / GRAVITY

    def motion(self) -> Motion:
        given = self._call(self._simulator.motion)
        try:
            motion = Motion(*([float(value) for value in part] for part in given))
            is_sound = [*map(len, motion)] == [3, 3, 4, 3] and math.isfinite(sum(map(sum, motion)))
        except (TypeError, ValueError):
            is_sound = False
        if not is_sound:
            raise ConfigError(
                f"simulator.physics={self._name}: motion() must give a finite position, velocity, quaternion "
                f"and rates, and not {given!r:.200}.{user_code.place_of(self._simulator.motion)}"
            )
        return motion

    def _spare_thrust(self, throttle: float) -> float:
        """The steady thrust at this throttle over the weight, less 1."""
        return self._settle((0.0, 0.0, throttle, 0.0)) - 1

    def _settle(self, sticks: Sequence[float]) -> float:
        """Holds the sticks until the motor and the servos have followed. Returns thrust over weight."""
        for _ in range(round(SETTLE_S / STEP_S)):
            self._call(self._simulator.place, HANGING)
            self.advance(sticks, STILL, STEP_S)
        return 1 - self.motion().velocity[2] / STEP_S / GRAVITY

    def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        return user_code.call(f"simulator.physics={self._name}", function, *arguments)
