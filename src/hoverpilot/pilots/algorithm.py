"""A Stable-Baselines3 algorithm, as YAML describes it."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from annotated_types import Ge

from hoverpilot.values import Count, Fraction, NonNegative, Positive, parse


@dataclass(frozen=True)
class Preset:
    steps: Count
    params: dict[str, Any]


@dataclass(frozen=True)
class Algorithm:
    name: str
    learner: str  # the class's import path
    envs: Count
    steps: Count
    action_repeat: Count
    threads: Count
    reward_scale: Positive
    final_learning_rate_ratio: Fraction
    action_noise: NonNegative
    params: dict[str, Any]  # the class's keyword arguments
    one_aircraft: Preset

    def __post_init__(self) -> None:
        for prefix, params in (("params", self.params), ("one_aircraft.params", self.one_aircraft.params)):
            for key, allowed in (("gamma", Fraction), ("learning_rate", Positive), ("batch_size", Count)):
                if key in params:
                    parse(allowed, params[key], f"{prefix}.{key}")

    @property
    def gamma(self) -> float:
        """The discount for one of the task's steps. The learner's is for a decision."""
        return round(float(self.params.get("gamma", 0.99)) ** (1 / self.action_repeat), 4)

    def for_one_aircraft(self) -> "Algorithm":
        preset = self.one_aircraft
        return replace(self, envs=1, steps=preset.steps, params=self.params | preset.params)


@dataclass(frozen=True)
class Schedule:
    """How often training logs, sits an exam and saves."""

    curve_points: Count
    exams: Annotated[int, Ge(0)]
    exam_episodes: Count
    checkpoint_every_s: NonNegative
