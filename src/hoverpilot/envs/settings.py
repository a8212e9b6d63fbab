"""What an env is made from. conf/env/ explains each setting."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal

from annotated_types import Ge, Le

from hoverpilot.common.validation import Fraction, NonNegative, Positive, Stick
from hoverpilot.flight import Control
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.conditions import Conditions
from hoverpilot.task import Boundary, ObservationConfig, RewardConfig
from hoverpilot.task.controls import Controls
from hoverpilot.task.routine import Routine

Rate = Annotated[float, Ge(10), Le(125)]
SPAWN_HEIGHT_M = 2.0


@dataclass(frozen=True)
class Readiness:
    restart: Literal["reposition", "continue"]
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
    timeout_s: Positive
    spawn_throttle: Fraction = 0.85
    reposition_s: Positive = 12.0


@dataclass(frozen=True)
class EnvConfig:
    observation: ObservationConfig
    boundary: Boundary
    readiness: Readiness
    conditions: Conditions
    controls: tuple[Control, ...]
    target: tuple[float, float, float] | None
    rate_hz: Rate
    episode_s: Positive | None
    routine: Routine = field(default_factory=Routine)

    def __post_init__(self) -> None:
        if not self.controls or len(set(self.controls)) < len(self.controls):
            raise ValueError("controls must name at least one control, and each only once")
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
