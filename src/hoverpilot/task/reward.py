"""A reward design, and the one loop that sums it."""

import contextlib
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray

from hoverpilot.common.ramp import Ramp, ramped
from hoverpilot.common.user_code import place_of
from hoverpilot.common.validation import IF_SET, Discount, Positive
from hoverpilot.errors import ConfigError
from hoverpilot.flight import Batch
from hoverpilot.task import terms
from hoverpilot.task.lookup import call, check_call, find_function
from hoverpilot.task.step import Step
from hoverpilot.task.termination import Boundary, Ending, TerminationResult, compute_termination


@dataclass(frozen=True)
class Term:
    """weight × min(function(step), cap) ** power, or with a width, weight × exp(−(value / width)²).

    A `potential` pays for lowering that, and a `terminal` term is its weight, on failure.
    """

    weight: float
    function: str | None = None
    kind: Literal["penalty", "bonus", "potential", "terminal"] = "penalty"
    power: Positive = 1.0
    cap: Positive | None = None
    params: dict[str, Any] = field(default_factory=dict)
    width: Annotated[Positive | None, IF_SET] = None
    ramp: Annotated[Ramp | None, IF_SET] = None

    def __post_init__(self) -> None:
        for weight in (self.weight, self.ramp["from"] if self.ramp else 0):
            if self.kind == "terminal" and weight > 0:
                raise ValueError(f"weight is added on failure, so it must be 0 or less, not {weight}")
            if self.kind != "terminal" and weight < 0:
                raise ValueError(f"weight must be 0 or more, not {weight}: a {self.kind} has its own sign")
        if self.width and self.power != 1:
            raise ValueError("width makes it a Gaussian kernel, which has no power. Set power to 1")
        if self.kind != "terminal":
            check_call(str(self.function), self._function, self._arguments(None))
        elif (self.function, self.power, self.cap, self.params, self.width) != (None, 1, None, {}, None):
            raise ValueError("a terminal term is only a weight: it has no function, power, cap or params")

    @cached_property
    def _function(self) -> Callable[..., Batch]:
        if self.function is None:
            raise ValueError(
                "a new term needs a `function`; if it is not new, check the spelling of its name"
            )
        return find_function(self.function, terms)

    @cached_property
    def _wants_boundary(self) -> bool:
        return "boundary" in inspect.signature(self._function).parameters

    def _arguments(self, boundary: Boundary | None) -> dict[str, Any]:
        return {**self.params, "boundary": boundary} if self._wants_boundary else self.params

    @property
    def sign(self) -> int:
        """How the term's entry in a breakdown counts towards the reward."""
        return -1 if self.kind == "penalty" else 1

    def measure(self, step: Step, boundary: Boundary) -> Batch:
        """The function's own value, before cap, power and weight."""
        return call(str(self.function), self._function, step, self._arguments(boundary), ndim=1)

    def weigh(self, value: Batch) -> Batch:
        if self.cap is not None:
            value = np.minimum(value, self.cap)
        if self.width:
            kernel = np.exp(-((value / self.width) ** 2))
            return self.weight * (1 - kernel if self.kind == "potential" else kernel)  # so both pull to 0
        return self.weight * (value if self.power == 1 else value**self.power)


@dataclass(frozen=True)
class RewardConfig:
    name: str
    terms: dict[str, Term]
    boundary: Boundary
    endings: dict[str, Ending] = field(default_factory=dict)  # the env's, as the boundary is
    discount: Discount = 0.99  # for one step, of a potential; in training, the learner's
    at_least: Annotated[float | None, IF_SET] = None  # for the sum of the penalties and bonuses

    def __post_init__(self) -> None:
        for name in self.terms:
            # A name becomes an attribute of the breakdown and the key of an MLflow curve.
            if not re.fullmatch(r"\w+", name) or name in ("reward", "total", "terms", "termination"):
                raise ValueError(f"terms.{name}: choose another name, of letters, digits and underscores")

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, term in self.terms.items() if term.kind == kind]

    def signed(self, breakdown: "RewardBreakdown") -> dict[str, Batch]:
        """Each term as it counts towards the reward."""
        return {name: self.terms[name].sign * values for name, values in breakdown.terms.items()}

    def without_potentials(self) -> "RewardConfig":
        kept = {name: term for name, term in self.terms.items() if term.kind != "potential"}
        return replace(self, terms=kept)

    def at(self, progress: float) -> "RewardConfig":
        """With each ramp's weight at this share of training. Elsewhere, a ramp is at its end."""
        now = {
            name: replace(term, weight=ramped(term.ramp, term.weight, progress))
            for name, term in self.terms.items()
            if term.ramp
        }
        return replace(self, terms=self.terms | now)

    @cached_property
    def measure_names(self) -> dict[str, str]:
        """Each term's function. A second use of one, with other params, adds the term's name."""
        names, first_params = {}, dict[str, object]()
        for name, term in self.terms.items():
            if term.function and term.kind != "terminal":
                key = term.function.replace(":", ".")
                is_first_use = first_params.setdefault(key, term.params) == term.params
                names[name] = key if is_first_use else f"{key}.{name}"
        return names


@dataclass(frozen=True)
class RewardBreakdown:
    """One value an aircraft. A term is `breakdown.position_penalty` or `breakdown.terms[name]`."""

    reward: Batch
    terms: dict[str, Batch]
    termination: TerminationResult
    _measured: dict[str, Batch] = field(default_factory=dict)  # by term, for those that are switched on

    @property
    def termination_reason(self) -> NDArray[np.object_]:
        return self.termination.termination_reason

    def __getattr__(self, name: str) -> Batch:
        try:
            return self.__dict__["terms"][name]
        except KeyError:
            raise AttributeError(name) from None


def compute_reward(step: Step, config: RewardConfig) -> RewardBreakdown:
    termination = compute_termination(step, config.boundary, config.endings)
    reward = np.zeros(len(step.state))
    scores, measured = {}, {}
    for name, term in config.terms.items():
        if term.weight == 0 or term.kind == "terminal":
            scores[name] = np.where(termination.terminated, term.weight, 0.0)
        else:
            try:
                measured[name] = term.measure(step, config.boundary)
            except ConfigError as error:
                raise ConfigError(f"reward.terms.{name}: {error}") from error.__cause__
            scores[name] = term.weigh(measured[name])
            if term.kind == "potential":
                potential = np.where(termination.terminated, 0.0, -scores[name])
                scores[name] = _shaping(term, step, config, potential)
        if term.weight:
            reward = reward + scores[name] if term.sign > 0 else reward - scores[name]
    if (
        config.at_least is not None
    ):  # which must not hide a crash's cost, nor keep a potential from cancelling
        unclipped = sum(scores[name] for name in (*config.of_kind("terminal"), *config.of_kind("potential")))
        reward = np.where(np.isfinite(reward), np.maximum(reward, config.at_least + unclipped), reward)
    if np.count_nonzero(np.isfinite(reward)) < len(reward):
        broken = [name for name, score in scores.items() if not np.isfinite(score).all()]
        places = "".join(place_of(config.terms[name]._function) for name in broken)
        raise ConfigError(f"reward.terms.{', '.join(broken)} gave a value that is not finite.{places}")
    return RewardBreakdown(reward, scores, termination, measured)


def _shaping(term: Term, step: Step, config: RewardConfig, potential: Batch) -> Batch:
    """γΦ(now) − Φ(before). Φ must be 0 after a failure, or the shaping would change which policy is best."""
    before = step.memory.before or step
    shaping = config.discount * potential + term.weigh(term.measure(before, config.boundary))
    return np.where(before.state.time_s < step.state.time_s, shaping, 0.0)


def measures(step: Step, config: RewardConfig, scored: RewardBreakdown | None = None) -> dict[str, Batch]:
    """Each function's own value, which designs can be compared by. `scored` saves calling some again."""
    values, measured = {}, scored._measured if scored else {}
    for name, key in config.measure_names.items():
        with contextlib.suppress(ConfigError):  # a term that is switched off may be broken
            term = config.terms[name]
            values[key] = measured[name] if name in measured else term.measure(step, config.boundary)
    return values
