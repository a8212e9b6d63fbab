"""Many twin aircraft on the task at once. Every twin env, and the exam, is a thin skin on this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hoverpilot.envs.base import step_limit
from hoverpilot.envs.settings import Task
from hoverpilot.envs.target_source import Command, TargetSource
from hoverpilot.flight import Batch
from hoverpilot.flight.frames import nose_up
from hoverpilot.flight.state import THROTTLE
from hoverpilot.physics.starts import Starts, draw_catches, draw_starts
from hoverpilot.physics.twin import Twin, release
from hoverpilot.task import Memory, Step

STARTS_PER_DRAW = 8  # for each aircraft; drawing a few at every step would cost more than the physics
_NOBODY = np.zeros(0, dtype=np.intp)


@dataclass(frozen=True)
class Episodes:
    """Drawn, and not yet begun."""

    starts: Starts
    step_limits: Batch
    cold: NDArray[np.bool_]
    catch: NDArray[np.bool_]

    def __getitem__(self, rows: slice) -> "Episodes":
        return Episodes(self.starts[rows], self.step_limits[rows], self.cold[rows], self.catch[rows])

    @classmethod
    def concatenate(cls, parts: Sequence["Episodes"]) -> "Episodes":
        bodies = np.concatenate([part.starts.bodies for part in parts])
        aircraft = np.concatenate([part.starts.aircraft for part in parts])
        return cls(
            Starts(bodies, aircraft),
            np.concatenate([part.step_limits for part in parts]),
            np.concatenate([part.cold for part in parts]),
            np.concatenate([part.catch for part in parts]),
        )


class Fleet:
    current: Step

    def __init__(self, task: Task, count: int) -> None:
        self.task, self.count = task, count
        self.twin = Twin(count)
        self.steps = np.zeros(count, dtype=int)  # into each aircraft's episode
        self.step_limits = np.zeros(count)
        self._floors_m = np.full(count, -np.inf)  # only a cold start has ground near
        self._dt = 1 / task.env.rate_hz
        self._target = np.array(task.env.home)
        self.target_source = TargetSource(task.env, count)
        self._hold = task.controls.hold_inactive(np.array([0, 0, task.aircraft.parameters.hover_throttle, 0]))
        self._first_sticks = np.tile(self._hold, (count, 1))
        self._cold = task.env.conditions.cold * ("throttle" in task.env.controls)

    def start(self, rng: np.random.Generator, episodes: Episodes | None = None) -> None:
        """Begin a new episode for every aircraft: these, or ones that it draws."""
        self._rng = rng
        self._waiting = episodes or self.draw(rng)
        self.target_source.begin(self._target, (0, 0), rng)
        self._place(np.arange(self.count))
        target, motion = self._command()
        first = Step.start(self.twin.state(), target, self._first_sticks, centre=(0, 0), dt=self._dt)
        self.current = replace(first, motion=motion)

    def restart(self, rows: NDArray[np.intp], same_aircraft: NDArray[np.bool_] | None = None) -> None:
        """Begin a new episode for some."""
        self._place(rows, same_aircraft)
        step = self.current
        memory = Memory(
            step.memory.actions.copy("K"),
            step.memory.error_integral.copy("K"),
            step.memory.spin_integral.copy(),
            step.memory.began_s,  # which is 0 for every episode in the twin
            step.memory.previous,
        )
        state, (target, motion) = self.twin.state(), self._command()
        step = Step(state, step.action.copy("K"), target, memory, step.centre, step.dt, motion=motion)
        self._forget(step, rows)

    def stagger(self) -> None:
        """Before the first step, moves each aircraft to another point of its episode."""
        self.steps[:] = np.arange(self.count) * self.step_limits // self.count
        self.twin.bodies["time_s"] = self.steps * self._dt
        self.restart(_NOBODY)  # which brings each state and target up to its aircraft's time

    def reseed(self, rng: np.random.Generator) -> None:
        """For the episodes that begin from now on."""
        self._rng, self._waiting = rng, self.draw(rng)

    def retarget(self, *, as_it_begins: bool = False) -> None:
        """After a change to `target_source`."""
        step = self.current.retargeted(*self._command())
        self.current = replace(step, as_scored=None) if as_it_begins else step

    def hang(self, rows: NDArray[np.intp], places: Batch) -> None:
        """Before the first step, put some aircraft nose-up and at rest at (north, east, height)."""
        bodies = self.twin.bodies
        bodies["position"][rows] = places * (1, 1, -1)
        bodies["quaternion"][rows] = nose_up(np.zeros(len(rows)))
        self.twin.halt(rows)
        self.current = replace(self.current, state=self.twin.state())

    def advance(
        self, actions: Batch, restarting: NDArray[np.intp] = _NOBODY, dt: float | None = None
    ) -> None:
        """Fly one step. Restarting some in the same call saves copying the whole fleet's state twice."""
        actions = self.task.controls.hold_inactive(actions)
        self.twin.advance(actions, dt or self._dt, self._rng)
        self.steps += 1
        if len(restarting):
            self._place(restarting)
        state = self.twin.state()
        self.target_source.drag(state)
        grounded = state.altitude_m < self._floors_m if self._cold else None
        actions = actions.copy("K") if len(restarting) else actions
        self.current = self.current.advance(state, actions, grounded, self._command())
        if len(restarting):
            self._forget(self.current, restarting)

    @property
    def timed_out(self) -> NDArray[np.bool_]:
        return self.steps >= self.step_limits

    def _command(self) -> Command:
        return self.target_source.command(self.steps * self._dt)

    def draw(self, rng: np.random.Generator) -> Episodes:
        env, around = self.task.env, self._target * (1, 1, -1)
        count = self.count * STARTS_PER_DRAW
        starts = draw_starts(self.task.aircraft, env.conditions, around, env.controls, count, rng)
        limits = np.full(count, step_limit(self.task))
        still = replace(env.conditions.disturbance, wind_m_s=(0, 0))
        in_wind = replace(env.conditions, offset_m=0, tilt_deg=0, speed_m_s=0, spin_deg_s=0)
        at_rest = replace(in_wind, disturbance=still)

        def begin_otherwise(rows: NDArray[np.intp], others: Starts) -> None:
            starts.bodies[rows], starts.aircraft[rows] = others.bodies, others.aircraft
            limits[rows] = np.minimum(limits[rows], env.conditions.released_s * env.rate_hz)

        if len(rows := np.flatnonzero(rng.random(count) < env.conditions.released)):
            let_go = draw_starts(self.task.aircraft, at_rest, around, env.controls, len(rows), rng)
            max_tilt = np.radians(env.conditions.tilt_deg) * np.sqrt(rng.random(len(rows)))
            release(let_go, self._hanging(let_go), max_tilt, rng)
            begin_otherwise(rows, let_go)
        cold = rng.random(count) < self._cold if self._cold else np.zeros(count, dtype=bool)
        if len(rows := np.flatnonzero(cold)):
            windy = in_wind if env.conditions.windy else at_rest
            spawns = draw_starts(self.task.aircraft, windy, around, env.controls, len(rows), rng)
            begin_otherwise(rows, spawns)
        catch = rng.random(count) < env.conditions.catch if env.conditions.catch else np.zeros(count, bool)
        if len(rows := np.flatnonzero(catch)):
            thrown = draw_starts(self.task.aircraft, env.conditions, around, env.controls, len(rows), rng)
            for name, values in draw_catches(len(rows), rng).items():
                thrown.bodies[name] = values
            begin_otherwise(rows, thrown)
        return Episodes(starts, limits, cold & ~catch, catch)

    def _forget(self, step: Step, rows: NDArray[np.intp]) -> None:
        """Make `step`, which nobody else holds yet, the current one, with no past for `rows`."""
        step.action[rows] = self._first_sticks[rows]
        step.memory.actions[rows] = self._first_sticks[rows, None]
        step.memory.error_integral[rows] = step.memory.spin_integral[rows] = 0.0
        self.current = step

    def _hanging(self, starts: Starts) -> Batch:
        sticks = np.tile(self._hold, (len(starts), 1))
        sticks[:, THROTTLE] = starts.aircraft["hover_throttle"]
        return sticks

    def _place(self, rows: NDArray[np.intp], same_aircraft: NDArray[np.bool_] | None = None) -> None:
        if len(self._waiting.starts) < len(rows):
            self._waiting = self.draw(self._rng)
        taken, self._waiting = self._waiting[: len(rows)], self._waiting[len(rows) :]
        starts, self.step_limits[rows], cold = taken.starts, taken.step_limits, taken.cold
        env, believed_sign = self.task.env, np.full(len(rows), self.task.aircraft.parameters.throttle_sign)
        if same_aircraft is not None:
            starts.aircraft[same_aircraft] = self.twin.aircraft[rows[same_aircraft]]
            believed_sign[same_aircraft] = starts.aircraft["throttle_sign"][same_aircraft]
        sticks = self._hanging(starts)
        sticks[cold, THROTTLE] = starts.aircraft["throttle_sign"][cold] < 0
        self.twin.place(rows, starts, sticks)
        # As over the Link, a cold start finds the throttle already open.
        opened = 0.5 + believed_sign * (env.readiness.spawn_throttle - 0.5)
        self._first_sticks[rows, THROTTLE] = np.where(cold, opened, self._hold[THROTTLE])
        self._floors_m[rows] = np.where(cold, self._target[2] - env.conditions.cold_room_m, -np.inf)
        self.steps[rows] = 0
        self.target_source.restart(rows)
        if env.conditions.catch:
            places = starts.bodies["position"] * (1, 1, -1)
            homes = np.where(taken.catch[:, None], places, self._target)
            self.target_source.move_home(rows, homes, taken.catch)
