"""The emulator's settings. conf/simulator/ explains each."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le

from hoverpilot.common.validation import IF_SET, Fraction, NonNegative, Positive, Stick
from hoverpilot.flight import CONTROLS, Control, frames
from hoverpilot.physics.single import Motion

Speed = Annotated[float, Ge(-30), Le(30)]
Spin = Annotated[float, Ge(-720), Le(720)]


@dataclass(frozen=True)
class Quirks:
    flags_stuck: bool
    reset_aircraft: Literal["honoured", "ignored"]
    reset_delay_s: NonNegative
    reset_drops_controller: bool
    flickering_lock: bool
    sliding_wreck: bool
    spawn_above_wreck: bool
    enabled_controls: tuple[Control, ...]
    eight_channels: bool
    three_digit_exponents: bool
    split_replies: bool
    repeated_times: Annotated[float, Ge(0), Le(0.9)]
    uneven_frames: bool
    latency_s: Annotated[float, Ge(0), Le(5)]
    speed_multiplier: Annotated[float, Ge(0.05), Le(20)]
    stale_injection: bool
    pause_every_s: Positive | None
    restart_every_s: Positive | None
    drop_every_s: Positive | None
    hang_every_s: Positive | None
    outage_s: NonNegative
    cold_motor: bool
    floor: Literal["low", "stands", "breaks"]
    floor_clearance_m: Annotated[float, Ge(0.1), Le(1.8)]
    second_aileron: int | None
    battery_s: Positive | None
    frame_rate_hz: Annotated[float, Ge(10), Le(125)]
    reset_gap_s: Annotated[float, Ge(0), Le(0.2)]

    def __post_init__(self) -> None:
        if self.second_aileron is not None and not 5 <= abs(self.second_aileron) <= 12:
            raise ValueError("second_aileron is a channel from 5 to 12, or minus that")

    @property
    def never_resets(self) -> bool:
        return set(self.enabled_controls) != set(CONTROLS)


@dataclass(frozen=True)
class Hold:
    """The transmitter's sticks, for a while."""

    seconds: Positive
    sticks: tuple[Stick, Stick, Fraction, Stick]
    switches_on: Annotated[tuple[Annotated[int, Ge(5), Le(12)], ...], IF_SET] = ()  # by channel


UNTOUCHED = Hold(1.0, (0.0, 0.0, 0.0, 0.0))


@dataclass(frozen=True)
class Start:
    """Where every flight begins, in place of the trainer's spawn. There is no cylinder."""

    height_m: Annotated[float, Ge(2), Le(1000)]
    velocity_m_s: tuple[Speed, Speed, Speed] = (0.0, 0.0, 0.0)  # north, east and down
    attitude_deg: tuple[float, float, float] = (0.0, 0.0, 0.0)  # roll, pitch and heading
    rates_deg_s: tuple[Spin, Spin, Spin] = (0.0, 0.0, 0.0)

    @property
    def motion(self) -> Motion:
        quaternion = frames.from_euler_angles(np.radians([self.attitude_deg[::-1]]))[0].tolist()
        rates = np.radians(self.rates_deg_s).tolist()
        return Motion((0.0, 0.0, -self.height_m), self.velocity_m_s, quaternion, rates)


@dataclass(frozen=True)
class EmulatorConfig:
    physics: str  # twin, jsbsim or module:function
    airframe: str | None
    clock: Literal["lockstep", "realtime"]
    quirks: Quirks
    transmitter: tuple[Hold, ...] = field(default=(), kw_only=True)
    start: Annotated[Start | None, IF_SET] = field(default=None, kw_only=True)
    speed: Annotated[Annotated[float, Ge(0.1), Le(10)] | None, IF_SET] = field(default=None, kw_only=True)

    @property
    def physics_speed(self) -> float:
        return (self.speed or 1.0) * self.quirks.speed_multiplier

    @property
    def has_custom_physics(self) -> bool:
        return self.physics not in ("twin", "jsbsim")

    def __post_init__(self) -> None:
        if self.has_custom_physics and not re.fullmatch(r"[\w.]{2,}:\w+", self.physics):
            raise ValueError(f"physics is twin, jsbsim or a module:function of yours, not {self.physics!r}")
        if self.has_custom_physics and self.airframe:
            raise ValueError(f"airframe would have no effect, as physics={self.physics} brings its aircraft")
        if self.start and self.quirks.never_resets:
            raise ValueError("start needs all four of quirks.enabled_controls")
        if self.physics != "twin" and self.quirks.never_resets:
            raise ValueError("quirks.enabled_controls can leave controls out only with physics=twin")
