"""Prints rl-tools' seconds of learning to 95% of `calm`. It needs the peers' venv, g++ and BLAS.

python benchmarks/rl_tools_time.py
"""

import json
import math
import os
import time
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from hoverpilot import config
from hoverpilot.exams.flights import fly_in_twin
from hoverpilot.exams.rules import Draw
from hoverpilot.exams.scores import summarise
from hoverpilot.flight import Batch
from hoverpilot.jobs.process import prepare_process
from hoverpilot.learning.reward_units import learner_scale
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.pilots import Rows
from hoverpilot.task import Step, observe
from hoverpilot.task.controls import to_unit

GOAL, SEEDS, LONGEST_S = 0.95, range(3), 120.0
PLAN = config.load_plan("train", ["algo=sac"])
REPEAT = PLAN.algo.action_repeat
DECISIONS = round(PLAN.env.conditions.released_s * PLAN.env.rate_hz / REPEAT) - 1  # in its episodes


class OneAircraft(gymnasium.Env):
    """The env that our SAC learns in. rl-tools steps one Gymnasium env at a time."""

    def __init__(self) -> None:
        self._env = TwinVecEnv(PLAN.task, 1, learner_scale(PLAN.task, PLAN.algo), REPEAT)
        self.observation_space, self.action_space = self._env.observation_space, self._env.action_space

    def reset(self, **_: Any) -> Any:
        return self._env.reset()[0].copy(), {}

    def step(self, action: Batch) -> Any:
        observation, reward, done, (info,) = self._env.step(action[None])
        failed = bool(done[0]) and not info["TimeLimit.truncated"]
        return info.get("terminal_observation", observation[0]).copy(), float(reward[0]), failed, False, {}


class Learnt:
    """rl-tools' policy, eased between steps as ours are."""

    def __init__(self, state: Any) -> None:
        self._state = state

    def reset(self, rows: Rows = None) -> None:
        """It has no memory."""

    def act(self, step: Step) -> Batch:
        observations = np.ascontiguousarray(observe(step, PLAN.task.env.observation))
        wanted, last = np.array([self._state.action(one) for one in observations]), to_unit(step.action)
        return PLAN.task.controls.from_learner(last + (wanted - last) * 2 / (REPEAT + 1))


def seconds_to_goal(state: Any) -> float:
    learnt_s = 0.0
    while learnt_s < LONGEST_S:
        began = time.perf_counter()
        while time.perf_counter() - began < max(3, 0.15 * learnt_s):
            state.step()
        learnt_s += time.perf_counter() - began
        flights = fly_in_twin(Learnt(state), PLAN.task, PLAN.exam, 100, Draw.EXAM.rng())
        if summarise(flights, PLAN.exam)["success_rate"] >= GOAL:
            return learnt_s
    return math.inf


if __name__ == "__main__":
    prepare_process()
    os.environ["RL_TOOLS_DISABLE_MKL"] = "1"  # which cannot share a process with PyTorch
    from rltools import SAC

    began = time.perf_counter()
    sac = SAC(
        lambda: gymnasium.make(
            EnvSpec("OneAircraft-v0", OneAircraft, max_episode_steps=DECISIONS), disable_env_checker=True
        ),
        enable_evaluation=False,
        force_recompile=True,
        GAMMA=PLAN.algo.params["gamma"],
        ALPHA=0.02,
        TARGET_ENTROPY=PLAN.algo.params["target_entropy"],
        N_WARMUP_STEPS=1000,
        STEP_LIMIT=500_000,
    )
    compiled_s = time.perf_counter() - began
    print(
        json.dumps(
            {"seconds": [seconds_to_goal(sac.State(seed)) for seed in SEEDS], "compiled_s": compiled_s}
        )
    )
