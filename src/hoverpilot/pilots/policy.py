"""A trained policy: weights and a description, with no pickle, and no PyTorch needed to fly it."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from hoverpilot.common import user_code
from hoverpilot.common.files import read_json, read_tensors, write_json, write_tensors
from hoverpilot.common.run_folder import DESCRIPTION, WEIGHTS, with_its_sweep
from hoverpilot.common.validation import IF_SET, Count, parse, plain
from hoverpilot.envs.settings import Rate
from hoverpilot.errors import ConfigError, FormatError, require_version
from hoverpilot.flight import Batch
from hoverpilot.physics.aircraft import Parameters, as_records
from hoverpilot.pilots import Rows, network, recurrent, teacher
from hoverpilot.pilots.network import Array
from hoverpilot.task import ObservationConfig, Step, features, observe
from hoverpilot.task.controls import Controls, to_unit

FORMAT_VERSION = 3  # with a Normalize layer
WITH_MEMORY_OR_BODY_AXES = 2  # any other policy is version 1
GENERALIST, SHIPPED = "generalist", Path(__file__).with_name("generalist")
STARTS_IN_A_ROW = 10
_NO_PAST = (
    "Each step that this policy is given is a Step.start, which has no past, and it cannot fly without one. "
    "Go on with step.advance(state, sticks), or let hoverpilot.Autopilot do that."
)


@dataclass(frozen=True)
class Description:
    format_version: int
    algorithm: str
    layers: tuple[str, ...]  # each an activation, or the name of a linear layer in the weights
    observation: ObservationConfig
    controls: Controls
    rate_hz: Rate
    action_repeat: Count  # the steps for which each decision was held in training
    memory: Annotated[bool, IF_SET] = False  # then `layers` are its teacher's, and `recurrent` has its own

    @property
    def blend(self) -> float:
        """Asked more often than in training, a network that sees its own sticks can set them buzzing.

        Going this share of the way stops that, and lags by just as much as held decisions did on average.
        """
        return 2 / (self.action_repeat + 1)


@dataclass(repr=False)
class Policy:
    description: Description
    weights: dict[str, np.ndarray]  # the learner's whole network, so that training can go on from it
    memory: np.ndarray | None = field(default=None, init=False)  # if it has one, from its first step on
    _starts: int = field(default=0, init=False)

    def __repr__(self) -> str:
        description = self.description
        memory, controls = " with memory" * description.memory, " ".join(description.controls.active)
        flies = f"`{description.observation.name}` to {controls} at {description.rate_hz:g} Hz"
        return f"<Policy: {description.algorithm}{memory}, {flies}>"

    def reset(self, rows: Rows = None) -> None:
        """A memory is kept for the next episode, but wiped for the aircraft in `rows`."""
        self._starts = 0
        if self.memory is not None and rows is None:
            self.memory[:, recurrent.FLYING] = 0
        elif self.memory is not None:
            self.memory[rows] = 0

    def act(self, step: Step) -> Batch:
        description = self.description
        if abs(step.dt * description.rate_hz - 1) > 0.01:
            warn_of_rate(description.rate_hz, 1 / step.dt)
        self._starts = self._starts + 1 if step.memory.previous is None and step.state.velocity.any() else 0
        if self._starts == STARTS_IN_A_ROW:
            warnings.warn(_NO_PAST, stacklevel=2)
        observation = observe(step, description.observation)
        if description.memory:
            return self.predict(observation)
        if description.layers[0] == network.BODY_AXES:  # its values hold the altitude, and not the target's
            observation[:, 2] += self.weights[network.HEIGHT] - step.target[:, 2]
        last = to_unit(step.action)[:, description.controls.mask] if self._stick_columns else None
        return self._decide(np, self.weights, observation, last)

    def predict(self, observation: ArrayLike) -> Batch:
        """The env's action for an observation, or for a batch of them. Any memory moves on a step."""
        values, size = np.asarray(observation), self.description.observation.size
        if values.shape[-1:] != (size,):
            raise ConfigError(
                f"This policy observes {size} values (`{self.description.observation.name}`), "
                f"not {[1, *values.shape][-1]}. `policy.act(env.unwrapped.current)` makes its own."
            )
        rows = values.reshape(-1, size)
        if self.description.memory and (self.memory is None or len(self.memory) != len(rows)):
            self.memory = np.zeros((len(rows), self.memory_size), np.float32)
        sticks, self.memory = self.forward(rows, self.memory)
        return sticks.reshape(*values.shape[:-1], 4)

    def forward(self, observation: Array, memory: Array = None, xp: Any = np) -> tuple[Array, Array]:
        """`predict` for a batch, as a pure function: the sticks, and the next memory."""
        description, columns = self.description, self._stick_columns
        weights = self.weights if xp is np else {name: xp.asarray(w) for name, w in self.weights.items()}
        if description.memory:
            unit, memory = recurrent.step(xp, weights, observation, memory, columns, description.blend)
            return description.controls.from_learner(unit, xp), memory
        last = None
        if columns:
            feature = next(one for one in description.observation.features if one.is_recent_actions)
            full_stick = np.arcsinh(1 / feature.scale) if feature.compress else 1 / feature.scale
            if full_stick > (description.observation.limit or np.inf):
                raise ConfigError(
                    "The observation's limit clips recent_actions, which this policy needs whole. "
                    "Use `policy.act(env.unwrapped.current)`."
                )
            active = (columns.start + np.flatnonzero(description.controls.mask)).tolist()
            seen = xp.concat([observation[:, column : column + 1] for column in active], axis=1)
            last = (xp.sinh(seen) if feature.compress else seen) * feature.scale
        return self._decide(xp, weights, observation, last), None

    def _decide(self, xp: Any, weights: dict[str, Array], observation: Array, last: Array) -> Array:
        x = network.run(xp, self.description.layers, weights, observation)
        if last is not None:
            x = last + (x - last) * self.description.blend
        # Clipped last, so that a call for far more than full stick gets there in one step.
        return self.description.controls.from_learner(xp.minimum(xp.maximum(x, -1), 1), xp)

    @property
    def memory_size(self) -> int:
        return recurrent.size(self.weights) if self.description.memory else 0

    @cached_property
    def _stick_columns(self) -> range:
        return self.description.observation.columns(features.recent_actions)

    def teacher(self) -> "Policy":
        """A policy with memory holds its teacher, which must be told its aircraft before it can fly."""
        weights = teacher.weights_in(self.weights, self.description.observation.size)
        return Policy(replace(self.description, format_version=1, memory=False), weights)

    def specialised(self, aircraft: Parameters) -> "Policy":
        """Its teacher, for one aircraft, as plain PPO."""
        told = self.teacher()
        weights = teacher.specialise(told.weights, as_records(aircraft), self._stick_columns)
        return Policy(told.description, weights)

    def save(self, folder: Path) -> None:
        write_tensors(folder / WEIGHTS, self.weights)
        write_json(folder / DESCRIPTION, plain(self.description))

    @classmethod
    def load(cls, folder: Path | str, config_dir: Path | str | None = None) -> "Policy":
        """`config_dir` holds the Python of any features of your own."""
        if config_dir is not None:
            user_code.trust(Path(config_dir).expanduser().resolve())
        folder = folder_of(folder)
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
            # VecNormalize's limit may be infinite.
            learnt = [values for name, values in policy.weights.items() if name != network.STATISTICS[-1]]
            if not all(np.isfinite(values).all() for values in learnt):
                raise ValueError("some weights are not finite")
            blank = np.zeros((1, description.observation.size)), np.zeros((1, policy.memory_size))
            if description.memory:
                policy.forward(*blank)
            else:
                policy._decide(np, policy.weights, blank[0], None)
        except (KeyError, IndexError, ValueError) as error:
            raise FormatError(
                f"{folder / WEIGHTS} is damaged, or does not match {DESCRIPTION}: {error}"
            ) from None
        return policy


def folder_of(policy: Path | str) -> Path:
    """A policy of the user's, in a folder called `generalist`, goes before ours."""
    is_ours = str(policy) == GENERALIST and not Path(policy, DESCRIPTION).exists()
    return SHIPPED if is_ours else Path(policy).expanduser()


def warn_of_rate(own_hz: float, flown_hz: float) -> None:
    message = f"This policy was trained at {own_hz:g} Hz, and is being flown at about {flown_hz:.0f} Hz."
    warnings.warn(message, stacklevel=3)
