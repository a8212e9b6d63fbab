"""Between a Stable-Baselines3 model and a policy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from gymnasium.spaces import flatdim
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, FlattenExtractor
from stable_baselines3.common.vec_env import VecEnv, VecNormalize
from torch import nn

from hoverpilot.envs.settings import SPAWN_HEIGHT_M
from hoverpilot.errors import ConfigError
from hoverpilot.learning.vec_env import HoverVecEnv
from hoverpilot.pilots import network
from hoverpilot.pilots.policy import FORMAT_VERSION, WITH_MEMORY_OR_BODY_AXES, Description, Policy

PREDICTOR = "predictor."


class BodyAxes(BaseFeaturesExtractor):
    """Turns the 12 classic values into the aircraft's own axes. `height_m` is the target's."""

    def __init__(self, observation_space: Space[Any], height_m: float = SPAWN_HEIGHT_M) -> None:
        if (size := flatdim(observation_space)) < 12:
            raise ConfigError("BodyAxes needs env/observation=classic.")
        super().__init__(observation_space, features_dim=size)
        self.height_m = height_m

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return network.body_axes(torch, observations, self.height_m)


def to_policy(model: BaseAlgorithm, env: HoverVecEnv, normaliser: VecNormalize | None = None) -> Policy:
    weights = {name: tensor.cpu().numpy().copy() for name, tensor in model.policy.state_dict().items()}
    layers, version = _actor_layers(model.policy), 1
    extractor = getattr(model.policy, "actor", model.policy).features_extractor
    if isinstance(extractor, BodyAxes):
        if not env.task.env.observation.begins_classic:
            raise ConfigError("BodyAxes needs env/observation=classic.")
        weights[network.HEIGHT] = np.array([extractor.height_m], np.float32)
        layers, version = (network.BODY_AXES, *layers), WITH_MEMORY_OR_BODY_AXES
    elif not isinstance(extractor, FlattenExtractor):
        raise ConfigError(f"A saved policy can begin with BodyAxes, but not {type(extractor).__name__}.")
    if normaliser:
        if network.HEIGHT in weights:
            raise ConfigError(
                "BodyAxes needs the classic values as they are. Give VecNormalize norm_obs=False."
            )
        moments: Any = normaliser.obs_rms
        statistics = moments.mean, np.sqrt(moments.var + normaliser.epsilon), [normaliser.clip_obs]
        for name, values in zip(network.STATISTICS, statistics, strict=True):
            weights[name] = np.array(values, np.float32)
        layers, version = (network.NORMALIZE, *layers), FORMAT_VERSION
    task, name = env.task, type(model).__name__
    description = Description(
        version, name, layers, task.env.observation, task.controls, task.env.rate_hz, env.action_repeat
    )
    return Policy(description, weights)


def has_predictor(weights: Iterable[str]) -> bool:
    """Whether these weights are of our SAC for the Link."""
    return any(name.startswith(PREDICTOR) for name in weights)


def load_weights(model: BaseAlgorithm, policy: Policy) -> None:
    if network.NORMALIZE in policy.description.layers and not model.get_vec_normalize_env():
        raise ConfigError("This policy learnt under VecNormalize, so only `sb3.load_model` can train it on.")
    fixed = (network.HEIGHT, *network.STATISTICS)
    learnt = {name: torch.tensor(values) for name, values in policy.weights.items() if name not in fixed}
    own = model.policy.state_dict()
    if has_predictor(own) != has_predictor(policy.weights):
        # Such a critic also has a LayerNorm, so neither kind can use the other's weights. It begins afresh.
        learnt |= {name: own[name] for name in own if not name.startswith("actor.")}
    model.policy.load_state_dict({name: learnt[name] for name in own})


def normalised_as(policy: Policy, env: VecEnv) -> VecEnv:
    """Under the VecNormalize that the policy learnt with, if any. Its statistics stay as they are."""
    if network.NORMALIZE not in policy.description.layers:
        return env
    mean, deviation, limit = (policy.weights[name].astype(float) for name in network.STATISTICS)
    wrapped = VecNormalize(env, training=False, norm_reward=False, clip_obs=limit.item(), epsilon=0)
    moments: Any = wrapped.obs_rms
    moments.mean, moments.var = mean, deviation**2
    return wrapped


def network_of(policy: Policy) -> dict[str, Any]:
    """The `policy_kwargs` that build its network."""
    weights, layers = policy.weights, policy.description.layers

    def widths(part: str) -> list[int]:
        found = [name.removeprefix(f"{part}.").split(".") for name in weights if name.startswith(f"{part}.")]
        return [len(weights[f"{part}.{index}.weight"]) for index in sorted({int(path[0]) for path in found})]

    if "action_net" in layers:
        shape = {"pi": widths("mlp_extractor.policy_net"), "vf": widths("mlp_extractor.value_net")}
        kwargs: dict[str, Any] = {"net_arch": shape, "squash_output": layers[-1] == "Tanh"}
    else:
        actor = widths("actor.latent_pi") if "actor.mu" in layers else widths("actor.mu")[:-1]
        critics = {name.split(".")[1] for name in weights if name.startswith("critic.")}
        kwargs = {"net_arch": {"pi": actor, "qf": widths("critic.qf0")[:-1]}, "n_critics": len(critics)}
    if activation := next((layer for layer in layers[:-1] if layer in network.ACTIVATIONS), None):
        kwargs["activation_fn"] = getattr(nn, activation)
    return kwargs | (body_axes_at(weights[network.HEIGHT].item()) if network.HEIGHT in weights else {})


def body_axes_at(height_m: float) -> dict[str, Any]:
    return {"features_extractor_class": BodyAxes, "features_extractor_kwargs": {"height_m": height_m}}


def _actor_layers(policy: nn.Module) -> tuple[str, ...]:
    """The path from observation to deterministic action."""
    modules = dict(policy.named_modules())
    path = (
        ("actor.latent_pi", "actor.mu") if "actor" in modules else ("mlp_extractor.policy_net", "action_net")
    )
    layers = [
        name if isinstance(module, nn.Linear) else type(module).__name__
        for part in path
        if part in modules
        for name, module in modules[part].named_modules(prefix=part)
        if not isinstance(module, nn.Sequential)
    ]
    if unknown := [layer for layer in layers if layer not in modules and layer not in network.ACTIVATIONS]:
        raise ConfigError(f"A saved policy can hold {', '.join(network.ACTIVATIONS)}, but not {unknown[0]}.")
    if policy.squash_output and layers[-1] != "Tanh":
        layers.append("Tanh")
    return tuple(layers)
