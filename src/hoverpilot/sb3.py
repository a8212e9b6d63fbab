"""HoverPilot in a Stable-Baselines3 script of your own."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import stable_baselines3
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv

from hoverpilot import config
from hoverpilot.common import limits, run_folder
from hoverpilot.common.files import write_yaml
from hoverpilot.common.validation import Discount, key_of, parse, plain
from hoverpilot.config.compose import Composer
from hoverpilot.envs.base import checked_render_mode
from hoverpilot.errors import ConfigError
from hoverpilot.jobs.train_plan import Train
from hoverpilot.learning import convert, link_sac, wrappers
from hoverpilot.learning.convert import BodyAxes
from hoverpilot.learning.reward_units import learner_scale
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.pilots.policy import Policy
from hoverpilot.tracking import policies

__all__ = ["BodyAxes", "load_model", "make_vec_env", "save_policy"]
# Our PPO's scale suits its short horizon. At SB3's discount of 0.99, its values are too large to learn.
STOCK_REWARD_SCALE, STOCK_GAMMA = 0.003, 0.99


class _AnyLearner(Train):
    WRITES = ()

    def check(self) -> None:
        """The script's learner may have a memory, so an aircraft family with reversed controls is allowed."""
        self.check_learning(in_twin=True)


def make_vec_env(
    n_envs: int = 256,
    overrides: Sequence[str] = (),
    config_dir: Path | str | None = None,
    seed: int | None = None,
    *,
    gamma: float | None = None,
    render_mode: str = "rgb_array",
) -> TwinVecEnv:
    """The twin as `train` sets it up, with `train`'s overrides.

    An action is -1..1 on each active control, and is held for `algo.action_repeat` steps. Rewards are scaled
    for SB3's default settings, unless the overrides give `algo=` or `algo.reward_scale=`. `gamma` is
    your model's discount, which a potential needs, if it is not SB3's 0.99.
    """
    plan = config.load(_AnyLearner, Composer("train", config_dir), overrides)
    if plan.simulator.name != "twin":
        raise ConfigError("make_vec_env flies the twin. Over the Link, use `hoverpilot train`.")
    count = parse(limits.Aircraft, n_envs, "n_envs")
    typed = {key_of(given) for given in overrides}
    chosen = {"algo", "algo.reward_scale"} & typed
    scale = learner_scale(plan.task, plan.algo, None if chosen else STOCK_REWARD_SCALE)
    if "algo.params.gamma" in typed and gamma is not None:
        raise ConfigError("gamma= and algo.params.gamma both give the discount. Leave one out.")
    task = plan.task
    if "algo.params.gamma" not in typed:
        gamma = parse(Discount, STOCK_GAMMA if gamma is None else gamma, "gamma")
        task = replace(task, reward=replace(task.reward, discount=gamma ** (1 / plan.algo.action_repeat)))
    checked_render_mode(render_mode)
    env = TwinVecEnv(task, count, scale, plan.algo.action_repeat)
    env.seed(seed)
    return env


def save_policy(model: BaseAlgorithm, folder: Path | str, env: VecEnv | None = None) -> Policy:
    """Writes a policy folder, for `evaluate` and `fly`. Give `env` if the model no longer has its own."""
    folder, (twin, normaliser) = Path(folder), wrappers.learnt_in(model, env)
    if (folder / run_folder.CONFIG).exists():
        raise ConfigError(
            f"{folder} holds a training run, whose policy would be lost. Choose another folder."
        )
    policy = convert.to_policy(model, twin, normaliser)
    wrappers.require_same_actions(policy, model, twin, normaliser)
    shaped_by, learnt_by = twin.task.reward.discount**twin.action_repeat, getattr(model, "gamma", None)
    if twin.task.reward.of_kind("potential") and learnt_by and not math.isclose(shaped_by, learnt_by):
        advice = f"The model's discount is {learnt_by}, so give make_vec_env gamma={learnt_by}."
        warnings.warn(advice, stacklevel=2)
    policy.save(folder)
    write_yaml(folder / run_folder.AIRCRAFT, plain(twin.task.aircraft))
    return policy


def load_model(
    policy: Path | str,
    n_envs: int = 256,
    overrides: Sequence[str] = (),
    config_dir: Path | str | None = None,
    **keywords: Any,
) -> BaseAlgorithm:
    """A model with the policy's weights, in an env with its observation, controls, rate and aircraft.

    `keywords` go to the algorithm's class. For a policy with memory, it is the teacher, told of the aircraft.
    """
    saved = Policy.load(policies.folder(policy) or policy, config_dir)
    description = saved.description
    held = f"algo.action_repeat={description.action_repeat}"
    gamma = None if "algo.params.gamma" in map(key_of, overrides) else keywords.get("gamma")
    env = make_vec_env(n_envs, [f"init={policy}", held, *overrides], config_dir, gamma=gamma)
    if description.memory:
        saved = saved.specialised(env.task.aircraft.parameters)
    learner = getattr(stable_baselines3, description.algorithm, None)
    if not (isinstance(learner, type) and issubclass(learner, BaseAlgorithm)):
        raise ConfigError(
            f"{policy} was trained by {description.algorithm}, which is not in Stable-Baselines3 itself."
        )
    if "log_std" in saved.weights:  # SB3's 2,048 steps are for one env
        keywords = {"n_steps": 16, "use_sde": saved.weights["log_std"].ndim == 2} | keywords
    keywords.setdefault("device", "cpu")
    keywords["policy_kwargs"] = convert.network_of(saved) | keywords.get("policy_kwargs", {})
    network = link_sac.Policy if convert.has_predictor(saved.weights) else "MlpPolicy"
    model = learner(network, convert.normalised_as(saved, env), **keywords)
    convert.load_weights(model, saved)
    return model
