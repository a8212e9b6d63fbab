"""Where a routine has the target at each moment, for a batch of aircraft."""

import numpy as np
from numpy.typing import NDArray

from hoverpilot.flight import Batch
from hoverpilot.flight.frames import norm
from hoverpilot.flight.state import ACCELERATION, MOTION_SIZE, SPIN, VELOCITY
from hoverpilot.task.routine import RandomLegs, Routine

UP_TO_DOWN = np.array([1.0, 1.0, -1.0])
LEAD_S = 0.4  # the acceleration is told this early, as an aircraft must lean before it can accelerate
Rows = NDArray[np.intp]


class Trajectory:
    def __init__(self, routine: Routine, count: int) -> None:
        self._ahead = _Legs(routine, count)
        self._now = _Legs(routine, count, self._ahead)

    def begin(self, rows: Rows) -> None:
        self._ahead.begin(rows)
        self._now.begin(rows)

    def at(self, elapsed_s: Batch, rng: np.random.Generator) -> tuple[Batch, Batch]:
        """The offset from the hover point, and the motion. An aircraft's time may only go forwards."""
        motion = np.empty((len(elapsed_s), MOTION_SIZE), order="F")
        motion[:, ACCELERATION] = self._ahead.at(elapsed_s + LEAD_S, rng)[2]
        offset, motion[:, VELOCITY], _ = self._now.at(elapsed_s, rng)
        motion[:, SPIN] = self._now.spin
        return offset, motion


class _Legs:
    """Each aircraft's current leg: from `start`, along `line`, while `arm` swings through `angle`."""

    def __init__(self, routine: Routine, count: int, leader: "_Legs | None" = None) -> None:
        """Random legs are the `leader`'s, if there is one."""
        self._routine, self._leader = routine, leader
        self._curved = any(leg.around_m for leg in routine.legs)
        self._start, self._line, self._end = np.zeros((3, 3, count)).transpose(0, 2, 1)  # north, east and up
        self._began_s, self._seconds, self._angle, self.spin = np.zeros((4, count))
        self._arm, self._next_leg = np.zeros(count, complex), np.zeros(count, int)

    def begin(self, rows: Rows) -> None:
        self._end[rows] = self._began_s[rows] = self._seconds[rows] = self._next_leg[rows] = 0

    def at(self, elapsed_s: Batch, rng: np.random.Generator) -> tuple[Batch, Batch, Batch]:
        """The offset, velocity and acceleration."""
        while len(due := np.flatnonzero(elapsed_s + 1e-9 >= self._began_s + self._seconds)):
            self._turn(due, rng)
        # The path of least jerk: speed and acceleration are zero at both ends.
        t, seconds = np.maximum(elapsed_s - self._began_s, 0) / self._seconds, self._seconds
        rest = 1 - t
        done = t * t * t * (10 - 15 * t + 6 * t * t)
        rate, change = 30 * (t * rest) ** 2 / seconds, 60 * t * rest * (rest - t) / seconds**2
        line = self._line * UP_TO_DOWN
        results = self._start + self._line * done[:, None], line * rate[:, None], line * change[:, None]
        if self._curved:
            arm, swing = self._arm * np.exp(1j * self._angle * done), 1j * self._angle
            swept = arm - self._arm, arm * swing * rate, arm * (swing * change + (swing * rate) ** 2)
            for values, level in zip(results, swept, strict=True):
                values[:, 0] += level.real
                values[:, 1] += level.imag
        return results

    def _turn(self, rows: Rows, rng: np.random.Generator) -> None:
        self._began_s[rows] += self._seconds[rows]
        self._start[rows] = self._end[rows]
        self._line[rows] = self._arm[rows] = self._angle[rows] = self.spin[rows] = 0
        self._seconds[rows] = np.inf  # after the last leg, it holds
        if self._routine.random and self._leader:
            for name in ("_began_s", "_seconds", "_start", "_line", "spin"):
                getattr(self, name)[rows] = getattr(self._leader, name)[rows]
            return None
        if self._routine.random:
            return self._draw(rows, self._routine.random, rng)
        numbers = self._next_leg[rows]
        for number in np.unique(numbers[numbers < len(self._routine.legs)]):
            leg, on_leg = self._routine.legs[number], rows[numbers == number]
            start = self._start[on_leg[0]]
            self._seconds[on_leg], self.spin[on_leg] = leg.seconds, np.radians(leg.spin_deg_s)
            self._end[on_leg] = leg.path(start)[-1]
            if leg.around_m:
                self._arm[on_leg] = complex(*(start[:2] - leg.around_m))
                self._angle[on_leg] = 2 * np.pi * leg.turns
            else:
                self._line[on_leg] = self._end[on_leg] - start
        self._next_leg[rows] += 1

    def _draw(self, rows: Rows, legs: RandomLegs, rng: np.random.Generator) -> None:
        count, reach = len(rows), legs.reach_m
        moving, rolling = rng.random((2, count)) < [[legs.moving], [legs.rolling]]
        there = rng.uniform((-reach, -reach, 0), (reach, reach, legs.up_m), (count, 3))
        self._line[rows] = line = (there - self._start[rows]) * moving[:, None]
        self._end[rows] += line
        travel_s = norm(line) / rng.uniform(*legs.speed_m_s, count)
        self._seconds[rows] = np.maximum(rng.uniform(*legs.seconds, count), travel_s)
        self.spin[rows] = np.radians(legs.spin_deg_s) * rng.uniform(-1, 1, count) * rolling
