"""All the learning of one run: the learner in its env, and then any student that learns from it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import gymnasium

from hoverpilot.common import run_folder
from hoverpilot.envs.settings import Task
from hoverpilot.errors import ConfigError
from hoverpilot.flight.flight import Flight
from hoverpilot.learning.algorithm import Algorithm, Schedule, Student
from hoverpilot.learning.curves import Point
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.link_env import LinkVecEnv
from hoverpilot.learning.reward_units import learner_scale
from hoverpilot.learning.student import Distillation
from hoverpilot.learning.teaching import Teacher, TeacherVecEnv
from hoverpilot.learning.training import Examine, Training
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.pilots.policy import Policy

Progress = Callable[[str, float], AbstractContextManager[Callable[..., None]]]


class Session:
    def __init__(
        self,
        task: Task,
        algo: Algorithm,
        seed: int,
        link: gymnasium.Env | None,
        student: Student | None,
        body_axes: bool,
    ) -> None:
        """It learns in the twin, unless it is given an env over the Link."""
        self._task, self._student, self._seed = task, student, seed
        self._first: Policy | None = None  # the policy that it began from
        scale, repeat = learner_scale(task, algo), algo.action_repeat
        if link:
            self.learner = Learner(algo, LinkVecEnv(link, scale, repeat), seed, body_axes)
        elif student:
            self.learner = Teacher(algo, TeacherVecEnv(task, algo.envs, scale, repeat), seed, body_axes)
        else:
            env = TwinVecEnv(task, algo.envs, scale, repeat, staggered=True)
            self.learner = Learner(algo, env, seed, body_axes)

    def start_from(self, policy: Policy) -> None:
        """From a policy with memory it takes the teacher, told of this aircraft unless it teaches again."""
        self._first = policy
        if self._student and not policy.description.memory:
            raise ConfigError("init: a teacher and its student can begin only from a policy with memory.")
        if policy.description.memory:
            policy = policy.teacher() if self._student else policy.specialised(self._task.aircraft.parameters)
        self.learner.start_from(policy)

    def schedule(
        self,
        out: Path,
        steps: int,
        ramp_steps: int,
        schedule: Schedule,
        examine: Examine,
        exams_can_wait: bool,
    ) -> None:
        """It goes on from the checkpoint in `out`, if there is one."""
        self._out, self._total_steps = out, steps
        folder = out / run_folder.TEACHER if self._student else out
        self._training = Training(self.learner, steps, schedule, examine, folder, exams_can_wait, ramp_steps)

    def run(
        self,
        log: Callable[[list[Point]], None],
        progress: Progress,
        title: str,
        flights: Sequence[Flight] = (),
        *,
        may_fly: bool = True,
    ) -> None:
        """Learns from any recorded `flights`, and then by flying if it `may_fly`."""
        with progress(title, self._total_steps or 1) as update:
            self._training.run(log, update, examine_first=bool(self._first), given=flights, may_fly=may_fly)
        if self._student and isinstance(self.learner, Teacher):
            points = self._training.points
            distillation = Distillation(
                self.learner, points, self._student, self._seed, self._out, self._first
            )
            with progress("student", self._student.rounds) as update:
                distillation.run(log, update)
