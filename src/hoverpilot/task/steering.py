"""A target that a person moves, by transmitter or mouse. It is eased, and stays inside the boundary."""

import numpy as np

from hoverpilot.flight import Batch
from hoverpilot.flight.state import AILERON, ELEVATOR, RUDDER, THROTTLE
from hoverpilot.task.controls import to_unit
from hoverpilot.task.routine import Steering
from hoverpilot.task.termination import Boundary
from hoverpilot.task.trajectory import UP_TO_DOWN

LAG_S = 0.5
LOOK_AHEAD_S = 4 * LAG_S  # so that it stops without overshoot
LOWEST_M = 0.3  # under the hover point, as the trainer's floor may be little further


class Follower:
    """Places are north and east of the boundary's centre, and height."""

    def __init__(self, home: Batch, boundary: Boundary) -> None:
        self.place, self._velocity = home.astype(float), np.zeros(3)
        self._boundary, self._home = boundary, home

    def take_over(self, place: Batch, velocity_down: Batch) -> None:
        self.place, self._velocity = place, velocity_down * UP_TO_DOWN

    def clear(self, place: Batch) -> Batch:
        """The nearest place that it may go."""
        allowed = self._boundary.nearest_clear(np.append(place[:2], max(place[2], self._home[2] - LOWEST_M)))
        # A hover point that is itself near an edge does not drift in.
        return place if np.allclose(place, self._home) else allowed

    def go(self, velocity: Batch, spin_rad_s: float, dt: float) -> tuple[Batch, Batch]:
        """Try for this velocity, north, east and up. Returns the new place and its motion."""
        wanted = (self.clear(self.place + velocity * LOOK_AHEAD_S) - self.place) / LOOK_AHEAD_S
        acceleration = (wanted - self._velocity) / max(LAG_S, dt)
        self._velocity = self._velocity + acceleration * dt
        moved = self.place + self._velocity * dt
        self.place = moved if self._boundary.contains(*moved) else self.place
        motion = np.concatenate([self._velocity * UP_TO_DOWN, acceleration * UP_TO_DOWN, [spin_rad_s]])
        return self.place, motion

    def toward(self, goal: Batch, speed_m_s: float, spin_rad_s: float, dt: float) -> tuple[Batch, Batch]:
        velocity = (goal - self.place) / LOOK_AHEAD_S
        return self.go(velocity * speed_m_s / max(float(np.linalg.norm(velocity)), speed_m_s), spin_rad_s, dt)


class Sticks:
    """A stick counts only once it has been seen centred: a throttle that was left closed is no command."""

    def __init__(self, steering: Steering) -> None:
        self._steering, self._armed = steering, np.zeros(4, dtype=bool)

    def read(self, transmitter: Batch) -> tuple[Batch, float]:
        """The velocity that they ask for, north, east and up, and the roll rate."""
        steering, sticks = self._steering, to_unit(transmitter)
        beyond = np.maximum(np.abs(sticks) - steering.dead_band, 0) / (1 - steering.dead_band)
        self._armed |= beyond == 0
        asked = np.sign(sticks) * beyond * self._armed
        fastest = steering.speed_m_s, steering.speed_m_s, steering.climb_m_s
        velocity = asked[[ELEVATOR, RUDDER, THROTTLE]] * fastest
        return velocity, float(np.radians(steering.spin_deg_s) * asked[AILERON])
