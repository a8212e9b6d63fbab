"""Holds the sticks between episodes, on an aircraft of which little is known."""

import math
from dataclasses import replace

import numpy as np

from hoverpilot.envs.lifecycle import Advice
from hoverpilot.envs.settings import Task
from hoverpilot.flight.ground import Sample
from hoverpilot.flight.state import throttle_stick
from hoverpilot.link import RFControlAction

CLIMB_M_S = 1.5  # at most, and for each metre to go
BRAKE_M_S2 = 2.0
POWER_FOR_1_M_S, TRIM_RATE = 0.12, 0.15
TIP_ELEVATOR, TIP_DEG = 0.3, 15.0
TIP_HEIGHT_M = 4.0  # with room to drift over the edge before it falls
ANSWER_S = 0.4  # by then, any motor has followed its stick
STUCK_S = 1.5


class ResetPilot:
    """It starts from the task's aircraft, and learns which way the throttle works from what it sees."""

    def __init__(self, task: Task) -> None:
        self._limits, aircraft = task.env.readiness, task.aircraft.parameters
        self.hold = RFControlAction(*task.controls.hold_inactive(np.array(self._limits.hold)).tolist())
        self.throttle_sign: int = aircraft.throttle_sign
        self._hover_power = throttle_stick(aircraft.hover_throttle, self.throttle_sign)
        self._sure = False
        self._now: Sample | None = None
        self._side, self._side_since_s, self._dt = 0, 0.0, 0.0

    def see(self, now: Sample, *, follows: bool) -> None:
        """Every new state, in an episode or not."""
        before, self._now = self._now if follows else None, now
        self._dt = now.time_s - before.time_s if before else 0.0
        side = (now.throttle > 0.75) - (now.throttle < 0.25)
        if before is None or side != self._side:
            self._side, self._side_since_s = side, now.time_s
        elif side and now.time_s - self._side_since_s > ANSWER_S:
            lifting = now.sink_m_s < min(before.sink_m_s - 0.5 * self._dt, -0.3)
            if lifting and now.nose_up > 0.8 and now.speed_m_s < 8:  # which only thrust can do
                self.throttle_sign, self._sure = side, True

    def sticks(self, advice: Advice, home_m: float, still_s: float) -> RFControlAction:
        now, hold = self._now, self.hold
        if advice is Advice.HOLD and self._limits.restart == "continue":
            return hold
        if now is None:
            return replace(hold, throttle=throttle_stick(self._limits.spawn_throttle, self.throttle_sign))
        if advice is Advice.CLOSE_THROTTLE:
            power = 0.0
        elif advice is Advice.OPEN_THROTTLE:
            power = 1.0
        elif advice is Advice.FLY_HOME:
            power = self._power_towards(home_m, now)
        elif advice is Advice.TIP_OVER:
            power = self._power_towards(TIP_HEIGHT_M, now)
            if now.nose_up > math.cos(math.radians(TIP_DEG)):
                hold = replace(hold, elevator=TIP_ELEVATOR)
        else:
            power = self._limits.spawn_throttle
        pushing = self._side == self.throttle_sign and now.time_s - self._side_since_s > STUCK_S
        if pushing and still_s > ANSWER_S and now.nose_up > 0.8 and not self._sure:
            self.throttle_sign *= -1  # it stands there with the throttle open, so try the other end
        return replace(hold, throttle=throttle_stick(power, self.throttle_sign))

    def _power_towards(self, height_m: float, now: Sample) -> float:
        to_go_m = height_m - now.altitude_m
        speed = min(CLIMB_M_S * abs(to_go_m), math.sqrt(2 * BRAKE_M_S2 * abs(to_go_m)))
        lacking_m_s = min(math.copysign(speed, to_go_m), CLIMB_M_S) + now.sink_m_s
        trim = TRIM_RATE * min(max(lacking_m_s, -1.0), 1.0) * self._dt
        self._hover_power, self._dt = min(max(self._hover_power + trim, 0.3), 0.9), 0.0
        return min(max(self._hover_power + POWER_FOR_1_M_S * lacking_m_s, 0.0), 1.0)
