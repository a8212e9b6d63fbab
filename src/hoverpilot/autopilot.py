"""A policy in a control loop of your own."""

import math
from dataclasses import astuple
from pathlib import Path

import numpy as np

from hoverpilot.flight import Batch, FlightState
from hoverpilot.flight.state import THROTTLE
from hoverpilot.link import FlightAxisState, RFControlAction
from hoverpilot.pilots.paced import Paced
from hoverpilot.pilots.policy import GENERALIST, Policy
from hoverpilot.task import leash
from hoverpilot.tracking import policies

GAP_S, JUMP_M = 0.5, 0.3  # past either, a state does not follow from the last


class Autopilot:
    """A state in, sticks out. Call it as often as you like: it decides at its policy's rate of physics time.

    `target` is north, east and height in RealFlight's own frame, and may be set at any time. While it is
    None, each flight holds the place where it began. A flight that begins away from a hover is caught first,
    and then holds the place where it came to rest, or flies from there to `target` at a safe speed.
    """

    def __init__(self, policy: Policy, target: tuple[float, float, float] | None = None) -> None:
        self.policy, self.target, self._paced = policy, target, Paced(policy)
        self.reset()

    @classmethod
    def load(
        cls,
        policy: Path | str = GENERALIST,
        target: tuple[float, float, float] | None = None,
        config_dir: Path | str | None = None,
    ) -> "Autopilot":
        """From a folder, `generalist`, or one of MLflow's URIs."""
        return cls(Policy.load(policies.folder(policy) or policy, config_dir), target)

    def reset(self) -> None:
        """For a new flight. It sees by itself when the trainer moves the aircraft far, or time jumps."""
        self._paced.reset()
        self._last: FlightAxisState | None = None
        controls = self.policy.description.controls
        hanging = np.where(np.arange(4) == THROTTLE, controls.trim, 0.0)
        self._sticks = RFControlAction(*controls.hold_inactive(hanging).tolist())

    def __call__(self, state: FlightAxisState) -> RFControlAction:
        if not isinstance(state, FlightAxisState):
            raise TypeError(
                f"An Autopilot takes the state that client.step() returns, not a {type(state).__name__}."
            )
        if self._last is not None and not _follows(self._last, state):
            self.reset()
        now = state.to_flight_state()
        if self._last is None:
            self._home = leash.place_of(now)
            self._leashed = self._dragging = leash.needs_catching(now).item()
        self._last = state
        decided = self._paced.act(now, np.array([astuple(self._sticks)]), self._aim(now))
        if (sticks := RFControlAction(*decided[0].tolist())) != self._sticks:  # a client reuses its request
            self._sticks = sticks
        return self._sticks

    def _aim(self, state: FlightState) -> Batch:
        if self._dragging:
            self._home = self._home + leash.pull(self._home, state)
            self._dragging = not leash.at_rest(state).item()
        if self._dragging or self.target is None:
            return self._home
        target = np.array([self.target], dtype=float)
        # A dash to a far target, or down from a catch, would lose the aircraft.
        away_m = math.dist(target[0], leash.place_of(state)[0])
        self._leashed = away_m > (leash.LENGTH_M if self._leashed else leash.FAR_M)
        return target + leash.pull(target, state) if self._leashed else target

    def __repr__(self) -> str:
        return f"<Autopilot: {self.policy!r}>"


def _follows(before: FlightAxisState, after: FlightAxisState) -> bool:
    passed_s = after.m_currentPhysicsTime_SEC - before.m_currentPhysicsTime_SEC
    reach_m = JUMP_M + 2 * passed_s * math.hypot(*before.velocity)
    return 0 <= passed_s < GAP_S and math.dist(before.position, after.position) < reach_m
