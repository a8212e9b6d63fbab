"""The pilot for `collect`: it learns an unknown aircraft as it flies, and keeps stirring the sticks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hoverpilot.flight import Batch
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW, AILERON, THROTTLE, throttle_stick
from hoverpilot.physics.fit.first_guess import SPOOL_UP_S, TYPICAL, FirstGuess
from hoverpilot.pilots import Rows
from hoverpilot.pilots.pid import Gains, PidPilot
from hoverpilot.task import Step

BLIND_S = 0.64  # of pulses alone, before the first estimate is trusted
BLIND_PULSE = np.array([0.3, 0.2, 0.12, 0.2])
BLIND_PERIOD_S = np.array([0.64, 0.32, 0.32, 0.32])
BLIND_PHASE = np.array([0.25, 0.25, 0.0, 0.75])  # doublets that leave the attitude as they found it
STIR_RAD_S2 = 3.5
STIR_THROTTLE = 0.1
STIR_HOLD_S = (0.08, 0.4)
WAYPOINT_S = 3.5
WAYPOINT_LOW, WAYPOINT_HIGH = (-1.8, -1.8, 0.0), (1.8, 1.8, 1.5)
TORQUE_ROLL_S = 1.0
CATCH_M_S = 0.15  # sinking faster than this near the ground, it opens the throttle
FALLING_M_S = 2.0  # as fast as this at full throttle, it has the throttle backwards
ON_GROUND_S = 0.2  # an episode's end may be this late


class Explorer:
    def __init__(self, gains: Gains, hold: Sequence[float], seed: int) -> None:
        self.model = FirstGuess()
        self._pid, self._hold = PidPilot(TYPICAL, gains), np.array(hold)
        self._rng = np.random.default_rng(seed)
        self._throttle_sign, self._backwards = 1, False

    def reset(self, rows: Rows = None) -> None:
        self.model.forget_last(ON_GROUND_S)
        self.model.break_off()
        self._throttle_sign *= -1 if self._backwards else 1
        self._backwards = False
        self._pid.reset()
        self._flown_s, self._next_waypoint_s = 0.0, WAYPOINT_S
        self._stir, self._stir_until_s = np.zeros(4), np.zeros(4)
        self._waypoint = np.array([0.0, 0.0, 0.5])
        self._spin_until_s = 0.0

    def act(self, step: Step) -> Batch:
        if self._flown_s >= SPOOL_UP_S:
            self.model.see(step.state, step.action[0])
        self._flown_s += step.dt
        sticks = self._pulse() if self.model.seconds < BLIND_S else self._hover_and_stir(step)
        sink_m_s, under_m = step.state.velocity[0, 2], step.position_error[0, 2]
        if under_m > 0 and sink_m_s > CATCH_M_S:
            sticks[0, THROTTLE] = throttle_stick(1.0, self._throttle_sign)
        self._backwards = self._flown_s < 1 and sink_m_s > FALLING_M_S and self.model.seconds < BLIND_S
        return sticks.clip(ACTION_LOW, ACTION_HIGH)

    def _pulse(self) -> Batch:
        high = (self.model.seconds / BLIND_PERIOD_S + BLIND_PHASE) % 1 < 0.5
        sticks = self._hold + BLIND_PULSE * np.where(high, 1, -1) * (self._flown_s > SPOOL_UP_S)
        sticks[THROTTLE] = throttle_stick(sticks[THROTTLE], self._throttle_sign)
        return sticks[None]

    def _hover_and_stir(self, step: Step) -> Batch:
        aircraft = self._pid.aircraft = self.model.estimate()
        self._throttle_sign = aircraft.throttle_sign
        if self._flown_s >= self._next_waypoint_s:  # travel and spin show drag, weathervaning and damping
            self._next_waypoint_s += WAYPOINT_S
            self._waypoint = self._rng.uniform(WAYPOINT_LOW, WAYPOINT_HIGH)
            self._spin_until_s = self._flown_s + TORQUE_ROLL_S * (self._rng.random() < 0.4)
        sticks = self._pid.act(replace(step, target=step.target + self._waypoint))
        if self._flown_s < self._spin_until_s:
            sticks[0, AILERON] = 0.0

        due = self._flown_s >= self._stir_until_s
        self._stir = np.where(due, self._rng.choice([-1, 1], 4) * self._rng.uniform(0.4, 1, 4), self._stir)
        self._stir_until_s = np.where(
            due, self._flown_s + self._rng.uniform(*STIR_HOLD_S, 4), self._stir_until_s
        )
        authority = np.abs([aircraft.roll_authority, aircraft.pitch_authority, aircraft.yaw_authority])
        roll, pitch, yaw = (STIR_RAD_S2 / authority).clip(0.1, 0.5)
        return sticks + self._stir * (roll, pitch, STIR_THROTTLE, yaw)
