"""An aircraft, as the twin knows it: accelerations per stick, which telemetry can tell apart."""

from dataclasses import MISSING, dataclass, field, fields
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le

from hoverpilot.common.validation import IF_SET, Fraction, NonNegative, OpenFraction, Positive, Stick
from hoverpilot.errors import require_version
from hoverpilot.physics.family import Family

FORMAT_VERSION = 1
MAX_DELAY_S = 0.25
IfSet = Annotated[float, IF_SET]
Stall = Annotated[NonNegative, IF_SET]


@dataclass(frozen=True)
class Parameters:
    """Thrust is 1 in a hover, and slipstream makes every authority grow in step with it."""

    hover_throttle: OpenFraction  # the stick position that holds height
    throttle_sign: Literal[1, -1]  # −1 for a reversed throttle
    thrust_exponent: Positive  # thrust grows as the throttle to this power
    motor_lag_s: Positive  # the motor's time constant
    servo_lag_s: Positive  # the servos' time constant
    servo_rate: Positive  # full throws from centre a second
    delay_s: Annotated[float, Ge(0), Le(MAX_DELAY_S)]  # the radio's delay
    expo: Fraction  # how much the radio softens a stick near its centre
    roll_authority: float  # rad/s² at full stick; negative for a reversed control
    pitch_authority: float  # as roll_authority, in pitch
    yaw_authority: float  # as roll_authority, in yaw
    aileron_trim: Stick  # the stick that cancels the propeller's torque
    elevator_trim: Stick  # the stick that holds the pitch still
    rudder_trim: Stick  # the stick that holds the yaw still
    spool_torque: float  # rad/s of left roll for a change of motor speed the size of the hover's
    roll_damping: float  # 1/s
    pitch_damping: float  # 1/s
    yaw_damping: float  # 1/s
    gyroscopic: float  # 1/s; the propeller turns yaw rate into pitch, and pitch rate into yaw
    inertia_coupling: float  # as gyroscopic, from spinning, per rad/s
    pitch_weathervane: float  # rad/s² per m/s of crossflow
    yaw_weathervane: float  # as pitch_weathervane, in yaw
    axial_drag: float  # 1/s
    side_drag: float  # 1/s
    belly_drag: float  # 1/s
    airspeed_gain: float  # s/m; how much airspeed adds to the slipstream, which is 1 in a hover
    tail_lever_m: float  # the tail's side force, in m/s² per rad/s² that it causes
    side_bias: float  # m/s², as from a thrust line that is off
    belly_bias: float  # as side_bias, towards the belly
    # These matter in an upset, and hardly in a hover.
    inertia_asymmetry: float = 0.0  # added to inertia_coupling in pitch, and taken from it in yaw
    roll_coupling: float = 0.0  # rad/s² of left roll, per rad/s of pitch and of yaw together
    spin_drag: float = 0.0  # rad/s² per (rad/s)², from the wing outside the slipstream
    climb_gain: float = 0.0  # s/m; how much a climb adds to the authorities
    damping_lever_m: float = 0.0  # as tail_lever_m, for the tail's damping
    fin_roll: IfSet = 0.0  # rad/s² of right roll for each rad/s² that the fin yaws it to the right
    aileron_yaw: IfSet = 0.0  # rad/s² of right yaw for each rad/s² that the ailerons roll it to the right
    # A deflection d has the effect d / (1 + stall × d²).
    elevator_stall: Stall = 0.0  # at 4, the elevator is strongest at half its deflection
    rudder_stall: Stall = 0.0  # as elevator_stall, for the rudder
    # These matter in forward flight, at a speed u along the nose. A hover cannot show them.
    aileron_airspeed_gain: IfSet = 0.0  # s²/m²; u² times this adds to the slipstream's 1
    tail_airspeed_gain: IfSet = 0.0  # as aileron_airspeed_gain, for the tail
    tail_stability_gain: IfSet = 0.0  # s/m; how much u adds to the tail's damping and weathervaning
    wing_damping: IfSet = 0.0  # 1/m; u times this adds to roll_damping
    wing_lift: IfSet = 0.0  # 1/m; m/s² of lift, over u² and the angle of attack
    stall_rad: IfSet = 0.0  # the angle of attack at which half of that lift is lost
    square_drag: IfSet = 0.0  # 1/m; m/s² over u², from drag and from the thrust that fades

    def __post_init__(self) -> None:
        if 0 in (self.roll_authority, self.pitch_authority, self.yaw_authority):
            raise ValueError("an authority of 0 leaves an axis with no control")
        if self.wing_lift and self.stall_rad <= 0:
            raise ValueError("wing_lift needs a stall_rad over 0")

    @property
    def trim(self) -> tuple[float, float, float, float]:
        return self.aileron_trim, self.elevator_trim, self.hover_throttle, self.rudder_trim


NAMES = tuple(f.name for f in fields(Parameters))
OPTIONAL = tuple(f.name for f in fields(Parameters) if f.default is not MISSING)
PARAMETERS = np.dtype([(name, float) for name in NAMES])


@dataclass(frozen=True)
class Aircraft:
    format_version: int
    name: str
    parameters: Parameters
    uncertainty: dict[str, NonNegative] = field(default_factory=dict)  # one standard deviation
    family: Annotated[Family | None, IF_SET] = None  # to draw from, in place of `parameters`

    def __post_init__(self) -> None:
        require_version(self.format_version, FORMAT_VERSION, "it")
        if unknown := sorted(set(self.uncertainty) - set(NAMES)):
            raise ValueError(f"uncertainty.{unknown[0]} is not a parameter")

    def member(self, seed: int) -> "Aircraft":
        """One aircraft of the family, for a job that must keep to one."""
        if self.family is None:
            return self
        one = self.family.draw(1, np.random.default_rng(seed))
        drawn: dict[str, Any] = {name: value.item() for name, value in one.items()}
        drawn["throttle_sign"] = int(drawn["throttle_sign"])
        return Aircraft(self.format_version, f"{self.name}-{seed}", Parameters(**drawn))


def as_records(parameters: Parameters, count: int = 1) -> np.ndarray:
    """The kernel's form: one record an aircraft."""
    return np.array([tuple(getattr(parameters, name) for name in NAMES)], dtype=PARAMETERS).repeat(count)
