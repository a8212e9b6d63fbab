"""A trained policy: weights and a description, with no pickle, and no PyTorch needed to fly it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from hoverpilot.common import user_code
from hoverpilot.common.files import read_json, read_tensors, write_json, write_tensors
from hoverpilot.common.run_folder import DESCRIPTION, WEIGHTS, with_its_sweep
from hoverpilot.common.validation import Count, parse, plain
from hoverpilot.envs.settings import EnvConfig, Rate
from hoverpilot.errors import ConfigError, FormatError, require_version
from hoverpilot.flight import Batch
from hoverpilot.flight.state import VELOCITY
from hoverpilot.pilots import Rows
from hoverpilot.task import Feature, ObservationConfig, Step, features, observe
from hoverpilot.task.controls import Controls, to_unit
from hoverpilot.task.course import LEAD_S

FORMAT_VERSION = 1
ACTIVATIONS: dict[str, Callable[[Batch], Batch]] = {
    "Tanh": np.tanh,
    "ReLU": lambda x: np.maximum(x, 0),
    "ELU": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "SiLU": lambda x: x * (1 + np.tanh(x / 2)) / 2,
}


@dataclass(frozen=True)
class Description:
    format_version: int
    algorithm: str
    layers: tuple[str, ...]  # each an activation, or the name of a linear layer in the weights
    observation: ObservationConfig
    controls: Controls
    rate_hz: Rate
    action_repeat: Count  # the steps for which each decision was held in training


@dataclass(frozen=True)
class Policy:
    description: Description
    weights: dict[str, np.ndarray]  # the learner's whole network, so that training can go on from it

    def reset(self, rows: Rows = None) -> None:
        """A policy keeps nothing between steps: its memory is in the `Step`."""

    def act(self, step: Step) -> Batch:
        if step.motion is not None and not self.description.observation.sees(
            features.target_acceleration_body
        ):
            # It only knows how to hold. Told the velocity early, it leans in time, with a third of the error.
            motion = step.motion.copy()
            motion[:, VELOCITY] += LEAD_S * step.target_acceleration
            step = replace(step, motion=motion)
        last = to_unit(step.action)[:, self.description.controls.mask] if self._own_sticks else None
        return self._decide(observe(step, self.description.observation), last)

    def predict(self, observation: Batch) -> Batch:
        """The env's action for an observation, or for a batch of them."""
        size = self.description.observation.size
        if observation.shape[-1] != size:
            raise ConfigError(
                f"This policy observes {size} values (`{self.description.observation.name}`), "
                f"not {observation.shape[-1]}. `policy.act(env.unwrapped.current)` makes its own."
            )
        if self._own_sticks is None:
            return self._decide(observation, None)
        columns, feature = self._own_sticks
        full_stick = np.arcsinh(1 / feature.scale) if feature.compress else 1 / feature.scale
        if full_stick > (self.description.observation.limit or np.inf):
            raise ConfigError(
                "The observation's limit clips recent_actions, which this policy needs whole. "
                "Use `policy.act(env.unwrapped.current)`."
            )
        seen = observation.take(columns, axis=-1)
        return self._decide(observation, (np.sinh(seen) if feature.compress else seen) * feature.scale)

    def _decide(self, observation: Batch, last: Batch | None) -> Batch:
        x = observation
        for layer in self.description.layers:
            if layer in ACTIVATIONS:
                x = ACTIVATIONS[layer](x)
            else:
                x = x.dot(self.weights[f"{layer}.weight"].T) + self.weights[f"{layer}.bias"]
        if last is not None:
            # Asked more often than in training, a network that sees its own sticks can set them buzzing.
            # This blend stops that, and lags by just as much as the held decisions did on average.
            x = last + (x - last) * (2 / (self.description.action_repeat + 1))
        # Clipped last, so that a call for far more than full stick gets there in one step.
        return self.description.controls.from_learner(np.minimum(np.maximum(x, -1), 1))

    @cached_property
    def _own_sticks(self) -> tuple[np.ndarray, Feature] | None:
        """The observation's columns for the latest active sticks, if it has them, and their feature."""
        column = 0
        for feature in self.description.observation.features:
            if feature.is_recent_actions:
                return column + np.flatnonzero(self.description.controls.mask), feature
            column += feature.size
        return None

    def adapt(self, env: EnvConfig) -> EnvConfig:
        """`env` with the observation, controls and rate that this policy was trained with."""
        own = self.description
        return replace(env, observation=own.observation, controls=own.controls.active, rate_hz=own.rate_hz)

    def save(self, folder: Path) -> None:
        write_tensors(folder / WEIGHTS, self.weights)
        write_json(folder / DESCRIPTION, plain(self.description))

    @classmethod
    def load(cls, folder: Path | str) -> "Policy":
        folder = Path(folder)
        if not (folder / DESCRIPTION).is_file():
            problem = f"has no {DESCRIPTION}" if folder.is_dir() else "is not a folder"
            raise FormatError(f"No policy: {folder} {problem}. Give the out= folder of a `train` run.")
        stored = read_json(folder / DESCRIPTION)
        version = stored.get("format_version") if isinstance(stored, dict) else None
        require_version(version, FORMAT_VERSION, folder / DESCRIPTION)
        with user_code.reading(with_its_sweep(folder)):
            description: Description = parse(Description, stored, folder / DESCRIPTION)
        policy = cls(description, read_tensors(folder / WEIGHTS)[0])
        try:
            if not all(np.isfinite(values).all() for values in policy.weights.values()):
                raise ValueError("some weights are not finite")
            policy._decide(np.zeros(description.observation.size), None)
        except (KeyError, ValueError) as error:
            raise FormatError(
                f"{folder / WEIGHTS} is damaged, or does not match {DESCRIPTION}: {error}"
            ) from None
        return policy
