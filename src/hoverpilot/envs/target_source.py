"""Gives an env its target at each step: from the routine, the transmitter, or `set_target`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoverpilot.envs.settings import EnvConfig
from hoverpilot.errors import ConfigError
from hoverpilot.flight import Batch
from hoverpilot.flight.state import ACCELERATION, MOTION_SIZE, SPIN, VELOCITY
from hoverpilot.task.steering import Follower, Sticks
from hoverpilot.task.trajectory import UP_TO_DOWN, Trajectory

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
        self._follower, self._steered_s = Follower(np.asarray(home), self._boundary), 0.0
        self._set: tuple[Batch, Batch] | None = None
        self.restart(np.arange(self._count))

    def restart(self, rows: NDArray[np.intp]) -> None:
        if self._trajectory:
            self._trajectory.begin(rows)

    def command(self, elapsed_s: Batch, transmitter: Batch | None = None) -> Command:
        if self._set:
            return self._set
        if self._trajectory:
            offset, motion = self._trajectory.at(elapsed_s, self._rng)
            return self._home + offset, motion
        if self._sticks and transmitter is not None:
            dt, self._steered_s = elapsed_s[0] - self._steered_s, elapsed_s[0]
            place, motion = self._follower.go(*self._sticks.read(transmitter[0]), dt)
            return (self._origin + place)[None], motion[None]
        return self._home, None

    def set(
        self, target: ArrayLike, velocity: ArrayLike, acceleration: ArrayLike, spin_deg_s: ArrayLike
    ) -> Command:
        """It replaces the routine until the next `begin`."""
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
        inside = all((left > 0).all() for _, left, _ in self._boundary.edges(places[:, :2], places[:, 2]))
        if not (inside and np.isfinite(motion).all()):
            raise ConfigError(f"The target {target!r} is outside env.boundary, or its motion is not finite.")
        self._set = self._origin + places, motion
        return self._set
