"""An aircraft that no longer flies: it falls or topples, and then slides to a stop."""

import math

import numpy as np

from hoverpilot.flight import GRAVITY, frames
from hoverpilot.physics.single import STILL, Motion

SLIDE_TIME_S = 3.0


def nose_up(motion: Motion) -> float:
    w, x, y, z = motion.quaternion
    return 2 * (w * y - x * z)


class Wreck:
    """Unless it `topples` over its tail, it keeps its attitude, so that it can look much like a hover."""

    def __init__(self, motion: Motion, rest_m: float, slide: tuple[float, float], topples: bool) -> None:
        self._motion, self._rest_m, self._slide, self._topples = motion, rest_m, slide, topples
        self._turn_rad_s = 0.0
        self.resting_s = 0.0

    @property
    def at_rest(self) -> bool:
        return -self._motion.position[2] <= self._rest_m

    @property
    def on_ground(self) -> bool:
        return self._topples or self.at_rest

    def advance(self, dt: float) -> Motion:
        position, velocity, quaternion, _ = self._motion
        if self.at_rest:
            self.resting_s += dt
            fade = math.exp(-self.resting_s / SLIDE_TIME_S)
            moving = Motion(position, (self._slide[0] * fade, self._slide[1] * fade, 0.0), quaternion, STILL)
        elif self._topples:
            moving = self._topple(dt)
        else:
            moving = Motion(position, (*velocity[:2], velocity[2] + GRAVITY * dt), quaternion, STILL)
        north, east, down = (x + v * dt for x, v in zip(position, moving.velocity, strict=True))
        self._motion = moving._replace(position=(north, east, min(down, -self._rest_m)))
        return self._motion

    def _topple(self, dt: float) -> Motion:
        """As a rod that is hinged on the ground."""
        position, _, quaternion, _ = self._motion
        rotation = frames.rotation_matrix(np.array([quaternion]))[0]
        nose = rotation[:, 0]
        arm = nose * position[2] / nose[2]  # from the hinge to the aircraft's middle
        lean = np.cross(nose, (0, 0, 1))
        self._turn_rad_s += 0.75 * GRAVITY * math.hypot(*lean) / math.hypot(*arm) * dt
        turn = self._turn_rad_s * lean / math.hypot(*lean)
        rates = turn @ rotation
        turned = frames.multiply(np.array([quaternion]), frames.from_rotation_vector(rates[None] * dt))
        return Motion(position, np.cross(turn, arm).tolist(), turned[0].tolist(), rates.tolist())
