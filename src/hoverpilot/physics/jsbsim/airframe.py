"""An airframe for JSBSim, by its geometry and parts. Nothing here is one of the twin's parameters."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from hoverpilot.common.validation import IF_SET, Fraction, NonNegative, Positive
from hoverpilot.flight import Control

AIRFRAMES = Path(__file__).with_name("airframes")


@dataclass(frozen=True)
class Surface:
    """A flat plate with a hinged flap."""

    area_m2: Positive
    washed_m2: Positive  # of it, in the slipstream
    arm_m: float  # behind the centre of gravity
    flap_share: Fraction  # of the chord
    throw_deg: Positive
    misrigged_deg: float


@dataclass(frozen=True)
class Airframe:
    name: str
    mass_kg: Positive
    inertia_kg_m2: tuple[Positive, Positive, Positive]
    span_m: Positive
    fuselage_side_m2: Positive
    wing: Surface
    tailplane: Surface
    fin: Surface
    propeller_diameter_m: Positive
    propeller_inertia_kg_m2: Positive
    side_thrust_deg: float
    down_thrust_deg: float
    battery_v: Positive
    motor_kv: Positive
    motor_ohm: Positive
    servo_deg_s: Positive
    servo_lag_s: Positive
    radio_delay_s: NonNegative
    expo: Fraction
    reversed: tuple[Control, ...]
    # Of its centre above the thrust line, so that the rudder rolls it.
    fin_height_m: Annotated[float, IF_SET] = 0.0
