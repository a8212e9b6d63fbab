"""Trains the generalist's teacher with Stable-Baselines3, on aircraft that it is told about."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from hoverpilot.envs.base import Observation
from hoverpilot.envs.settings import Task
from hoverpilot.learning import checkpoint
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.physics.aircraft import NAMES, as_records
from hoverpilot.pilots.policy import Policy
from hoverpilot.pilots.teacher import FACTS, TeacherInputs, Weights, specialise
from hoverpilot.task import features

MOST_ACTION = 8.0  # past full stick on any aircraft
# It is told no more exactly than a fit knows, so that it also learns to feel what is off.
WRONG_BY_SHARE = 0.12
WRONG_BY = {
    "throttle_sign": 0,
    "hover_throttle": 0.03,
    "aileron_trim": 0.04,
    "elevator_trim": 0.04,
    "rudder_trim": 0.04,
    "delay_s": 0.02,
    "side_bias": 0.12,
    "belly_bias": 0.12,
}


class TeacherVecEnv(TwinVecEnv):
    def __init__(self, task: Task, count: int, reward_scale: float, action_repeat: int) -> None:
        super().__init__(task, count, reward_scale, action_repeat, staggered=True)
        self._teacher_inputs = TeacherInputs(as_records(task.aircraft.parameters, count))
        self._stick_columns = task.env.observation.columns(features.recent_actions)
        size = task.env.observation.size + self._teacher_inputs.facts.shape[1]
        self.observation_space = Box(-np.inf, np.inf, (size,), np.float32)
        self.action_space = Box(-MOST_ACTION, MOST_ACTION, (4,), np.float32)

    @property
    def first_action(self) -> np.ndarray:
        return np.zeros(4)

    def step_async(self, actions: np.ndarray) -> None:
        super().step_async(self._teacher_inputs.sticks(actions))

    def _observe(self, restarted: Any = None) -> Observation:
        if restarted is not None:
            told = self.fleet.twin.aircraft[restarted]
            for name in NAMES:
                width = WRONG_BY.get(name, WRONG_BY_SHARE * told[name])
                told[name] += width * self._rng.uniform(-1, 1, len(told))
            self._teacher_inputs.update(restarted, told)
        return self._teacher_inputs.inputs(super()._observe(), self._stick_columns)


class Teacher(Learner):
    def restore(self, file: Path) -> dict[str, Any]:
        """A teacher of an earlier release was told fewer facts, and begins by ignoring the new ones."""
        now = self.description.observation.size + FACTS

        def migrated(tensors: checkpoint.Tensors) -> checkpoint.Tensors:
            earlier = tensors["policy/mlp_extractor.policy_net.0.weight"].shape[1]
            return checkpoint.widened(tensors, 1, earlier, now)

        return checkpoint.restore(file, self.model, migrated)

    @property
    def weights(self) -> Weights:
        return super().policy().weights

    def policy(self) -> Policy:
        """As it flies the family's typical aircraft."""
        task = self.env.task
        sticks = task.env.observation.columns(features.recent_actions)
        weights = specialise(self.weights, as_records(task.aircraft.parameters), sticks)
        return Policy(self.description, weights)
