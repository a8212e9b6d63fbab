"""Stable-Baselines3 training, in the twin or over the Link."""

import inspect
import math
import pkgutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.utils import LinearSchedule
from torch import nn

from hoverpilot.common.validation import parse
from hoverpilot.errors import ConfigError
from hoverpilot.flight.flight import Flight
from hoverpilot.learning import checkpoint, convert, decisions, link_sac
from hoverpilot.learning.adam import FusedAdam
from hoverpilot.learning.algorithm import Algorithm
from hoverpilot.learning.link_env import LinkVecEnv
from hoverpilot.learning.muon import MuonAndAdam
from hoverpilot.learning.vec_env import HoverVecEnv
from hoverpilot.pilots.policy import Policy


class Learner:
    def __init__(self, algorithm: Algorithm, env: HoverVecEnv, seed: int, body_axes: bool = False) -> None:
        torch.set_num_threads(algorithm.threads)
        torch.set_float32_matmul_precision(algorithm.matmul_precision)
        torch.distributions.Distribution.set_default_validate_args(False)  # the env refuses NaN anyway
        self.env, self._algorithm = env, algorithm
        self._updates_from: tuple[int, int] | None = None
        try:
            network = convert.body_axes_at(env.task.env.home[2]) if body_axes else {}
            self.model = build(algorithm, env, seed, network)
        except (TypeError, ValueError, AssertionError, AttributeError, ImportError) as error:
            raise ConfigError(f"algo: cannot build {algorithm.learner} from algo.params: {error}") from None
        self.model.set_logger(Logger(None, []))
        self.description = convert.to_policy(self.model, env).description
        self._start_at_trim()
        self._rng = np.random.default_rng(seed)

    @property
    def steps(self) -> int:
        """Of the task, of which each of the learner's decisions holds several."""
        return self.model.num_timesteps * self.env.action_repeat

    def policy(self) -> Policy:
        return convert.to_policy(self.model, self.env)

    def restore(self, file: Path) -> dict[str, Any]:
        """Goes on from a checkpoint, and returns its notes."""
        return checkpoint.restore(file, self.model)

    def start_from(self, policy: Policy) -> None:
        """Take over a policy's weights."""
        theirs, ours = policy.description, self.description
        for key, saved, wanted in (
            ("algo", theirs.algorithm, ours.algorithm),
            ("env/observation", theirs.observation, ours.observation),
            ("env.controls", set(theirs.controls.active), set(ours.controls.active)),
            ("env.rate_hz", theirs.rate_hz, ours.rate_hz),
            ("algo.params.policy_kwargs", _shapes(policy), _shapes(convert.to_policy(self.model, self.env))),
        ):
            if saved != wanted:
                raise ConfigError(
                    f"init: the policy was trained with another {key}; its config.yaml says which."
                )
        convert.load_weights(self.model, policy)
        if "log_std" in policy.weights and "log_std_init" in self.model.policy_kwargs:
            self.model.policy.log_std.data.fill_(self.model.policy_kwargs["log_std_init"])

    @property
    def ground_updates(self) -> int:
        """The gradient steps that it takes with no flying. Only our SAC for the Link takes any."""
        return self._algorithm.ground_updates if isinstance(self.model, link_sac.SAC) else 0

    def learn_from(self, flights: Iterable[Flight], *, are_its_own: bool) -> None:
        """Gives it flights, each also with its target moved.

        Its own are in its replay buffer as they were.
        """
        if not isinstance(self.model, link_sac.SAC):
            return
        env = self.env
        for flight in flights:
            moved = [
                decisions.with_target_moved(flight, one, self._rng) for one in self._algorithm.moved_targets_m
            ]
            for one in moved if are_its_own else [flight, *moved]:
                self.model.add_recorded(
                    decisions.of_flight(one, env.task, env.action_repeat, env.reward_scale)
                )

    def skip_random_warm_up(self) -> None:
        """Off-policy learners fill their buffer with random sticks. A trained policy should fly instead."""
        if isinstance(self.model, OffPolicyAlgorithm):
            self._updates_from = self.model.learning_starts, self.model.gradient_steps
            self.model.learning_starts = 0

    def learn(self, steps: int, between_rollouts: Callable[[], None]) -> None:
        """Train up to `steps` in all. Over the Link, `between_rollouts` runs with nothing in the air."""
        if steps > self.steps:
            count = math.ceil((steps - self.steps) / self.env.action_repeat)
            rollouts = _Rollouts(
                between_rollouts, self._take_new_flights, self._updates_from, self.model.num_timesteps + count
            )
            self.model.learn(count, rollouts, log_interval=None, reset_num_timesteps=False)

    def _take_new_flights(self) -> None:
        if isinstance(self.env, LinkVecEnv):
            self.learn_from(self.env.new_flights, are_its_own=True)
            self.env.new_flights.clear()

    def diagnostics(self) -> dict[str, float]:
        """SB3's own losses and statistics from the last update."""
        return {name: float(value) for name, value in self.model.logger.name_to_value.items()}

    def _start_at_trim(self) -> None:
        """Centre the untrained policy on the hover's trim, not on half throttle."""
        layers = self.description.layers
        trim = self.env.first_action
        squashed = layers[-1] == "Tanh"
        bias = torch.tensor(np.arctanh(trim.clip(-0.95, 0.95)) if squashed else trim)
        last = layers[-2 if squashed else -1]
        for name, parameter in self.model.policy.named_parameters():
            if name.replace("actor_target.", "actor.") == f"{last}.bias":
                parameter.data.copy_(bias)


def _shapes(policy: Policy) -> tuple[object, ...]:
    shapes = {name: one.shape for name, one in policy.weights.items() if convert.PREDICTOR not in name}
    return policy.description.layers, shapes


def build(algorithm: Algorithm, env: HoverVecEnv, seed: int, network: dict[str, Any]) -> Any:
    """`network` goes on top of its `policy_kwargs`."""
    learner = pkgutil.resolve_name(algorithm.learner)
    if not (inspect.isclass(learner) and issubclass(learner, OnPolicyAlgorithm | OffPolicyAlgorithm)):
        raise TypeError("it is not a Stable-Baselines3 algorithm")
    params: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in algorithm.params.items()
    }
    for key, declared in inspect.signature(learner).parameters.items():
        if key in params and declared.annotation in (int, float, bool):  # SB3 finds out only as it learns
            params[key] = parse(declared.annotation, params[key], key)
    policy_kwargs = params["policy_kwargs"] = dict(params.get("policy_kwargs") or {})
    if policy_kwargs.get("log_std_init") is None:
        policy_kwargs.pop("log_std_init", None)
    if "activation_fn" in policy_kwargs:
        policy_kwargs["activation_fn"] = getattr(nn, policy_kwargs["activation_fn"])
    if "optimizer_class" in policy_kwargs:
        raise ValueError(
            "optimizer_class cannot be set. Choose between Adam and Muon with algo.muon_rate_ratio"
        )
    if algorithm.muon_rate_ratio:
        policy_kwargs["optimizer_class"] = partial(MuonAndAdam, rate_ratio=algorithm.muon_rate_ratio)
    elif policy_kwargs.get("optimizer_kwargs", {}) | {"eps": None} == {"eps": None, "fused": True}:
        policy_kwargs["optimizer_class"] = FusedAdam
    policy_kwargs |= network
    if rate := params.get("learning_rate"):
        params["learning_rate"] = LinearSchedule(rate, rate * algorithm.final_learning_rate_ratio, 1.0)
    if algorithm.action_noise:
        zero = np.zeros(len(env.task.env.controls))
        params["action_noise"] = NormalActionNoise(zero, zero + algorithm.action_noise)
    if isinstance(env, LinkVecEnv) and issubclass(learner, OffPolicyAlgorithm):
        if params.setdefault("train_freq", (1, "episode")) != (1, "episode"):
            raise ValueError("over the Link, train_freq must be [1, episode], or it would update in the air")
    elif "episode" in str(params.get("train_freq")):
        raise ValueError("in the twin, train_freq counts steps and not episodes")
    make: Any = learner
    return make("MlpPolicy", env, seed=seed, device="cpu", **params)


def _bootstrap(model: OnPolicyAlgorithm, rewards: np.ndarray, dones: np.ndarray, infos: list[Any]) -> None:
    """Value the episodes that ran out of time in one batch, before SB3 does it one by one."""
    if rows := [row for row in np.flatnonzero(dones) if infos[row].pop("TimeLimit.truncated")]:
        last = torch.as_tensor(np.stack([infos[row]["terminal_observation"] for row in rows]))
        with torch.no_grad():
            rewards[rows] += model.gamma * model.policy.predict_values(last).numpy().ravel()


class _Rollouts(BaseCallback):
    """SB3 updates between rollouts. This keeps the Link's episodes inside them."""

    def __init__(
        self,
        between_rollouts: Callable[[], None],
        before_update: Callable[[], None],
        updates_from: tuple[int, int] | None,
        last_decision: int,
    ) -> None:
        super().__init__()
        self._before_update, self._last_decision = before_update, last_decision
        self._between_rollouts, self._updates_from = between_rollouts, updates_from

    def _on_rollout_start(self) -> None:
        self._between_rollouts()
        model: Any = self.model
        if isinstance(env := self.training_env, LinkVecEnv):
            self._began_at = model.num_timesteps
            # SB3 has no public way to begin a rollout with a new episode.
            if isinstance(model, OffPolicyAlgorithm):
                model._last_obs = env.begin_rollout(
                    self._last_decision - model.num_timesteps, one_episode=True
                )
            else:
                model._last_obs = env.begin_rollout(model.n_steps)

    def _on_step(self) -> bool:
        if isinstance(self.model, OnPolicyAlgorithm):
            _bootstrap(self.model, self.locals["rewards"], self.locals["dones"], self.locals["infos"])
        return True

    def _on_rollout_end(self) -> None:
        self._before_update()
        if self._updates_from and isinstance(self.model, OffPolicyAlgorithm):
            start, gradient_steps = self._updates_from
            self.model.gradient_steps = gradient_steps * (self.model.num_timesteps > start)
        env, buffer = self.training_env, getattr(self.model, "replay_buffer", None)
        if isinstance(env, LinkVecEnv) and buffer is not None and not env.advanced:
            # The last step was interrupted before any new state came, so it is no transition.
            last = buffer.pos - 1
            if self.model.num_timesteps - self._began_at > 1:
                buffer.rewards[last - 1] += buffer.rewards[last] * (1 - buffer.timeouts[last])
                buffer.dones[last - 1], buffer.timeouts[last - 1] = 1, buffer.timeouts[last]
            checkpoint.drop_last(buffer)
