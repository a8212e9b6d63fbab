"""A Stable-Baselines3 algorithm, as YAML describes it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

from annotated_types import Ge

from hoverpilot.values import Count, Fraction, NonNegative, Positive, parse

_RANGES: dict[str, Any] = {
    **dict.fromkeys(("gamma", "gae_lambda", "tau"), Fraction),
    **dict.fromkeys(("batch_size", "buffer_size", "n_epochs", "n_steps"), Count),
    "learning_rate": Positive,
}


@dataclass(frozen=True)
class Preset:
    steps: Count
    params: dict[str, Any]


@dataclass(frozen=True)
class Budget:
    envs: Count
    steps: Count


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
    fitted: Budget
    one_aircraft: Preset

    def __post_init__(self) -> None:
        for prefix, params in (("params", self.params), ("one_aircraft.params", self.one_aircraft.params)):
            for key, allowed in _RANGES.items():
                if key in params:
                    parse(allowed, params[key], f"{prefix}.{key}")

    @property
    def gamma(self) -> float:
        """The discount for one of the task's steps. The learner's is for a decision."""
        return round(float(self.params.get("gamma", 0.99)) ** (1 / self.action_repeat), 4)

    def for_a_fit(self, was_given: Callable[[str], bool]) -> "Algorithm":
        """The budget replaces defaults, and never a key that the user has set."""
        return replace(
            self,
            envs=self.envs if was_given("algo.envs") else self.fitted.envs,
            steps=self.steps if was_given("algo.steps") else self.fitted.steps,
        )

    def for_one_aircraft(self, was_given: Callable[[str], bool]) -> "Algorithm":
        """The preset replaces defaults, and never a key that the user has set."""
        preset = self.one_aircraft
        params = {key: value for key, value in preset.params.items() if not was_given(f"algo.params.{key}")}
        steps = self.steps if was_given("algo.steps") else preset.steps
        return replace(self, envs=1, steps=steps, params=self.params | params)


@dataclass(frozen=True)
class Schedule:
    """How often training logs, sits an exam and saves."""

    curve_points: Count
    exams: Annotated[int, Ge(0)]
    exam_episodes: Count
    checkpoint_every_s: NonNegative
