"""Gives an env its target at each step: from the routine, the transmitter, or `set_target`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoverpilot.envs.settings import EnvConfig
from hoverpilot.errors import ConfigError
from hoverpilot.flight import Batch, FlightState
from hoverpilot.flight.frames import norm
from hoverpilot.flight.state import ACCELERATION, MOTION_SIZE, SPIN, VELOCITY
from hoverpilot.task import leash
from hoverpilot.task.steering import Follower, Sticks
from hoverpilot.task.termination import Boundary
from hoverpilot.task.trajectory import UP_TO_DOWN, Trajectory

TRAVEL_M_S = 1.2  # of a target that was set far away
MOVES_ON_M = 0.2  # a target that is set again within this is moving, and takes the traveller along
Command = tuple[Batch, Batch | None]  # the target and its motion


class TargetSource:
    def __init__(self, env: EnvConfig, count: int) -> None:
        self._boundary, self._count, routine = env.boundary, count, env.routine
        self._trajectory = Trajectory(routine, count) if routine.legs or routine.random else None
        self._sticks = Sticks(routine.transmitter) if routine.transmitter else None

    def begin(self, home: ArrayLike, centre: tuple[float, float], rng: np.random.Generator) -> None:
        """A new episode for all. `home` is as `env.target` gives it: from the ground under `centre`."""
        self._origin, self._rng = np.array([*centre, 0.0]), rng
        self._home = np.asfortranarray(np.tile(self._origin + home, (self._count, 1)))
        self._catching, self._has_moved = np.zeros(self._count, dtype=bool), False
        self._latest = self._home  # of the commands, and its time
        self._latest_s: Batch = np.zeros(self._count)
        self.restart_routine()
        self._began_s: Batch | None = np.zeros(self._count)

    def restart_routine(self) -> None:
        """Drop what `set` gave, and begin the routine again at the next command."""
        self._follower, self._steered_s = Follower(self._home[0] - self._origin, self._room), 0.0
        self._short: Batch | None = None  # by how much each target is still short of where it was asked to be
        self._set: tuple[Batch, Batch] | None = None
        self.is_set, self._began_s = np.zeros(self._count, dtype=bool), None
        self.restart(np.arange(self._count))

    def restart(self, rows: NDArray[np.intp]) -> None:
        """A new episode for some, which drops any target that `set` gave them."""
        self.is_set[rows] = False
        if self._trajectory:
            self._trajectory.begin(rows)
        if self._set:
            self._travel(self._home, np.isin(np.arange(self._count), rows), afresh=True)

    def begin_from(self, place: ArrayLike) -> None:
        """For an aircraft that spawns away from its target."""
        self._travel(np.array([place]), np.ones(self._count, dtype=bool), afresh=True)

    def _travel(self, start: Batch, rows: NDArray[np.bool_], *, afresh: bool = False) -> None:
        """A target that is far from `start` goes there at a safe speed, as a dash would lose the aircraft."""
        short = np.zeros((self._count, 3)) if self._short is None else self._short
        goal = np.where(self.is_set[:, None], self._set[0], self._home) if self._set else self._home
        is_travelling = short.any(axis=1) & (not afresh)
        is_far = (norm(goal - start) > leash.FAR_M) | is_travelling
        rows = rows & ~(is_travelling & (norm(goal - start - short) < MOVES_ON_M))
        short = np.where(rows[:, None], (goal - start) * is_far[:, None], short)
        self._short = short if short.any() else None

    @property
    def _room(self) -> Boundary:
        return self._boundary.opened() if self._has_moved else self._boundary

    def move_home(self, rows: NDArray[np.intp], places: Batch, catching: NDArray[np.bool_]) -> None:
        """Those that are `catching` drag it along from there, until they come to rest."""
        self._home, self._has_moved = self._home.copy("F"), True  # earlier steps hold the old one
        self._home[rows], self._catching[rows] = places, catching

    @property
    def is_catching(self) -> bool:
        return self._has_moved and bool(self._catching.any())

    def drag(self, state: FlightState) -> None:
        """Before each command."""
        if self.is_catching:
            self._home = self._home + leash.pull(self._home, state) * self._catching[:, None]
            self._catching &= ~leash.at_rest(state)

    def command(self, elapsed_s: Batch, transmitter: Batch | None = None) -> Command:
        place, motion = self._asked(elapsed_s, transmitter)
        if self._short is not None:
            left_m = norm(self._short)
            heading = self._short / np.maximum(left_m, 1e-9)[:, None]
            left_m = np.maximum(left_m - TRAVEL_M_S * np.maximum(elapsed_s - self._latest_s, 0), 0)
            place, self._short = place - heading * left_m[:, None], heading * left_m[:, None]
            motion = np.zeros((self._count, MOTION_SIZE)) if motion is None else motion.copy()
            motion[:, VELOCITY] += UP_TO_DOWN * heading * TRAVEL_M_S * (left_m > 0)[:, None]
        self._latest, self._latest_s = place, elapsed_s
        return place, motion

    def _asked(self, elapsed_s: Batch, transmitter: Batch | None) -> Command:
        if self._set and self.is_set.all():
            return self._set
        self._began_s = elapsed_s if self._began_s is None else self._began_s
        place, motion = self._of_routine(elapsed_s - self._began_s, transmitter)
        if not self._set:
            return place, motion
        is_set = self.is_set[:, None]
        motion = np.where(is_set, self._set[1], 0 if motion is None else motion)
        return np.where(is_set, self._set[0], place), motion

    def _of_routine(self, elapsed_s: Batch, transmitter: Batch | None) -> Command:
        if self._trajectory:
            offset, motion = self._trajectory.at(elapsed_s, self._rng)
            return self._home + offset, motion
        if self._sticks and transmitter is not None:
            dt, self._steered_s = elapsed_s[0] - self._steered_s, elapsed_s[0]
            place, motion = self._follower.go(*self._sticks.read(transmitter[0]), dt)
            return (self._origin + place)[None], motion[None]
        # A flight log keeps each row's target only if it has a motion.
        return self._home, np.zeros((self._count, MOTION_SIZE)) if self._has_moved else None

    def set(
        self,
        target: ArrayLike,
        velocity: ArrayLike,
        acceleration: ArrayLike,
        spin_deg_s: ArrayLike,
        rows: NDArray[np.bool_] | bool = True,
    ) -> Command:
        """For `rows`, it replaces the routine until their episodes end."""
        motion, places = np.zeros((self._count, MOTION_SIZE)), np.zeros((self._count, 3))
        try:
            if {np.shape(one)[-1:] for one in (target, velocity, acceleration)} != {(3,)}:
                raise ValueError
            places[:], motion[:, SPIN] = target, np.radians(np.asarray(spin_deg_s, float))
            motion[:, VELOCITY], motion[:, ACCELERATION] = UP_TO_DOWN * velocity, UP_TO_DOWN * acceleration
        except (TypeError, ValueError):
            raise ConfigError(
                f"A target is (north, east, height) in metres, not {target!r}; so is its velocity."
            ) from None
        inside = all((left > 0).all() for _, left, _ in self._room.edges(places[:, :2], places[:, 2]))
        if not (inside and np.isfinite(motion).all()):
            raise ConfigError(f"The target {target!r} is outside env.boundary, or its motion is not finite.")
        chosen, new = np.broadcast_to(rows, self._count), (self._origin + places, motion)
        before = self._set or new
        self._set = np.where(chosen[:, None], new[0], before[0]), np.where(chosen[:, None], new[1], before[1])
        self.is_set = self.is_set | chosen
        self._travel(self._latest, chosen)
        return self.command(self._latest_s)
