"""SAC for one aircraft in real time, where a decision is dear and an update is only a wait.

One decision moves the aircraft so little that a critic's noise hides which way the sticks should go. So this
SAC also learns to predict the next observation and reward from its replay buffer. Its actor improves by the
gradient through a short predicted flight, which the critic values at its end: stochastic value gradients, as
in Amos et al., "On the model-based stochastic value gradient for continuous reinforcement learning" (2021).
"""

import math
from functools import partial
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
import stable_baselines3
import torch
from gymnasium.spaces import flatdim
from stable_baselines3.common.utils import polyak_update
from stable_baselines3.sac.policies import LOG_STD_MAX, LOG_STD_MIN, SACPolicy
from torch import Tensor, nn
from torch.nn import functional

from hoverpilot.learning.decisions import Decisions

HALF_LOG_TWO_PI = math.log(2 * math.pi) / 2
WIDTH = 128  # of the predictor's layers
PREDICTOR_STEPS = 2  # in each gradient step, as a predictor that fits loosely leaves a steady error
ACTOR_EVERY = 4  # gradient steps, as an update of the actor costs as much as several
ACTOR_WAITS = 200  # gradient steps, until the predictions mean something
WARM_UP_SPREAD = 0.5  # of the random sticks about their flight's centre


class Transitions(NamedTuple):
    """All that the learner has seen, with a row for each decision."""

    features: Tensor
    earlier: Tensor  # the action before, which the servos are still delivering
    actions: Tensor
    following: Tensor  # the features after
    rewards: Tensor
    failed: Tensor

    def sample(self, count: int) -> "Transitions":
        rows = torch.randint(len(self.features), (count,))
        return Transitions(*(values[rows] for values in self))


class Prediction(NamedTuple):
    features: Tensor
    reward: Tensor  # if it flies on
    failure_reward: Tensor
    failure_logit: Tensor


class Predictor(nn.Module):
    """What follows one decision. A hover is nearly linear, so most of that is one matrix."""

    def __init__(self, features: int, actions: int) -> None:
        super().__init__()
        inputs = features + 2 * actions
        self.linear = nn.Linear(inputs, features)
        nn.init.zeros_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)
        hidden = nn.Linear(inputs, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.SiLU()
        self.rest = nn.Sequential(*hidden, nn.Linear(WIDTH, features + 3))

    def forward(self, features: Tensor, earlier: Tensor, actions: Tensor) -> Prediction:
        given = torch.cat([features, earlier, actions], dim=1)
        change, reward, failure_reward, failure = self.rest(given).split([features.shape[1], 1, 1, 1], dim=1)
        # The factors bring each output near its usual size, and the offset makes a failure rare.
        following = features + self.linear(given) + 0.3 * change
        return Prediction(following, 0.1 * reward, failure_reward, failure - 3)

    def loss(self, batch: Transitions) -> Tensor:
        predicted = self(batch.features, batch.earlier, batch.actions)
        miss = functional.smooth_l1_loss(predicted.features, batch.following, reduction="none", beta=0.05)
        reward = torch.where(batch.failed > 0, predicted.failure_reward, predicted.reward)
        return (
            5 * ((1 - batch.failed) * miss).mean()
            + 3 * functional.l1_loss(reward, batch.rewards)
            + 0.3 * functional.binary_cross_entropy_with_logits(predicted.failure_logit, batch.failed)
        )


class _Normalised(nn.Module):
    """A LayerNorm with no weights, before an activation. It keeps a critic that sees few flights steady."""

    def __init__(self, activation: type[nn.Module]) -> None:
        super().__init__()
        self.activation = activation()

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(functional.layer_norm(x, x.shape[-1:]))


class Policy(SACPolicy):
    """It holds the predictor, so that a checkpoint does."""

    def _build(self, lr_schedule: Any) -> None:
        self.critic_kwargs["activation_fn"] = partial(_Normalised, self.activation_fn)
        super()._build(lr_schedule)
        self.predictor = Predictor(self.actor.features_dim, flatdim(self.action_space))
        make: Any = self.optimizer_class
        parameters = self.predictor.parameters()
        self.predictor_optimizer = make(parameters, lr=lr_schedule(1), **self.optimizer_kwargs)


class SAC(stable_baselines3.SAC):
    """SAC that predicts `lookahead` decisions ahead.

    Even a short flight is followed by `min_gradient_steps`.
    """

    policy_aliases: ClassVar[dict[str, Any]] = {"MlpPolicy": Policy}
    policy: Policy

    def __init__(self, *given: Any, lookahead: int = 20, min_gradient_steps: int = 60, **more: Any) -> None:
        usual = {"n_steps": 1, "use_sde": False, "target_update_interval": 1}
        if lookahead < 1 or any(more.get(key, value) != value for key, value in usual.items()):
            raise ValueError(f"it needs a lookahead of 1 or more, and {usual}")
        self.lookahead, self.min_gradient_steps = lookahead, min_gradient_steps
        self._recorded: list[Transitions] = []
        super().__init__(*given, **more)

    def add_recorded(self, decisions: Decisions) -> None:
        """Adds decisions to learn from, beside those in the replay buffer."""
        before, earlier, actions, after, rewards, failed = (
            torch.from_numpy(one.astype(np.float32)) for one in decisions
        )
        if len(before):
            extract = self.actor.features_extractor
            self._recorded.append(
                Transitions(extract(before), earlier, actions, extract(after), rewards, failed)
            )

    def train_on_the_ground(self, gradient_steps: int, share_done: float) -> None:
        """Takes gradient steps with no flying.

        The learning rate falls once more as `share_done` goes to 1.
        """
        self._current_progress_remaining = 1 - share_done
        self._update(gradient_steps, self.batch_size)

    def collect_rollouts(self, *given: Any, **more: Any) -> Any:
        """One flight. In the warm-up, its sticks are random about a centre of its own.

        Plain random sticks average half throttle, at which a heavy aircraft only falls. A learner that has
        never seen a climb then settles for closing the throttle.
        """
        self._centre = self.policy.scale_action(self.action_space.sample())
        return super().collect_rollouts(*given, **more)

    def _sample_action(self, learning_starts: int, *given: Any, **more: Any) -> tuple[np.ndarray, np.ndarray]:
        action, scaled = super()._sample_action(learning_starts, *given, **more)
        if self.num_timesteps >= learning_starts:
            return action, scaled
        scaled = np.clip(self._centre + WARM_UP_SPREAD * scaled, -1, 1)
        return self.policy.unscale_action(scaled), scaled

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        state_dicts, variables = super()._get_torch_save_params()
        return [*state_dicts, "policy.predictor_optimizer"], variables

    def train(self, gradient_steps: int, batch_size: int = 64) -> None:
        self._update(max(gradient_steps, self.min_gradient_steps), batch_size)

    def _update(self, gradient_steps: int, batch_size: int) -> None:
        parts = zip(self._transitions(), *self._recorded, strict=True)
        policy, every = self.policy, Transitions(*map(torch.cat, parts))
        if not len(every.features):
            return
        optimisers = [self.actor.optimizer, self.critic.optimizer, policy.predictor_optimizer]
        self._update_learning_rate([*optimisers, *filter(None, [self.ent_coef_optimizer])])
        least, most = every.features.aminmax(dim=0)
        for _ in range(gradient_steps):
            _descend(self.critic.optimizer, critic_loss := self._critic_loss(every.sample(batch_size)))
            polyak_update(self.critic.parameters(), self.critic_target.parameters(), self.tau)
            for _ in range(PREDICTOR_STEPS):
                predictor_loss = policy.predictor.loss(every.sample(batch_size))
                _descend(policy.predictor_optimizer, predictor_loss)
            self._n_updates += 1
            if self._n_updates >= ACTOR_WAITS and self._n_updates % ACTOR_EVERY == 0:
                self._update_actor(every.sample(max(batch_size // 2, 1)), least, most)
        self.logger.record("train/critic_loss", critic_loss.item())
        self.logger.record("train/predictor_loss", predictor_loss.item())
        self.logger.record("train/ent_coef", self._temperature.item())
        self.logger.record("train/n_updates", self._n_updates)

    def _transitions(self) -> Transitions:
        """The content of the replay buffer."""
        buffer: Any = self.replay_buffer
        parts = (buffer.observations, buffer.next_observations, buffer.actions, buffer.rewards, buffer.dones)
        before, after, actions, rewards, ended = (torch.as_tensor(one[: buffer.size(), 0]) for one in parts)
        failed = ended * (1 - torch.as_tensor(buffer.timeouts[: buffer.size(), 0]))
        earlier = torch.where(ended.roll(1)[:, None] > 0, actions, actions.roll(1, dims=0))
        extract = self.actor.features_extractor
        features, following = extract(before), extract(after)
        return Transitions(features, earlier, actions, following, rewards[:, None], failed[:, None])

    @property
    def _temperature(self) -> Tensor:
        return self.ent_coef_tensor if self.log_ent_coef is None else self.log_ent_coef.detach().exp()

    def _act(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """A sample of the actor's actions, and their log density. SB3's own takes twice as long."""
        hidden = self.actor.latent_pi(features)
        log_std = cast(nn.Linear, self.actor.log_std)(hidden).clamp(LOG_STD_MIN, LOG_STD_MAX)
        noise = torch.randn_like(log_std)
        actions = torch.tanh(self.actor.mu(hidden) + noise * log_std.exp())
        spread = log_std + torch.log(1 + 1e-6 - actions * actions)
        return actions, (-0.5 * noise * noise - spread - HALF_LOG_TWO_PI).sum(1, keepdim=True)

    def _critic_loss(self, batch: Transitions) -> Tensor:
        with torch.no_grad():
            actions, log_density = self._act(batch.following)
            value = _values(self.critic_target, batch.following, actions).amin(0)
            soft_value = value - self._temperature * log_density
            targets = batch.rewards + (1 - batch.failed) * self.gamma * soft_value
        return (_values(self.critic, batch.features, batch.actions) - targets).square().mean()

    def _update_actor(self, starts: Transitions, least: Tensor, most: Tensor) -> None:
        """Predicted flights are kept within the values that real ones have had."""
        features, earlier, temperature = starts.features, starts.earlier, self._temperature
        actions, log_density = self._act(features)
        if self.ent_coef_optimizer and self.log_ent_coef is not None:
            lacking = log_density.detach().mean() + float(self.target_entropy)
            _descend(self.ent_coef_optimizer, -self.log_ent_coef * lacking)
        value, weight = torch.zeros(()), torch.ones(())
        for _ in range(self.lookahead):
            predicted = self.policy.predictor(features, earlier, actions)
            failure = predicted.failure_logit.sigmoid()
            reward = torch.lerp(predicted.reward, predicted.failure_reward.detach(), failure)
            value = value + weight * (reward - temperature * log_density)
            weight = weight * (1 - failure) * self.gamma
            features, earlier = predicted.features.clamp(least, most), actions
            actions, log_density = self._act(features)
        value = value + weight * _values(self.critic, features, actions).mean(0)
        parameters = list(self.actor.parameters())
        self.actor.optimizer.zero_grad()
        (-value.mean()).backward(inputs=parameters)
        nn.utils.clip_grad_norm_(parameters, 1.0)
        self.actor.optimizer.step()


def _values(critic: Any, features: Tensor, actions: Tensor) -> Tensor:
    """(critics, batch, 1)"""
    both = torch.cat([features, actions], dim=1)
    return torch.stack([network(both) for network in critic.q_networks])


def _descend(optimiser: Any, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
