"""A Stable-Baselines3 algorithm, as YAML describes it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from annotated_types import Ge

from hoverpilot.common import limits, user_code
from hoverpilot.common.validation import Count, Fraction, NonNegative, Positive, parse

Precision = Literal["highest", "medium"]
_RANGES: dict[str, Any] = {
    **dict.fromkeys(("gamma", "gae_lambda", "tau"), Fraction),
    **dict.fromkeys(("buffer_size", "n_steps"), limits.Transitions),
    "batch_size": limits.BatchSize,
    "n_epochs": Count,
    "learning_rate": Positive,
}


@dataclass(frozen=True)
class Preset:
    steps: Count
    params: dict[str, Any]


@dataclass(frozen=True)
class Budget:
    envs: limits.Aircraft
    steps: Count
    params: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class HeadStart(Budget):
    reward_scale: Positive
    matmul_precision: Precision


@dataclass(frozen=True)
class Algorithm:
    name: str
    learner: str  # the class's import path
    envs: limits.Aircraft
    steps: Count
    action_repeat: limits.Repeats
    threads: limits.Repeats
    reward_scale: Positive
    final_learning_rate_ratio: Fraction
    action_noise: NonNegative
    params: dict[str, Any]  # the class's keyword arguments
    # A plan has none left, as `settled` has used them.
    fitted: Budget | None
    one_aircraft: Preset | None
    routines: Budget | None = None
    matmul_precision: Precision = "highest"
    head_start: HeadStart | None = None

    def __post_init__(self) -> None:
        user_code.require_importable(self.learner)
        _check(self.params, self.envs, "params")
        if self.one_aircraft:
            _check(self.one_aircraft.params, 1, "one_aircraft.params")

    @property
    def gamma(self) -> float:
        """The discount for one of the task's steps. The learner's is for a decision."""
        return round(float(self.params.get("gamma", 0.99)) ** (1 / self.action_repeat), 4)

    def settled(
        self,
        *,
        over_link: bool,
        on_a_fit: bool,
        was_set: Callable[[str], bool],
        on_a_routine: bool = False,
        from_a_teacher: bool = False,
    ) -> "Algorithm":
        """What will run. A preset replaces defaults, and never a key that the user has set."""
        presets: list[Preset | Budget | None] = [self.one_aircraft]
        if not over_link:  # the later one wins
            presets = [
                (self.routines or self.fitted) if on_a_routine else None,
                self.fitted if on_a_fit else None,
            ]
        own: dict[str, Any] = {}
        if from_a_teacher and (start := self.head_start):
            presets = [start, self.one_aircraft if over_link else None]
            own = {
                key: getattr(start, key)
                for key in ("reward_scale", "matmul_precision")
                if not was_set(f"algo.{key}")
            }
        envs, steps, params = 1 if over_link else self.envs, self.steps, self.params
        for preset in filter(None, presets):
            params = params | {
                key: one for key, one in preset.params.items() if not was_set(f"algo.params.{key}")
            }
            steps = steps if was_set("algo.steps") else preset.steps
            if isinstance(preset, Budget) and not (over_link or was_set("algo.envs")):
                envs = preset.envs
        if over_link and "buffer_size" in params:  # an update in the air would drop the aircraft
            params = params | {"train_freq": [1, "episode"]}
        used: dict[str, Any] = dict.fromkeys(("fitted", "one_aircraft", "routines", "head_start"))
        return replace(self, envs=envs, steps=steps, params=params, **own, **used)


def _check(params: dict[str, Any], envs: int, prefix: str) -> None:
    for key, allowed in _RANGES.items():
        if key in params:
            parse(allowed, params[key], f"{prefix}.{key}")
    parse(limits.Transitions, envs * int(params.get("n_steps", 1)), f"envs × {prefix}.n_steps")
    network = parse(dict[str, Any], params.get("policy_kwargs") or {}, f"{prefix}.policy_kwargs")
    parse(limits.Repeats, network.get("n_critics", 1), f"{prefix}.policy_kwargs.n_critics")
    shape, key = network.get("net_arch") or [], f"{prefix}.policy_kwargs.net_arch"
    for layers in shape.values() if isinstance(shape, dict) else [shape]:
        widths = parse(list[Count], layers, key)
        if len(widths) > limits.LAYERS or max(widths, default=0) > limits.LAYER_WIDTH:
            raise ValueError(f"{key} is over the limit of {limits.LAYERS} layers of {limits.LAYER_WIDTH}")


@dataclass(frozen=True)
class Schedule:
    """How often training logs, takes an exam and saves."""

    curve_points: Count
    exams: Annotated[int, Ge(0)]
    exam_episodes: limits.Episodes
    checkpoint_every_s: NonNegative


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

    def __post_init__(self) -> None:
        parse(limits.Transitions, self.aircraft * self.lesson_steps * self.lessons_kept, "the steps kept")
        if self.batch > self.aircraft:
            raise ValueError("batch must not be more than aircraft")
