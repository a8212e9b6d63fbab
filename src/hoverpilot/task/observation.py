"""An observation set: features in order, each with a fixed scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hoverpilot.common.validation import Positive
from hoverpilot.flight import Batch, FlightState
from hoverpilot.flight.frames import nose_up
from hoverpilot.flight.state import VELOCITY
from hoverpilot.task import features
from hoverpilot.task.lookup import call, check_call, find_function
from hoverpilot.task.step import Step
from hoverpilot.task.trajectory import LEAD_S


@dataclass(frozen=True)
class Feature:
    """function(step) / scale, or with `compress` its inverse hyperbolic sine."""

    function: str
    scale: Positive = 1.0
    params: dict[str, Any] = field(default_factory=dict)
    compress: bool = False  # linear up to about 1, then logarithmic: one net serves hover and upset

    def __post_init__(self) -> None:
        check_call(self.function, self._function, self.params)
        self.read(_two_hovering())

    @property
    def is_recent_actions(self) -> bool:
        return self._function is features.recent_actions

    @cached_property
    def size(self) -> int:
        return self.read(_two_hovering()).shape[1]

    @cached_property
    def _function(self) -> Callable[..., Batch]:
        return find_function(self.function, features)

    def read(self, step: Step) -> Batch:
        values = call(self.function, self._function, step, self.params, ndim=2)
        scaled = values if self.scale == 1 else values / self.scale
        return np.arcsinh(scaled, dtype=np.float32) if self.compress else scaled


@dataclass(frozen=True)
class ObservationConfig:
    name: str = field(compare=False)
    features: tuple[Feature, ...]
    limit: Positive | None = None  # on each scaled value

    def __post_init__(self) -> None:
        if not self.features:
            raise ValueError("features is empty")

    def with_features(self, more: Sequence[Feature]) -> "ObservationConfig":
        """With those of `more` whose function it does not observe yet."""
        observed = [feature.function for feature in self.features]
        added = [feature for feature in more if feature.function not in observed]
        return replace(self, features=(*self.features, *added))

    @property
    def begins_classic(self) -> bool:
        """Whether its first values are the 12 classic ones, unscaled."""
        plain = [Feature(function.__name__) for function in features.CLASSIC]
        return list(self.features[: len(plain)]) == plain and self.limit is None

    @property
    def sees_spin(self) -> bool:
        """Whether a policy with it can be told to roll."""
        return self.sees(features.target_spin)

    @property
    def lead_s(self) -> float:
        """A policy that only knows how to hold is told the target's velocity early, and so leans in time."""
        return 0.0 if self.sees(features.target_acceleration_body) else LEAD_S

    def sees(self, function: Callable[..., Batch]) -> bool:
        return any(feature.function == function.__name__ for feature in self.features)

    def columns(self, function: Callable[..., Batch]) -> range:
        """Where a built-in feature's values are. It is empty if they are not observed."""
        first = 0
        for feature in self.features:
            if feature._function is function:
                return range(first, first + feature.size)
            first += feature.size
        return range(0)

    @cached_property
    def size(self) -> int:
        return sum(feature.size for feature in self.features)


def observe(step: Step, config: ObservationConfig) -> NDArray[np.float32]:
    if step.motion is not None and config.lead_s:
        motion = step.motion.copy()
        motion[:, VELOCITY] += config.lead_s * step.target_acceleration
        step = replace(step, motion=motion)
    values = np.concatenate([feature.read(step).T for feature in config.features], dtype=np.float32).T
    return values if config.limit is None else np.minimum(np.maximum(values, -config.limit), config.limit)


def _two_hovering() -> Step:
    zero, still = np.zeros(2), np.zeros((2, 3))
    state = FlightState(zero, still, still, nose_up(zero), still, zero + 2, zero > 0)
    return Step.start(state, (0, 0, 2))
