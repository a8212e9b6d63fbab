"""The pilot for `collect`: the generalist flies about, while pulses on each stick show its effect."""

import numpy as np

from hoverpilot.flight import Batch
from hoverpilot.flight.state import ACTION_HIGH, ACTION_LOW, MOTION_SIZE, SPIN
from hoverpilot.physics.fit.first_guess import SPOOL_UP_S, FirstGuess
from hoverpilot.pilots import Rows
from hoverpilot.pilots.paced import Paced
from hoverpilot.pilots.policy import SHIPPED, Policy
from hoverpilot.task import Step, terms

CATCH_S = 1.2  # of each flight, which the generalist has to itself
PULSE_RAD_S2 = 2.5  # the generalist takes a pulse for its last action, which about doubles these
PULSE_THROTTLE = 0.07
PULSE_HOLD_S = (0.08, 0.4)
UPSET_DEG, UPSET_M = 18.0, 2.2  # past either, the second being a second ahead, it stops the pulses
WAYPOINT_S = 3.0
WAYPOINT_LOW, WAYPOINT_HIGH = (-0.9, -0.9, 0.6), (0.9, 0.9, 1.8)
ROLL_S, ROLL_RAD_S = 1.5, 4.0
ON_GROUND_S = 0.2  # an episode's end may be this late


class ExcitationPilot:
    def __init__(self, seed: int) -> None:
        self.model = FirstGuess()
        self._generalist = Paced(Policy.load(SHIPPED), warns_if_slow=False)  # the env has its own word
        self._rng = np.random.default_rng(seed)
        self._waypoints = 0

    def reset(self, rows: Rows = None) -> None:
        self.model.forget_last(ON_GROUND_S)
        self.model.break_off()
        self._generalist.reset()
        self._flown_s, self._next_waypoint_s = 0.0, WAYPOINT_S
        self._pulse, self._pulse_until_s = np.zeros(4), np.zeros(4)
        self._waypoint, self._spin, self._spin_until_s = np.array([0.0, 0.0, 0.7]), 0.0, 0.0

    def act(self, step: Step) -> Batch:
        if self._flown_s >= SPOOL_UP_S:
            self.model.see(step.state, step.action[0])
        self._flown_s += step.dt
        if self._flown_s >= self._next_waypoint_s:  # travel and spin show drag, weathervaning and damping
            self._next_waypoint_s, self._waypoints = self._flown_s + WAYPOINT_S, self._waypoints + 1
            self._waypoint = self._rng.uniform(WAYPOINT_LOW, WAYPOINT_HIGH)
            self._spin = ROLL_RAD_S * (1, -1, 0)[self._waypoints % 3]
            self._spin_until_s = self._flown_s + ROLL_S
        upset = terms.tilt_deg(step)[0] > UPSET_DEG or terms.error_ahead_m(step)[0] > UPSET_M
        upset |= step.position_error[0, 2] > 0.2  # the floor may be close
        motion = np.zeros((1, MOTION_SIZE))
        motion[0, SPIN] = self._spin * (self._flown_s < self._spin_until_s and not upset)
        sticks = self._generalist.act(step.state, step.action, step.target + self._waypoint, motion)
        if self._flown_s < CATCH_S or upset:
            return sticks
        return (sticks + self._pulses()).clip(ACTION_LOW, ACTION_HIGH)

    def _pulses(self) -> Batch:
        due, rng, aircraft = self._flown_s >= self._pulse_until_s, self._rng, self.model.estimate()
        self._pulse = np.where(due, rng.choice([-1, 1], 4) * rng.uniform(0.4, 1, 4), self._pulse)
        until_s = self._flown_s + rng.uniform(*PULSE_HOLD_S, 4)
        self._pulse_until_s = np.where(due, until_s, self._pulse_until_s)
        authority = np.abs([aircraft.roll_authority, aircraft.pitch_authority, aircraft.yaw_authority])
        roll, pitch, yaw = (PULSE_RAD_S2 / authority).clip(0.08, 0.2)
        return self._pulse * (roll, pitch, PULSE_THROTTLE, yaw)
