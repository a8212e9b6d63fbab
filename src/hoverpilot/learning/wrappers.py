"""Finds what a user's model learnt in, and refuses what a policy folder cannot hold."""

import copy
from typing import Any

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecMonitor, VecNormalize, VecVideoRecorder

from hoverpilot.errors import ConfigError
from hoverpilot.learning.vec_env import TwinVecEnv, setting_of
from hoverpilot.pilots import network
from hoverpilot.pilots.policy import Policy

PROBE_STEPS, MOST_ERROR = 3, 1e-3


def learnt_in(model: BaseAlgorithm, given: VecEnv | None) -> tuple[TwinVecEnv, VecNormalize | None]:
    """The twin, and any wrapper that normalised its observations. The model's own env goes first."""
    env = model.get_env() or given
    if env is None or not isinstance(twin := env.unwrapped, TwinVecEnv):
        raise ConfigError(
            "save_policy needs the env from sb3.make_vec_env that the model learnt in, as env=."
        )
    for one in filter(None, (env, given)):
        if setting_of(model.observation_space) != setting_of(one.unwrapped.observation_space):
            raise ConfigError(
                "The model learnt with another observation, rate, controls or action_repeat than this env's, "
                "or under a wrapper that changes the observation."
            )
    normalisers = []
    while isinstance(env, VecEnvWrapper):
        if isinstance(env, VecNormalize):
            normalisers.append(env)
        elif not isinstance(env, VecMonitor | VecVideoRecorder) and _changes_the_flight(env, twin):
            raise ConfigError(
                f"A policy folder cannot hold {type(env).__name__}, a wrapper that changes the observation "
                "or the action."
            )
        env = env.venv
    # An on-policy model has this only if it learnt under VecNormalize, and keeps it when saved.
    if isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is not None and not normalisers:
        raise ConfigError(
            "The model learnt under VecNormalize. Give it that wrapper, from VecNormalize.load."
        )
    if not (isinstance(model, OnPolicyAlgorithm) or model.get_env() or normalisers):
        raise ConfigError(
            "A saved SAC or TD3 does not show whether it learnt under VecNormalize. Load it with the env "
            "that it learnt in, wrappers and all: `SAC.load(path, env=env)`."
        )
    normalisers = [one for one in normalisers if one.norm_obs]
    if len(normalisers) > 1:
        raise ConfigError("A policy folder can hold one VecNormalize, but not two.")
    return twin, next(iter(normalisers), None)


def require_same_actions(
    policy: Policy, model: BaseAlgorithm, twin: TwinVecEnv, normaliser: VecNormalize | None
) -> None:
    """Over a short flight of a copy of the twin. Whatever the network holds, a saved policy must match it."""
    env, memory = copy.deepcopy(twin), None
    env.seed(0)
    observation: Any = env.reset()
    for _ in range(PROBE_STEPS):
        seen: Any = normaliser.normalize_obs(observation) if normaliser else observation
        actions, memory = model.predict(seen, memory, deterministic=True)
        try:
            saved = network.run(np, policy.description.layers, policy.weights, observation).clip(-1, 1)
        except ValueError:  # its layers do not even join
            saved = np.full_like(actions, np.nan)
        if memory is not None or not np.allclose(saved, actions, atol=MOST_ERROR):
            raise ConfigError(
                f"A policy folder cannot hold all of this {type(model).__name__}, so the saved policy would "
                "act differently. It holds a plain network, with no memory. Nothing was written."
            )
        observation = env.step(actions)[0]


def _changes_the_flight(wrapper: VecEnvWrapper, twin: TwinVecEnv) -> bool:
    """Flies copies of the twin with and without it, so that the user's own env is left as it was."""
    bare, wrapped = copy.deepcopy(twin), object.__new__(type(wrapper))  # SB3's wrappers defeat copy.copy
    vars(wrapped).update(vars(wrapper), venv=copy.deepcopy(twin))
    flights: list[Any] = []
    for env in (bare, wrapped):
        env.seed(0)
        actions = np.random.default_rng(0).uniform(-1, 1, (PROBE_STEPS, env.num_envs, len(twin.first_action)))
        flights.append([env.reset(), *(env.step(action)[0] for action in actions)])
    return not np.array_equal(flights[0], flights[1])
