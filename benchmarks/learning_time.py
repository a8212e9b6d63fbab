"""Prints the seconds of learning to 95% of `calm`, for our defaults or for SBX. It runs in the peers' venv.

python benchmarks/learning_time.py ours|sbx ppo|sac
"""

import contextlib
import json
import math
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import LinearSchedule

from hoverpilot import config
from hoverpilot.exams.flights import fly_in_twin
from hoverpilot.exams.rules import Draw
from hoverpilot.exams.scores import summarise
from hoverpilot.jobs.process import prepare_process
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.reward_units import learner_scale
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.pilots.policy import Policy

GOAL, SEEDS, TUNING_SEED = 0.95, range(20, 25), 10
# Changes to our own defaults, of which SBX gets the best. Its updates are cheap, so some take more.
TUNINGS = {
    "ppo": [{"n_epochs": 3}, {"n_epochs": 6}, {"learning_rate": 2e-3, "n_epochs": 6, "batch_size": 512}],
    "sac": [
        {},
        {"gradient_steps": 4, "tau": 0.05},
        {"gradient_steps": 8, "tau": 0.03, "learning_rate": 2e-3},
    ],
}


class _Done(Exception):
    pass


class Stopwatch(BaseCallback):
    """It stops for each exam. A stretch of over a second between two rollouts is compiling."""

    def __init__(self, plan: Any, policy: Callable[[], Policy]) -> None:
        super().__init__()
        self._plan, self._policy = plan, policy
        self.learnt_s = self.compiled_s = self._examined_s = 0.0
        self.passed, self._since = False, time.perf_counter()

    def lap(self) -> None:
        stretch_s = time.perf_counter() - self._since
        self.compiled_s += stretch_s * (stretch_s > 1)
        self.learnt_s += stretch_s * (stretch_s <= 1)
        if self.learnt_s - self._examined_s > max(0.25, 0.08 * self.learnt_s):
            plan, self._examined_s = self._plan, self.learnt_s
            flights = fly_in_twin(self._policy(), plan.task, plan.exam, 100, Draw.EXAM.rng())
            if summarise(flights, plan.exam)["success_rate"] >= GOAL:
                self.passed = True
                raise _Done
        self._since = time.perf_counter()

    _on_rollout_start = lap

    def _on_step(self) -> bool:
        return True


def with_sbx(plan: Any, ours: Learner, seed: int, changes: dict[str, Any]) -> Stopwatch:
    import flax.linen
    import sbx

    algo = plan.algo
    params = algo.params | changes
    network = {
        key: one for key, one in params["policy_kwargs"].items() if key in ("net_arch", "log_std_init")
    }
    rate = params["learning_rate"]
    params |= {
        "policy_kwargs": network | {"activation_fn": flax.linen.relu},
        "learning_rate": LinearSchedule(rate, rate * algo.final_learning_rate_ratio, 1.0),
    }
    model = getattr(sbx, algo.name.upper())("MlpPolicy", ours.env, seed=seed, **params)
    layers = ("Dense_0", "ReLU", "Dense_1", "ReLU", "Dense_2", *["Tanh"] * (algo.name == "sac"))
    trim = ours.env.first_action  # ours begins there too
    model.policy.actor_state.params["params"]["Dense_2"]["bias"] += (
        np.arctanh(trim) if "Tanh" in layers else trim
    )

    def policy() -> Policy:
        learnt, weights = model.policy.actor_state.params["params"], {}
        for name in layers[::2]:
            weights[f"{name}.weight"] = np.asarray(learnt[name]["kernel"]).T
            weights[f"{name}.bias"] = np.asarray(learnt[name]["bias"])
        return Policy(replace(ours.description, layers=layers), weights)

    watch = Stopwatch(plan, policy)
    with contextlib.suppress(_Done):
        model.learn(algo.steps // algo.action_repeat, watch, log_interval=None)
    return watch


def seconds_to_goal(plan: Any, seed: int, sbx_changes: dict[str, Any] | None) -> tuple[float, float]:
    """Of learning, infinite if the default steps run out; and of compiling."""
    algo = plan.algo
    scale = learner_scale(plan.task, algo)
    ours = Learner(algo, TwinVecEnv(plan.task, algo.envs, scale, algo.action_repeat, staggered=True), seed)
    ours.env.reset()  # which loads the kernel
    if sbx_changes is None:
        watch = Stopwatch(plan, ours.policy)
        with contextlib.suppress(_Done):
            ours.learn(algo.steps, watch.lap)
    else:
        watch = with_sbx(plan, ours, seed, sbx_changes)
    return watch.learnt_s if watch.passed else math.inf, watch.compiled_s


if __name__ == "__main__":
    prepare_process()
    who, name = sys.argv[1:]
    plan, best, compiled_s = config.load_plan("train", [f"algo={name}"]), None, 0.0
    if who == "sbx":
        tried = [seconds_to_goal(plan, TUNING_SEED, changes) for changes in TUNINGS[name]]
        best, compiled_s = TUNINGS[name][tried.index(min(tried))], tried[0][1]
    times = [seconds_to_goal(plan, seed, best)[0] for seed in SEEDS]
    print(json.dumps({"seconds": times, "compiled_s": compiled_s, "tuning": best}))
