"""A first idea of an aircraft from a second or two of flight: a straight line for each control."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from hoverpilot.flight import GRAVITY, Batch, FlightState
from hoverpilot.flight.state import SURFACES, THROTTLE
from hoverpilot.physics.aircraft import Parameters

# Middling values for any 3D model. A fit starts here, and stays near where the flights say nothing.
TYPICAL = Parameters(
    hover_throttle=0.65, throttle_sign=1, thrust_exponent=1.6,
    motor_lag_s=0.07, servo_lag_s=0.03, servo_rate=12.0, delay_s=0.03, expo=0.0,
    roll_authority=10.0, pitch_authority=10.0, yaw_authority=10.0,
    aileron_trim=0.0, elevator_trim=0.0, rudder_trim=0.0, spool_torque=0.0,
    roll_damping=1.5, pitch_damping=1.5, yaw_damping=1.5, gyroscopic=0.0, inertia_coupling=0.5,
    pitch_weathervane=0.0, yaw_weathervane=0.0, axial_drag=0.4, side_drag=0.4, belly_drag=0.4,
    airspeed_gain=0.05, tail_lever_m=0.08, side_bias=0.0, belly_bias=0.0,
)  # fmt: skip
STICK_LAG_S = 0.07  # radio and servo together
SMOOTHING_S = 0.1
MEMORY_S = 30.0
SPOOL_UP_S = 0.3  # so soon after a spawn, thrust says more of a cold motor than of the stick
UNDO_STEPS = 50


class FirstGuess:
    """Running least squares of `acceleration = gain × stick + offset - damping × speed`, by control."""

    def __init__(self) -> None:
        self.seconds = 0.0
        # The prior only keeps the damping sane and the equations solvable.
        self._normal = np.tile(np.diag([1e-4, 1e-4, 0.05]), (4, 1, 1))
        self._moment = self._normal @ np.array([0.0, 0.0, -1.0])
        self._undo: deque[tuple[float, float, Batch, Batch]] = deque(maxlen=UNDO_STEPS)
        self.break_off()

    def break_off(self) -> None:
        """The next state does not follow the last."""
        self._last: tuple[float, Batch, Batch] | None = None

    def forget_last(self, seconds: float) -> None:
        """Of the flight that has just ended, which may have been on the ground by then."""
        since_s = self._undo[-1][0] - seconds if self._undo else 0.0
        while self._undo and self._undo[-1][0] >= since_s:
            _, self.seconds, self._normal, self._moment = self._undo.pop()
        self._undo.clear()

    def see(self, state: FlightState, sticks: Batch) -> None:
        """One aircraft's state, and the (4,) sticks that led to it."""
        now_s, velocity, rates = float(state.time_s[0]), state.velocity[0], state.rates[0]
        last, self._last = self._last, (now_s, velocity, rates)
        if last is None:
            self._sticks, self._smooth = sticks.copy(), np.zeros((4, 4))
            return
        dt, nose = now_s - last[0], state.rotation[0, :, 0]
        if dt <= 0:
            return
        self._undo.append((now_s, self.seconds, self._normal, self._moment))
        self._sticks += (sticks - self._sticks) * (1 - math.exp(-dt / STICK_LAG_S))
        thrust = float(((velocity - last[1]) / dt - (0, 0, GRAVITY)) @ nose) / GRAVITY
        slipstream = max(thrust, 0.2)
        rows = np.empty((4, 4))  # stick, offset, speed; and the acceleration that they explain
        pushes, turning = self._sticks[SURFACES] * slipstream, (rates - last[2]) / dt
        rows[SURFACES] = np.column_stack([pushes, np.full(3, slipstream), rates, turning])
        rows[THROTTLE] = self._sticks[THROTTLE], 1.0, velocity @ nose / GRAVITY, thrust
        self._smooth += (rows - self._smooth) * (1 - math.exp(-dt / SMOOTHING_S))
        inputs, keep = self._smooth[:, :3], 1 - dt / MEMORY_S
        self._normal = keep * self._normal + dt * inputs[:, :, None] * inputs[:, None, :]
        self._moment = keep * self._moment + dt * inputs * self._smooth[:, 3:]
        self.seconds += dt

    def estimate(self) -> Parameters:
        normal = self._normal + 1e-6 * np.eye(3)
        gain, offset, slope = np.linalg.solve(normal, self._moment[:, :, None])[:, :, 0].T
        gain = np.copysign(np.maximum(np.abs(gain), 0.5), gain)
        aileron, elevator, rudder = (-offset / gain)[SURFACES].clip(-0.95, 0.95).tolist()
        roll, pitch, yaw = gain[SURFACES].tolist()
        roll_damping, pitch_damping, yaw_damping = (-slope[SURFACES]).clip(0.1, 10).tolist()
        return replace(
            TYPICAL,
            hover_throttle=float(np.clip((1 - offset[THROTTLE]) / gain[THROTTLE], 0.1, 0.9)),
            throttle_sign=1 if gain[THROTTLE] > 0 else -1,
            roll_authority=roll, pitch_authority=-pitch, yaw_authority=yaw,
            aileron_trim=aileron, elevator_trim=elevator, rudder_trim=rudder,
            roll_damping=roll_damping, pitch_damping=pitch_damping, yaw_damping=yaw_damping,
        )  # fmt: skip
