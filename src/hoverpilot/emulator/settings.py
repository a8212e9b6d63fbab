"""The emulator's settings. conf/simulator/ explains each."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import Ge, Le

from hoverpilot.common.validation import Fraction, NonNegative, Positive, Stick
from hoverpilot.flight import CONTROLS, Control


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


@dataclass(frozen=True)
class EmulatorConfig:
    physics: Literal["twin", "jsbsim"]
    airframe: str | None
    clock: Literal["lockstep", "realtime"]
    quirks: Quirks
    transmitter: tuple[Hold, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        if self.physics == "jsbsim" and self.quirks.never_resets:
            raise ValueError("quirks.enabled_controls can leave controls out only with physics=twin")
