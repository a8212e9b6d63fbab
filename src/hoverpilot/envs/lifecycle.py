"""The trainer's life cycle, read from the states that it sends. No socket and no clock in here."""

import math
import operator
from enum import StrEnum, auto

from hoverpilot.envs.settings import Readiness
from hoverpilot.flight import GRAVITY
from hoverpilot.link import FlightAxisState
from hoverpilot.task import Boundary


class Event(StrEnum):
    """How a state follows the one before it."""

    FRAME = auto()
    REPEAT = auto()
    REPOSITION = auto()
    GAP = auto()  # the first state, or too long after the last to tell what happened
    RESTART = auto()


class Advice(StrEnum):
    """What to do while waiting for an episode."""

    START = auto()
    HOLD = auto()
    PRESS_RESET = auto()
    CLOSE_THROTTLE = auto()


def classify(before: FlightAxisState | None, after: FlightAxisState, limits: Readiness) -> Event:
    if before is None:
        return Event.GAP
    if after is before:
        return Event.REPEAT
    dt = after.m_currentPhysicsTime_SEC - before.m_currentPhysicsTime_SEC
    if dt < 0:
        return Event.RESTART
    if dt > limits.max_gap_s:
        return Event.GAP
    if _jumped(before, after, dt, limits):
        return Event.REPOSITION
    return Event.FRAME if dt > 0 else Event.REPEAT


def _jumped(before: FlightAxisState, after: FlightAxisState, dt: float, limits: Readiness) -> bool:
    """Whether the aircraft is somewhere that its own motion cannot explain."""
    if _frozen(after) and not _frozen(before) and after.m_altitudeAGL_MTR > limits.wreck_altitude_m:
        return True  # the spawn's own frame: the only sign, if the aircraft was already hovering there
    moved = math.dist(before.position, after.position)
    if moved > limits.jump_m and _miss_m(before, after, dt) > limits.jump_m:
        return True
    alignment = abs(sum(map(operator.mul, before.quaternion, after.quaternion)))
    excess = 2 * math.acos(min(alignment, 1.0)) - math.radians(limits.jump_deg)
    return excess > 0 and excess > (math.hypot(*before.rates) + math.hypot(*after.rates)) * dt


def _miss_m(before: FlightAxisState, after: FlightAxisState, dt: float) -> float:
    """How far it is from anywhere that its velocities could have taken it. Never more than it moved."""
    was, now = before.velocity, after.velocity
    expected = [x + (v0 + v1) / 2 * dt for x, v0, v1 in zip(before.position, was, now, strict=True)]
    # A collision changes the velocity at some unknown moment between the two states.
    slack = (math.hypot(*was) + math.hypot(*now) + GRAVITY * dt) * dt / 2
    return math.dist(expected, after.position) - slack


def _frozen(state: FlightAxisState) -> bool:
    return not any(state.velocity) and not any(state.rates)


class Lifecycle:
    """Feed it every state with `see`. Between episodes, ask it what to do with `advise`."""

    def __init__(self, limits: Readiness, boundary: Boundary) -> None:
        self._limits, self._boundary = limits, boundary
        self.state: FlightAxisState | None = None
        self.home: tuple[float, float, float] | None = None  # north, east and altitude of the spawn
        self.waiting_for = "a first reply"
        self.start_reason: str | None = None  # of the latest episode
        self._event = Event.GAP
        self._spawn: FlightAxisState | None = None  # the latest, until an episode has used it
        self._pressed_at: float | None = None

    def see(self, state: FlightAxisState) -> Event:
        self._event = classify(self.state, state, self._limits)
        self.state = state
        if self._event in (Event.REPOSITION, Event.GAP, Event.RESTART):
            self._spawn = state if self._event is Event.REPOSITION else None
            self._pressed_at = None
        if self._event is Event.RESTART:
            self.home = None  # it may be another airfield
        return self._event

    def advise(self) -> Advice:
        state, limits = self.state, self._limits
        if state is None or self._event not in (Event.FRAME, Event.REPOSITION):
            self.waiting_for = "physics time to advance (is RealFlight paused, in a menu or out of focus?)"
            return Advice.HOLD
        now = state.m_currentPhysicsTime_SEC
        spawn = self._spawn
        if spawn is not None and now - spawn.m_currentPhysicsTime_SEC > limits.fresh_s:
            spawn = None
        if spawn is None and limits.restart == "reposition":
            return self._ask_for_reposition(now, state.m_altitudeAGL_MTR)
        home = _place(spawn) if spawn else self.home or _place(state)
        if unmet := self._unmet(state, home):
            self.waiting_for = unmet
            return Advice.HOLD
        self.start_reason = "trainer_reset" if spawn else "continued"
        self.home, self._spawn, self._pressed_at = home, None, None
        return Advice.START

    def _ask_for_reposition(self, now: float, altitude_m: float) -> Advice:
        if self._spawn is None:  # otherwise, what was wrong with the last spawn says more
            self.waiting_for = (
                "the trainer to reposition the aircraft (if it never does, set "
                "env.readiness.restart=continue)"
            )
        if self._pressed_at is None:
            self._pressed_at = now
            return Advice.PRESS_RESET
        # Once it is down, reopen the throttle, or it would fall from the moment that it spawns.
        if now - self._pressed_at < self._limits.reset_wait_s or altitude_m <= self._limits.wreck_altitude_m:
            return Advice.HOLD
        return Advice.CLOSE_THROTTLE

    def _unmet(self, state: FlightAxisState, home: tuple[float, float, float]) -> str | None:
        limits, now = self._limits, state.to_flight_state()
        north, east, altitude_m = _place(state)
        if altitude_m < limits.min_altitude_m:
            return (
                f"a height of env.readiness.min_altitude_m = {limits.min_altitude_m:g} (it is "
                f"{altitude_m:.2f})"
            )
        if not self._boundary.contains(north - home[0], east - home[1], altitude_m):
            return "the aircraft to be inside env.boundary"
        for what, key, value in (
            ("tilt", "max_tilt_deg", math.degrees(now.tilt[0])),
            ("speed", "max_speed_m_s", math.hypot(*state.velocity)),
            ("body rate", "max_rate_deg_s", math.degrees(math.hypot(*state.rates))),
        ):
            if value > getattr(limits, key):
                return f"a {what} under env.readiness.{key} = {getattr(limits, key):g} (it is {value:.2f})"
        return None


def _place(state: FlightAxisState) -> tuple[float, float, float]:
    return state.position[0], state.position[1], state.m_altitudeAGL_MTR
