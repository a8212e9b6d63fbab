"""How twin episodes vary: the start, the aircraft and the air."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from hoverpilot.common.ramp import Ramp, ramped
from hoverpilot.common.validation import IF_SET, Fraction, NonNegative, Positive
from hoverpilot.physics.aircraft import MAX_DELAY_S, NAMES, OPTIONAL, Aircraft, as_records

Spread = Annotated[float, Ge(0), Le(0.9)]
Delay = Annotated[float, Ge(0), Le(MAX_DELAY_S)]
GUST_TIME_S = 1.5  # how long a gust takes to fade
_TRIMS = ("hover_throttle", "aileron_trim", "elevator_trim", "rudder_trim")
# By the end of their names. However unsure the fit, a lag stays positive and a control keeps its direction.
_NEVER_ZERO = ("_lag_s", "_authority", "servo_rate", "thrust_exponent")
_NEVER_NEGATIVE = ("delay_s", "_damping", "_drag", "_stall", "airspeed_gain", "stability_gain")


@dataclass(frozen=True)
class Disturbance:
    """Wind and a slow radio. A pair is the range from which each episode draws."""

    wind_m_s: tuple[NonNegative, NonNegative] = (0.0, 0.0)
    gust_ratio: Fraction = 0.0  # the gusts' standard deviation on each axis, over the wind speed
    extra_delay_s: tuple[Delay, Delay] = (0.0, 0.0)
    jitter_s: Delay = 0.0

    def __post_init__(self) -> None:
        if self.wind_m_s[0] > self.wind_m_s[1] or self.extra_delay_s[0] > self.extra_delay_s[1]:
            raise ValueError("a range is [lowest, highest]")


@dataclass(frozen=True)
class Conditions:
    """The most that each thing is off by."""

    offset_m: NonNegative
    tilt_deg: NonNegative
    speed_m_s: NonNegative
    spin_deg_s: NonNegative
    mildest: Fraction  # each episode scales the four above, and the wind, by a draw from this to 1
    released: Fraction  # the share that instead begin as the aircraft topples with neutral surfaces
    released_s: Positive  # how long those last, so that the recovery is not lost among steady steps
    spread: Spread  # of each parameter, as a share of it
    trim_spread: Spread  # the same for hover throttle and the trims
    fitted_floor: Fraction  # a fitted parameter varies by this share of those,
    sigmas: NonNegative  # or by this many of its uncertainties, if that is more
    stick_bias: Fraction  # added to the elevator's and the rudder's trim
    force_bias_m_s2: NonNegative
    disturbance: Disturbance
    cold: Fraction = 0.0  # the share that instead begin at the spawn with the propeller stopped
    cold_room_m: Positive = 0.64  # between those and the ground
    # The share in wind, whatever else is mild, of all but the released. None scales the wind by `mildest`.
    windy: Fraction | None = None
    catch: Annotated[Fraction, IF_SET] = 0.0  # the share that instead begin high up, in any attitude
    ramp: Annotated[Ramp | None, IF_SET] = None  # of the share of the wind and the upsets, in training

    def __post_init__(self) -> None:
        if self.ramp and self.ramp["from"] < 0:
            raise ValueError("ramp.from is a share of the wind and the upsets, so it must be 0 or more")

    def at(self, progress: float) -> "Conditions":
        share = ramped(self.ramp, 1.0, progress) if self.ramp else 1.0
        low, high = self.disturbance.wind_m_s
        return replace(
            self,
            offset_m=share * self.offset_m,
            tilt_deg=share * self.tilt_deg,
            speed_m_s=share * self.speed_m_s,
            spin_deg_s=share * self.spin_deg_s,
            disturbance=replace(self.disturbance, wind_m_s=(share * low, share * high)),
        )


def draw_aircraft(
    aircraft: Aircraft, conditions: Conditions, count: int, rng: np.random.Generator
) -> np.ndarray:
    drawn = as_records(aircraft.parameters, count)
    if aircraft.family:
        for name, values in aircraft.family.draw(count, rng).items():
            drawn[name] = values
    else:
        _vary(drawn, aircraft, conditions, rng)
    drawn["delay_s"] += rng.uniform(*conditions.disturbance.extra_delay_s, count)
    return drawn


def _vary(drawn: np.ndarray, aircraft: Aircraft, conditions: Conditions, rng: np.random.Generator) -> None:
    count = len(drawn)
    for name in NAMES:
        size = abs(getattr(aircraft.parameters, name))
        # A parameter that is left out draws nothing, so adding one to the twin changes no exam's aircraft.
        if name == "throttle_sign" or (name in OPTIONAL and not size and not aircraft.uncertainty.get(name)):
            continue
        width = size * (conditions.trim_spread if name in _TRIMS else conditions.spread)
        if name in aircraft.uncertainty:
            width = max(conditions.fitted_floor * width, conditions.sigmas * aircraft.uncertainty[name])
        width = min(width, 0.9 * size) if name.endswith(_NEVER_ZERO) else width
        drawn[name] += width * rng.uniform(-1, 1, count)
        if name.endswith(_NEVER_NEGATIVE) and getattr(aircraft.parameters, name) >= 0:
            drawn[name] = drawn[name].clip(min=0)
    for name in ("elevator_trim", "rudder_trim"):
        drawn[name] += conditions.stick_bias * rng.uniform(-1, 1, count)
    for name in ("side_bias", "belly_bias"):
        drawn[name] += conditions.force_bias_m_s2 * rng.uniform(-1, 1, count)
    drawn["hover_throttle"] = drawn["hover_throttle"].clip(0.02, 0.98)
    drawn["expo"] = drawn["expo"].clip(0, 1)
