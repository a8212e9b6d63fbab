"""The baseline: position, attitude and rate loops in cascade, with gains in physical units."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hoverpilot.common.validation import NonNegative, Positive
from hoverpilot.flight import GRAVITY, Batch, FlightState
from hoverpilot.flight.frames import norm
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW, SURFACES, THROTTLE
from hoverpilot.physics.aircraft import Parameters
from hoverpilot.physics.expo import deflection_for
from hoverpilot.pilots import Rows
from hoverpilot.task import Step, leash
from hoverpilot.task.trajectory import LEAD_S

# All that it is told of the aircraft.
PARAMETERS_USED = (
    *("hover_throttle", "throttle_sign", "thrust_exponent", "expo"),
    *("aileron_trim", "elevator_trim", "rudder_trim", "roll_authority", "pitch_authority", "yaw_authority"),
    *("roll_damping", "pitch_damping", "yaw_damping", "pitch_weathervane", "yaw_weathervane"),
    *("axial_drag", "side_drag", "belly_drag"),
    *("aileron_airspeed_gain", "tail_airspeed_gain", "tail_stability_gain", "wing_damping"),
)
BRAKING, MOST_BRAKING = 0.1, 0.3  # in a catch, radians of lean against each m/s of drift
UPRIGHT_DEG = 15.0


@dataclass(frozen=True)
class Gains:
    position: tuple[NonNegative, NonNegative, NonNegative]  # P, I, D
    height: tuple[NonNegative, NonNegative, NonNegative]
    attitude: Positive
    rate: tuple[Positive, NonNegative]  # P, I
    max_lean_m_s2: Positive


class PidPilot:
    """`aircraft` turns wanted accelerations into sticks, so the same gains fly any aircraft."""

    def __init__(self, aircraft: Parameters, gains: Gains) -> None:
        self.aircraft, self._gains = aircraft, gains
        by_axis = np.array([gains.position, gains.position, gains.height])
        self._proportional, self._integral, self._derivative = by_axis.T
        self.reset()

    def reset(self, rows: Rows = None) -> None:
        self._error_sum: Batch = np.zeros(3) if rows is None else self._error_sum * ~rows[:, None]
        self._rate_error_sum: Batch = np.zeros(3) if rows is None else self._rate_error_sum * ~rows[:, None]

    def act(self, step: Step) -> Batch:
        a, gains, state = self.aircraft, self._gains, step.state
        self._error_sum = self._error_sum + step.position_error.clip(-0.5, 0.5) * step.dt
        push = step.target_acceleration - (
            self._proportional * step.position_error
            + self._integral * self._error_sum
            + self._derivative * step.velocity_error
        )
        # The target's own speed through the air costs drag, and turns the nose.
        air = state.to_body(step.target_velocity + LEAD_S * step.target_acceleration)
        push += np.einsum("nij,nj->ni", state.rotation, air * (a.axial_drag, a.side_drag, a.belly_drag))
        push[:, :2] *= (gains.max_lean_m_s2 / np.maximum(norm(push[:, :2]), gains.max_lean_m_s2))[:, None]
        # Never ask for so little thrust that the tail loses its slipstream.
        push[:, 2] = np.minimum(push[:, 2], 0.4 * GRAVITY) - GRAVITY
        thrust = -push[:, 2] / GRAVITY / np.maximum(state.nose_up, 0.7)
        wanted = self._turn_towards(state.to_body(push) / norm(push)[:, None])
        wanted[:, 0] = step.target_spin

        closed = 0.0 if a.throttle_sign > 0 else 1.0
        fast = leash.needs_catching(state)[:, None]
        if fast.any():
            catching_rates, needs_power = self._catch(state)
            wanted = np.where(fast, catching_rates, wanted)
            air = np.where(fast, state.to_body(state.velocity), air)
            thrust[fast[:, 0] & needs_power] = abs(a.hover_throttle - closed) ** -a.thrust_exponent
        ahead = np.maximum(air[:, :1], 0) * fast
        rate_error = wanted - state.rates
        authority = np.array([a.roll_authority, -a.pitch_authority, a.yaw_authority])
        windup = 0.5 * np.abs(authority)
        summed = self._rate_error_sum + gains.rate[1] * rate_error * step.dt
        self._rate_error_sum = np.clip(summed, -windup, windup) * ~fast
        tail = 1 + a.tail_stability_gain * ahead
        roll_damping = a.roll_damping + a.wing_damping * ahead
        damping = np.hstack([roll_damping, tail * (a.pitch_damping, a.yaw_damping)])
        turn = gains.rate[0] * rate_error + self._rate_error_sum + damping * wanted
        turn[:, 1:] += tail * air[:, [2, 1]] * (a.pitch_weathervane, -a.yaw_weathervane)
        airspeed_gains = a.aileron_airspeed_gain, a.tail_airspeed_gain, a.tail_airspeed_gain
        blast = thrust[:, None] + ahead**2 * airspeed_gains

        grid = np.linspace(-1, 1, 41)
        curve = deflection_for(grid, a.expo)
        trim = np.interp([a.aileron_trim, a.elevator_trim, a.rudder_trim], grid, curve)
        sticks = np.empty((len(state), 4))
        sticks[:, SURFACES] = np.interp((trim * thrust[:, None] + turn / authority) / blast, curve, grid)
        sticks[:, THROTTLE] = closed + (a.hover_throttle - closed) * thrust ** (1 / a.thrust_exponent)
        return sticks.clip(ACTION_LOW, ACTION_HIGH)

    def _turn_towards(self, direction: Batch) -> Batch:
        """The rates that swing the nose to a direction, which is in the body's axes."""
        along_nose, right, belly = direction.T
        swing = self._gains.attitude * np.stack([0 * along_nose, -belly, right], axis=1)
        return swing / np.where(along_nose < 0, np.hypot(belly, right).clip(0.01), 1)[:, None]

    def _catch(self, state: FlightState) -> tuple[Batch, NDArray[np.bool_]]:
        """The rates that pull the nose up, and whether that needs full power.

        A soft tail cannot reach the vertical without its slipstream. The speed is then lost in the climb.
        """
        aim = -state.velocity * (BRAKING, BRAKING, 0)
        aim *= MOST_BRAKING / np.maximum(norm(aim), MOST_BRAKING)[:, None]
        aim = state.to_body(aim - (0, 0, 1))
        rates = self._turn_towards(aim / norm(aim)[:, None])
        # The wing turns it harder than the fuselage can, so it rolls the shorter way to wings level.
        _, right, belly = aim.T
        rates[:, 0] = -self._gains.attitude * np.arctan2(right * np.sign(belly), np.abs(belly))
        rates[:, 0] *= np.minimum(2 * np.hypot(right, belly), 1)
        upright = np.radians(UPRIGHT_DEG)
        return rates, (state.tilt > upright) & (aim[:, 0] < np.cos(upright) * norm(aim))
