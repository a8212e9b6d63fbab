"""Learning time to a passing exam, for our presets and for Stable-Baselines3's defaults on one env."""

import contextlib
import math
import time
from dataclasses import replace

from hoverpilot import config
from hoverpilot.cli.process import prepare_process
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.study.exam.flights import fly_in_twin
from hoverpilot.study.exam.rules import Draw
from hoverpilot.study.exam.scores import summarise


class _Done(Exception):
    pass


def seconds_to(goal: float, name: str, seed: int, give_up_s: float, *, tuned: bool) -> float:
    """Infinite if it takes over give_up_s. Exams, imports and compiling are not counted."""
    prepare_process()
    settings = config.load_plan("train", [f"algo={name}"])
    algo = settings.algo
    if not tuned:
        algo = replace(algo, params={}, envs=1, steps=10**8, action_repeat=1, reward_scale=1)
    learner = Learner(algo, TwinVecEnv(settings.task, algo.envs, algo.reward_scale, algo.action_repeat), seed)

    def passes() -> bool:
        flights = fly_in_twin(learner.policy(), settings.task, settings.exam, 100, Draw.EXAM.rng())
        return summarise(flights, settings.exam)["success_rate"] >= goal

    def between_rollouts() -> None:
        nonlocal learnt_s, resumed_at, passed
        if (stretch_s := time.perf_counter() - resumed_at) > max(0.2, 0.05 * learnt_s):
            learnt_s += stretch_s
            if (passed := passes()) or learnt_s > give_up_s:
                raise _Done
            resumed_at = time.perf_counter()

    passed = passes()
    learnt_s, resumed_at = 0.0, time.perf_counter()
    with contextlib.suppress(_Done):
        learner.learn(algo.steps, between_rollouts)
    return learnt_s if passed else math.inf
