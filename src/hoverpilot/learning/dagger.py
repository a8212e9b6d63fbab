"""The student flies, and the teacher says what it would have done (DAgger)."""

from typing import NamedTuple

import numpy as np

from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.settings import Task
from hoverpilot.flight import Batch
from hoverpilot.learning.algorithm import Student
from hoverpilot.learning.other_pilot import OtherPilot
from hoverpilot.pilots import network, recurrent
from hoverpilot.pilots.policy import Policy
from hoverpilot.pilots.teacher import TeacherInputs, Weights
from hoverpilot.task import compute_termination, features, observe

PAST_FULL_STICK = 1.5  # a call for more than this tells the student nothing new
LOST_DEG = 75.0


class LabelledRollout(NamedTuple):
    """(steps, aircraft, values), but for `hidden`, which is the memory that they began with."""

    hidden: Batch
    seen: Batch
    sticks: Batch  # the teacher's, as if no control were reversed
    travel: Batch  # by which a miss in them is judged
    wrong: Batch  # 1 where the student has a control backwards
    facts: Batch  # that the teacher was told

    def of(self, aircraft: np.ndarray) -> "LabelledRollout":
        return LabelledRollout(*(values[:, aircraft] for values in self))


class RolloutCollector:
    def __init__(self, task: Task, settings: Student, teacher: Policy, told: Weights, seed: int) -> None:
        """`teacher` gives the layers and the rate of the network whose weights are `told`."""
        self._settings, self._layers, self._teacher = settings, teacher.description.layers, told
        self._blend, self._rng = teacher.description.blend, np.random.default_rng(seed)
        self._observation, count = task.env.observation, settings.aircraft
        self._sticks = self._observation.columns(features.recent_actions)
        self._felt = [
            *self._observation.columns(features.force_body),
            *self._observation.columns(features.angular_acceleration),
        ]
        self.fleet = Fleet(task, count)
        self.fleet.start(self._rng)
        self._teacher_inputs = TeacherInputs(self.fleet.twin.aircraft)
        self._memory = np.zeros((count, recurrent.HIDDEN.start + settings.memory), np.float32)
        self._noise = np.zeros((count, 1), np.float32)
        self._other_pilot = OtherPilot(count, settings.watching, self._rng)
        self.episodes = self.crashes = 0

    def fly(self, student: Weights) -> LabelledRollout:
        settings, count = self._settings, self.fleet.count
        # Only here may a memory be wiped, as a gradient runs through the whole rollout.
        wiped = np.flatnonzero(self._rng.random(count) < settings.first_flights)
        self._memory[wiped] = 0
        self._restart(wiped, np.zeros(len(wiped), bool))
        hidden = self._memory[None, :, recurrent.HIDDEN].copy()
        rows = [self._step(student) for _ in range(settings.lesson_steps)]
        return LabelledRollout(hidden, *(np.array(part, np.float32) for part in zip(*rows, strict=True)))

    def _step(self, student: Weights) -> tuple[Batch, ...]:
        fleet, teacher_inputs, memory = self.fleet, self._teacher_inputs, self._memory
        observation, direction = observe(fleet.current, self._observation), np.sign(teacher_inputs.travel)
        told = teacher_inputs.inputs(observation, self._sticks)
        action = network.run(np, self._layers, self._teacher, told)
        taught = (teacher_inputs.sticks(action) * direction).clip(-PAST_FULL_STICK, PAST_FULL_STICK)
        wrong = memory[:, recurrent.REVERSED] != (direction < 0)

        observation[:, self._felt] += self._noise * self._rng.uniform(-1, 1, (fleet.count, len(self._felt)))
        seen = recurrent.inputs(np, observation, memory, self._sticks)
        row = seen, taught, np.abs(teacher_inputs.travel), wrong, teacher_inputs.facts.astype(np.float32)
        sticks, self._memory = recurrent.step(np, student, observation, memory, self._sticks, self._blend)
        boundary = fleet.task.env.boundary
        high_up = fleet.current.target[:, 2] > boundary.max_altitude_m
        sticks = self._other_pilot.fly(fleet.current, high_up, teacher_inputs, taught * direction, sticks)
        fleet.step_limits += self._other_pilot.left_s > 0  # the student's own time begins after that
        # A simulator's frames do not divide the period, so that steps come early and late.
        dt = fleet.current.dt * self._rng.choice((0.8, 1, 1.2))
        fleet.advance(fleet.task.controls.from_learner(sticks), dt=dt)
        crashed = compute_termination(fleet.current, boundary).terminated
        crashed |= (fleet.current.state.tilt > np.radians(LOST_DEG)) & ~high_up
        if len(ended := np.flatnonzero(crashed | fleet.timed_out)):
            self.episodes, self.crashes = self.episodes + len(ended), self.crashes + int(crashed.sum())
            self._restart(ended, self._rng.random(len(ended)) < self._settings.same_aircraft)
        return row

    def _restart(self, rows: np.ndarray, same_aircraft: np.ndarray) -> None:
        self.fleet.restart(rows, same_aircraft)
        self._teacher_inputs.update(rows, self.fleet.twin.aircraft[rows])
        self._other_pilot.begin(rows, self._teacher_inputs.trim)
        is_warm = self.fleet.twin.bodies["motor"][rows] > 0
        self._other_pilot.left_s[rows] *= is_warm  # the student catches a cold spawn itself
        self._memory[rows, recurrent.FLYING] = 0
        self._noise[rows, 0] = self._settings.noise * self._rng.random(len(rows)) ** 3
