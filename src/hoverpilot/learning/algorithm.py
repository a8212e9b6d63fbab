"""A Stable-Baselines3 algorithm, as YAML describes it."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge, MaxLen

from hoverpilot.common import limits, user_code
from hoverpilot.common.marks import MAY_CHANGE, NOT_TRAINING
from hoverpilot.common.validation import IF_SET, Count, Fraction, NonNegative, Positive, parse

Precision = Literal["highest", "medium"]
_RANGES: dict[str, Any] = {
    **dict.fromkeys(("gamma", "gae_lambda", "tau"), Fraction),
    **dict.fromkeys(("buffer_size", "n_steps"), limits.Transitions),
    "batch_size": limits.BatchSize,
    "n_epochs": Count,
    "learning_rate": Positive,
}


@dataclass(frozen=True)
class Algorithm:
    name: str
    learner: str  # the class's import path
    envs: limits.Aircraft
    steps: Annotated[int, Ge(0), NOT_TRAINING, MAY_CHANGE]  # only a default for the plan's own
    action_repeat: limits.Repeats
    threads: limits.Repeats
    reward_scale: Positive
    final_learning_rate_ratio: Fraction
    action_noise: NonNegative
    params: dict[str, Any]  # the class's keyword arguments
    matmul_precision: Precision = "highest"
    normalize_reward: bool = True
    muon_rate_ratio: Annotated[NonNegative, IF_SET] = 0.0
    moved_targets_m: Annotated[tuple[Positive, ...], MaxLen(16), IF_SET] = ()
    ground_updates: Annotated[int, Ge(0), IF_SET] = 0

    def __post_init__(self) -> None:
        user_code.require_importable(self.learner)
        _check(self.params, self.envs)

    @property
    def is_stock(self) -> bool:
        """Whether the class is Stable-Baselines3's own, and so cannot learn from recorded flights."""
        return self.learner.startswith("stable_baselines3.")

    @property
    def gamma(self) -> float:
        """The discount for one of the task's steps. The learner's is for a decision."""
        return float(self.params.get("gamma", 0.99)) ** (1 / self.action_repeat)


def _check(params: dict[str, Any], envs: int) -> None:
    for key, allowed in _RANGES.items():
        if key in params:
            parse(allowed, params[key], f"params.{key}")
    parse(limits.Transitions, envs * int(params.get("n_steps", 1)), "envs × params.n_steps")
    network = parse(dict[str, Any], params.get("policy_kwargs") or {}, "params.policy_kwargs")
    parse(limits.Repeats, network.get("n_critics", 1), "params.policy_kwargs.n_critics")
    shape, key = network.get("net_arch") or [], "params.policy_kwargs.net_arch"
    for layers in shape.values() if isinstance(shape, dict) else [shape]:
        widths = parse(list[Count], layers, key)
        if len(widths) > limits.LAYERS or max(widths, default=0) > limits.LAYER_WIDTH:
            raise ValueError(f"{key} is over the limit of {limits.LAYERS} layers of {limits.LAYER_WIDTH}")


@dataclass(frozen=True)
class Schedule:
    """How often training logs, takes an exam and saves."""

    curve_points: Annotated[Count, NOT_TRAINING]
    exams: Annotated[int, Ge(0)]
    exam_episodes: limits.Episodes
    keep: Literal["last", "best"]
    checkpoint_every_s: Annotated[NonNegative, NOT_TRAINING]

    def __post_init__(self) -> None:
        if self.keep == "best" and not self.exams:
            raise ValueError("keep=best needs exams along the way, to choose by")


@dataclass(frozen=True)
class Student:
    """How a policy with memory learns from its teacher. conf/recipe/generalist.yaml explains each key."""

    layers: tuple[limits.Width, limits.Width, limits.Width]
    memory: limits.Width
    rounds: Count
    aircraft: limits.Aircraft
    lesson_steps: limits.Repeats
    lessons_kept: limits.Repeats
    updates: Count
    batch: Count
    learning_rate: Positive
    directions_weight: NonNegative
    facts_weight: NonNegative
    first_flights: Fraction
    same_aircraft: Fraction
    noise: NonNegative
    watching: Annotated[Fraction, IF_SET] = 0.0

    def __post_init__(self) -> None:
        parse(limits.Transitions, self.aircraft * self.lesson_steps * self.lessons_kept, "the steps kept")
        if self.batch > self.aircraft:
            raise ValueError("batch must not be more than aircraft")
