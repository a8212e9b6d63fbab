"""Flies some of the student's aircraft for their first seconds, so that it also learns one by watching."""

import numpy as np
from numpy.typing import NDArray

from hoverpilot.flight import Batch
from hoverpilot.pilots.teacher import TeacherInputs
from hoverpilot.task import Step

LONGEST_S = 5.0
ALL_STICKS = 0.65  # the share in which it has all four; otherwise the student keeps some
WANDER_S = 0.4


class OtherPilot:
    """A slow, shaky copy of the teacher; high up, it flies roughly level. Its sticks are -1..1."""

    def __init__(self, count: int, share: float, rng: np.random.Generator) -> None:
        self._share, self._rng = share, rng
        self.left_s = np.zeros(count)
        self._has = np.zeros((count, 4), dtype=bool)
        self._lag_s, self._shakiness, self._cruise = np.ones((3, count, 1))
        self._gives_up_rad = np.zeros(count)
        self._hands, self._shake = np.zeros((2, count, 4))

    def begin(self, rows: NDArray[np.intp], trim: Batch) -> None:
        rng, count = self._rng, len(rows)
        self.left_s[rows] = LONGEST_S * rng.random(count) * (rng.random(count) < self._share)
        self._has[rows] = (rng.random((count, 1)) < ALL_STICKS) | (rng.random((count, 4)) < 0.5)
        self._lag_s[rows] = rng.uniform(0.03, 0.25, (count, 1))
        self._shakiness[rows] = 0.02 * 20 ** rng.random((count, 1))
        self._cruise[rows] = rng.uniform(-0.5, 0.15, (count, 1))
        self._gives_up_rad[rows] = np.radians(rng.uniform(12, 40, count))
        self._hands[rows], self._shake[rows] = trim[rows], 0

    def fly(
        self, step: Step, high_up: NDArray[np.bool_], aircraft: TeacherInputs, taught: Batch, students: Batch
    ) -> Batch:
        """The student's sticks, but for those that it holds."""
        self.left_s = (self.left_s - step.dt) * (high_up | (step.state.tilt < self._gives_up_rad))
        wanted = np.where(high_up[:, None], self._level(step, aircraft), taught.clip(-1, 1))
        self._hands += (wanted - self._hands) * np.minimum(step.dt / self._lag_s, 1)
        kick = self._shakiness * np.sqrt(2 * step.dt / WANDER_S) * self._rng.normal(size=self._shake.shape)
        self._shake += kick * np.abs(aircraft.travel) - self._shake * step.dt / WANDER_S
        holds = (self._has | high_up[:, None]) & (self.left_s > 0)[:, None]
        return np.where(holds, (self._hands + self._shake).clip(-1, 1), students)

    def _level(self, step: Step, aircraft: TeacherInputs) -> Batch:
        nose_down, right_wing_down, belly_down = step.state.rotation[:, 2].T
        aileron = -0.25 * np.arctan2(right_wing_down, belly_down)
        elevator = -belly_down * (0.1 + 0.7 * nose_down + 0.05 * step.state.velocity[:, 2]).clip(-0.8, 0.8)
        wanted = np.stack([aileron, elevator, self._cruise[:, 0], 0 * aileron], axis=1)
        sticks = np.sign(aircraft.travel) * wanted
        return sticks + aircraft.trim * (0.2, 0, 1, 0)
