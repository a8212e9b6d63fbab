"""A family of aircraft, drawn as models are built: a size, and the accelerations that follow from it."""

from dataclasses import dataclass, fields
from typing import Annotated, TypeVar

import numpy as np
from numpy.typing import NDArray

from hoverpilot.common.validation import IF_SET, Fraction, NonNegative, OpenFraction, Positive
from hoverpilot.flight import GRAVITY, Batch
from hoverpilot.physics.expo import stick_for

T = TypeVar("T")
Range = tuple[T, T]
AIR_KG_M3 = 1.2
WASH = 1.6  # the slipstream at the tail, over the propeller's induced velocity
LIFT = 1.28 * GRAVITY  # m/s² for a radian, on a plate as large as the propeller's disc, in that slipstream
NOSE_OVER_TAIL = 0.43  # their distances from the centre of gravity
SIDE_OVER_WING = 0.4  # the fuselage's area in the slipstream, over the wing's
MOST_TRIM = 0.35
ROLL_GYRATION = 0.15  # its radius, in spans


def _require_ordered(ranges: "Family | Wings | Traits") -> None:
    for name, value in ((field.name, getattr(ranges, field.name)) for field in fields(ranges)):
        if isinstance(value, tuple) and value[0] > value[1]:
            raise ValueError(f"{name}: a range is [lowest, highest]")


@dataclass(frozen=True)
class Wings:
    """What the air does outside the slipstream. conf/aircraft/any.yaml explains each range."""

    aspect_ratio: Range[Positive]
    lift_slope: Range[Positive]
    stall_deg: Range[Positive]
    drag: Range[NonNegative]
    thrust_fade: Range[NonNegative]
    roll_helix: Range[Positive]
    tail_outside: Range[NonNegative]
    fin_roll: Range[float]
    aileron_yaw: Range[float]

    def __post_init__(self) -> None:
        _require_ordered(self)

    def draw(
        self, sample: "_Sampler", mass: Batch, span: Batch, wash: Batch, roll_authority: Batch
    ) -> dict[str, Batch]:
        """`wash` is the slipstream's speed in a hover."""
        air_per_m = AIR_KG_M3 / 2 * span**2 / sample.uniform(self.aspect_ratio) / mass
        slope, outside = sample.uniform(self.lift_slope), sample.uniform(self.tail_outside)
        wing_damping = air_per_m * slope / (12 * ROLL_GYRATION**2) * sample.uniform((0.6, 1.0))
        roll_per_m = 2 * sample.log_uniform(self.roll_helix) / span  # rad/s for each m/s, at full aileron
        coupled = sample.uniform((0, 1)) ** 2  # most models have little
        return {
            "wing_lift": air_per_m * slope,
            "stall_rad": np.radians(sample.uniform(self.stall_deg)),
            "square_drag": air_per_m * sample.uniform(self.drag)
            + GRAVITY * sample.uniform(self.thrust_fade) / wash**2,
            "wing_damping": wing_damping,
            "aileron_airspeed_gain": wing_damping * roll_per_m / roll_authority,
            "tail_airspeed_gain": (0.5 + outside) / wash**2,
            "tail_stability_gain": outside * sample.uniform((0.6, 1.1)) / wash,
            "fin_roll": coupled * sample.uniform(self.fin_roll),
            "aileron_yaw": coupled * sample.uniform(self.aileron_yaw),
        }


@dataclass(frozen=True)
class Traits:
    """What a share of the aircraft have, in place of the usual. conf/aircraft/any.yaml explains each."""

    instant: Fraction
    instant_servo_rate: Range[Positive]
    stalling: Fraction
    stall: Range[NonNegative]
    weak_rudder: Fraction
    weak_elevator_share: Range[Positive]
    weak_rudder_share: Range[Positive]
    gyroscopic: Range[NonNegative]
    draggy: Fraction
    axial_drag: Range[Positive]
    uneven: Fraction
    inertia_coupling: Range[NonNegative]
    inertia_asymmetry: Range[float]

    def __post_init__(self) -> None:
        _require_ordered(self)

    def give(self, sample: "_Sampler", drawn: dict[str, Batch], hand: Batch) -> None:
        """Changes some of the `drawn` aircraft, whose trims are still deflections."""

        def change(rows: NDArray[np.bool_], **values: Batch | float) -> None:
            drawn.update({name: np.where(rows, one, drawn.get(name, 0.0)) for name, one in values.items()})

        instant = sample.chance(self.instant)
        change(
            instant, delay_s=0.0, servo_lag_s=0.002, servo_rate=sample.log_uniform(self.instant_servo_rate)
        )
        change(instant & sample.chance(0.7), expo=0.0)
        change(sample.chance(self.draggy), axial_drag=sample.uniform(self.axial_drag))
        change(
            sample.chance(self.uneven),
            inertia_coupling=sample.uniform(self.inertia_coupling),
            inertia_asymmetry=sample.uniform(self.inertia_asymmetry),
        )
        weak, stalling = sample.chance(self.weak_rudder), sample.chance(self.stalling)
        change(weak, gyroscopic=hand * sample.uniform(self.gyroscopic))
        shares = {"pitch": self.weak_elevator_share, "yaw": self.weak_rudder_share}
        for axis, control in (("pitch", "elevator"), ("yaw", "rudder")):
            share = np.where(weak, sample.log_uniform(shares[axis]), 1.0)
            for name in ("authority", "damping"):
                drawn[f"{axis}_{name}"] *= share
            drawn[f"{axis}_weathervane"] *= share**2
            # A tail stalls because its throw is large, so it is the stronger near the centre.
            stall = drawn[f"{control}_stall"] = stalling * sample.uniform(self.stall)
            drawn[f"{axis}_authority"] *= 1 + stall / 2
            drawn[f"{control}_trim"] /= 1 + stall / 2


@dataclass(frozen=True)
class Family:
    """conf/aircraft/any.yaml explains each range."""

    mass_kg: Range[Positive]
    span_at_1_kg_m: Range[Positive]
    propeller: Range[Positive]
    thrust_to_weight: Range[Positive]
    thrust_exponent: Range[Positive]
    motor_lag_s: Range[Positive]
    torque: Range[Positive]
    aileron_load: Range[OpenFraction]
    spool_torque: Range[NonNegative]
    roll_damping: Range[Positive]
    spin_drag: Range[NonNegative]
    side_thrust_deg: Range[float]
    down_thrust_deg: Range[float]
    tail_area: Range[Positive]
    tail_throw_rad: Range[Positive]
    tail_lever: Range[Positive]
    rudder_over_elevator: Range[Positive]
    least_wind_m_s: NonNegative
    scale_like: Fraction
    misrigged: Fraction
    sheltered: Fraction
    crossflow: Range[Positive]
    servo_lag_s: Range[Positive]
    servo_rate: Range[Positive]
    delay_s: Range[NonNegative]
    expo: Range[Fraction]
    reversed: Fraction
    reversed_throttle: Fraction
    left_handed: Fraction
    body_area: Range[Positive] = (0.7, 1.5)
    wings: Annotated[Wings | None, IF_SET] = None
    traits: Annotated[Traits | None, IF_SET] = None

    def __post_init__(self) -> None:
        _require_ordered(self)
        if self.thrust_to_weight[0] <= 1:
            raise ValueError("thrust_to_weight must be over 1, or it cannot hover")

    def draw(self, count: int, rng: np.random.Generator) -> dict[str, Batch]:
        """Each of the twin's parameters."""
        sample = _Sampler(count, rng)
        mass = sample.log_uniform(self.mass_kg)
        span = sample.uniform(self.span_at_1_kg_m) * mass**0.31
        diameter = span * sample.uniform(self.propeller)
        wash = WASH * np.sqrt(mass * GRAVITY / (AIR_KG_M3 * np.pi * diameter**2 / 2))
        exponent = sample.uniform(self.thrust_exponent)
        hand = sample.signs(self.left_handed)
        # Of each surface's range, from its weak end.
        reach = np.where(sample.chance(self.scale_like), 1 / 3, 1.0)
        drawn = {
            "hover_throttle": sample.log_uniform(self.thrust_to_weight) ** (-1 / exponent),
            "thrust_exponent": exponent,
            "motor_lag_s": sample.log_uniform(self.motor_lag_s),
            **{
                name: sample.uniform(getattr(self, name))
                for name in ("servo_lag_s", "servo_rate", "delay_s", "expo")
            },
            **self._roll(sample, diameter / (ROLL_GYRATION * span) ** 2, hand, reach),
            **self._tail(sample, span, wash, hand, reach),
        }
        if self.wings:
            drawn |= self.wings.draw(sample, mass, span, wash, drawn["roll_authority"])
        if self.traits:
            self.traits.give(sample, drawn, hand)
        for control, axis in (("aileron", "roll"), ("elevator", "pitch"), ("rudder", "yaw")):
            sign = sample.signs(self.reversed)
            drawn[f"{axis}_authority"] *= sign
            drawn[f"{control}_trim"] = sign * stick_for(drawn[f"{control}_trim"], drawn["expo"])
        sign = drawn["throttle_sign"] = sample.signs(self.reversed_throttle)
        return drawn | {"hover_throttle": 0.5 + sign * (drawn["hover_throttle"] - 0.5)}

    def _roll(
        self, sample: "_Sampler", diameter_over_gyration: Batch, hand: Batch, reach: Batch
    ) -> dict[str, Batch]:
        """Ailerons are sized against the propeller's torque."""
        torque = GRAVITY * sample.uniform(self.torque) * diameter_over_gyration
        load, spool = sample.uniform(self.aileron_load[::-1], reach), hand * sample.uniform(self.spool_torque)
        flat = np.minimum(sample.uniform((0, 2.5)), 1)  # most are nearly flat plates, with all their coupling
        return {
            "roll_authority": torque / load,
            "aileron_trim": hand * load,
            "spool_torque": spool,
            "gyroscopic": spool * sample.uniform((0.3, 0.6)),
            "roll_damping": sample.log_uniform(self.roll_damping),
            "spin_drag": sample.uniform(self.spin_drag),
            "inertia_coupling": sample.uniform((0.45, 0.8)),
            "inertia_asymmetry": flat * sample.uniform((0.2, 0.38)),
            "roll_coupling": flat * sample.uniform((0.75, 0.98)),
        }

    def _tail(
        self, sample: "_Sampler", span: Batch, wash: Batch, hand: Batch, reach: Batch
    ) -> dict[str, Batch]:
        """One plate gives the authority, the weathervaning and the damping, so the three go together."""
        area, throw = sample.uniform(self.tail_area, reach), sample.log_uniform(self.tail_throw_rad, reach)
        lever, arm = span * sample.uniform(self.tail_lever), span * sample.uniform((0.45, 0.7))
        felt = np.where(sample.chance(self.sheltered), sample.log_uniform(self.crossflow), 1.0)
        throw = np.maximum(throw, self.least_wind_m_s * felt / wash)
        thrust_line = {
            "pitch": GRAVITY * np.radians(sample.uniform(self.down_thrust_deg)),
            "yaw": GRAVITY * np.radians(sample.uniform(self.side_thrust_deg)) * hand,
        }
        drawn: dict[str, Batch] = {}
        for axis, control, force in (("pitch", "elevator", "belly"), ("yaw", "rudder", "side")):
            share = sample.uniform(self.rudder_over_elevator) if axis == "yaw" else 1.0
            surface_throw = throw * sample.uniform((0.9, 1.15))
            push, drag = LIFT * area * share * surface_throw, LIFT * area * share / wash
            trim = NOSE_OVER_TAIL * thrust_line[axis] / push * (1 if axis == "pitch" else -1)
            body = LIFT * sample.uniform(self.body_area) / wash * (1 if axis == "pitch" else SIDE_OVER_WING)
            drawn |= {
                f"{axis}_authority": push / lever,
                f"{axis}_weathervane": drag / lever * felt * sample.uniform((0.8, 1.15)),
                f"{axis}_damping": drag / lever * arm * sample.uniform((0.7, 1.2)),
                f"{control}_trim": (trim + self.misrigged * sample.uniform((-1, 1))).clip(
                    -MOST_TRIM, MOST_TRIM
                ),
                f"{force}_bias": (1 + NOSE_OVER_TAIL) * thrust_line[axis],
                f"{force}_drag": (drag + body) * np.sqrt(felt) * sample.uniform((0.7, 1.15)),
            }
        return drawn | {
            "tail_lever_m": lever,
            "damping_lever_m": lever * np.minimum(sample.uniform((0, 2.5)), 1),
            "axial_drag": sample.log_uniform((0.1, 0.7)),
            "airspeed_gain": sample.uniform((0.1, 0.9)) / wash,
            "climb_gain": sample.uniform((0.05, 0.5)) / wash,
        }


class _Sampler:
    def __init__(self, count: int, rng: np.random.Generator) -> None:
        self._count, self._rng = count, rng

    def uniform(self, between: tuple[float, float], reach: Batch | float = 1.0) -> Batch:
        return between[0] + (between[1] - between[0]) * reach * self._rng.random(self._count)

    def log_uniform(self, between: tuple[float, float], reach: Batch | float = 1.0) -> Batch:
        return between[0] * (between[1] / between[0]) ** self.uniform((0, 1), reach)

    def chance(self, share: float) -> NDArray[np.bool_]:
        return self._rng.random(self._count) < share

    def signs(self, negative: float) -> Batch:
        return np.where(self.chance(negative), -1.0, 1.0)
