"""What an env is made from. conf/env/ explains each setting."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Literal

from annotated_types import Ge, Le

from hoverpilot.common.marks import MAY_CHANGE, NOT_EXAM, NOT_TRAINING
from hoverpilot.common.ramp import ramped
from hoverpilot.common.validation import IF_SET, Fraction, NonNegative, Positive, Stick
from hoverpilot.flight import CONTROLS, Control
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.conditions import Conditions
from hoverpilot.task import Boundary, ObservationConfig, RewardConfig
from hoverpilot.task.controls import Controls
from hoverpilot.task.routine import Routine
from hoverpilot.task.termination import FAILURES, Ending

Rate = Annotated[float, Ge(10), Le(125)]
SPAWN_HEIGHT_M = 2.0
TRUNCATIONS = (
    "time_limit",
    "time_gap",
    "simulator_restart",
    "link_lost",
    "controller_lost",
    "paused",
    "stopped",
)


@dataclass(frozen=True)
class Readiness:
    restart: Literal["reposition", "continue", "free"]
    hold: tuple[Stick, Stick, Fraction, Stick]
    min_altitude_m: NonNegative
    max_tilt_deg: Positive
    max_speed_m_s: Positive
    max_rate_deg_s: Positive
    wreck_altitude_m: Positive
    jump_m: Positive
    jump_deg: Positive
    fresh_s: Positive
    reset_wait_s: Positive
    max_gap_s: Positive
    pause_s: Positive
    late_s: Positive
    timeout_s: Annotated[Positive, NOT_TRAINING]
    spawn_throttle: Fraction = 0.85
    reposition_s: Positive = 12.0
    open_air_m: Annotated[Positive | None, IF_SET] = None

    def __post_init__(self) -> None:
        if self.restart == "free" and not self.open_air_m:
            raise ValueError("restart=free needs open_air_m, the height above which a flight begins")


@dataclass(frozen=True)
class EnvConfig:
    observation: Annotated[ObservationConfig, NOT_EXAM]
    boundary: Annotated[Boundary, NOT_EXAM]
    readiness: Annotated[Readiness, NOT_EXAM, MAY_CHANGE]
    conditions: Annotated[Conditions, NOT_EXAM]
    controls: tuple[Control, ...]
    target: Annotated[tuple[float, float, float] | None, NOT_EXAM]
    rate_hz: Rate
    episode_s: Annotated[Positive | None, NOT_EXAM]
    routine: Annotated[Routine, NOT_EXAM] = field(default_factory=Routine)
    terminations: Annotated[dict[str, Ending], IF_SET, NOT_EXAM] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in self.terminations:  # it becomes the key of a curve
            if not re.fullmatch(r"\w+", name) or name in (*FAILURES, *TRUNCATIONS):
                raise ValueError(
                    f"terminations.{name}: choose another name, of letters, digits and underscores"
                )
        if not self.controls or len(set(self.controls)) < len(self.controls):
            raise ValueError("controls must name at least one control, and each only once")
        if self.conditions.catch and len(self.controls) < len(CONTROLS):
            raise ValueError("conditions.catch needs all four controls")
        if self.target and self.readiness.open_air_m:
            raise ValueError("a flight in open air hovers where it comes to rest, so it cannot have a target")
        if not self.boundary.contains(*self.home):
            target = list(self.target) if self.target else f"(the spawn, {SPAWN_HEIGHT_M:g} m up)"
            raise ValueError(
                f"env.target {target} is outside env.boundary: a {self.boundary.shape} reaching "
                f"{self.boundary.limit_m:g} m from the spawn, between {self.boundary.min_altitude_m:g} "
                f"and {self.boundary.max_altitude_m:g} m up"
            )
        self.routine.require_within(self.boundary, self.home)

    @property
    def home(self) -> tuple[float, float, float]:
        return self.target or (0.0, 0.0, SPAWN_HEIGHT_M)


@dataclass(frozen=True)
class Task:
    """Over the Link, `aircraft` only gives the trim of inactive controls."""

    env: EnvConfig
    reward: RewardConfig
    aircraft: Aircraft

    @cached_property
    def controls(self) -> Controls:
        return Controls(self.env.controls, self.aircraft.parameters.trim)

    def at(self, progress: float) -> "Task":
        """With its ramps at this share of training."""
        env = replace(self.env, conditions=self.env.conditions.at(progress))
        return replace(self, env=env, reward=self.reward.at(progress))

    def in_open_air(self) -> "Task":
        boundary = self.env.boundary.opened()
        env, reward = replace(self.env, boundary=boundary), replace(self.reward, boundary=boundary)
        return replace(self, env=env, reward=reward)

    def ramps_at(self, progress: float) -> dict[str, float]:
        """Each ramped weight, and under `conditions` the share of the wind and upsets."""
        ramps = {name: (term.ramp, term.weight) for name, term in self.reward.terms.items()}
        ramps["conditions"] = self.env.conditions.ramp, 1.0
        return {name: ramped(ramp, usual, progress) for name, (ramp, usual) in ramps.items() if ramp}
