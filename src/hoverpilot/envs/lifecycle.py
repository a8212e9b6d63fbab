"""The trainer's life cycle, read from the states that it sends. No socket and no clock in here."""

import math
import operator
from enum import StrEnum, auto

from hoverpilot.envs.settings import SPAWN_HEIGHT_M, Readiness
from hoverpilot.flight import GRAVITY
from hoverpilot.flight.ground import STILL_M_S, UNDER_SPAWN_M, GroundWatch, Sample
from hoverpilot.link import FlightAxisState
from hoverpilot.task import Boundary

LOWEST_SPAWN_M = 1.95  # assumed until one is seen
OPEN_AIR = "open_air"  # why an episode began
SETTLES_M = 0.5  # how far the ground itself may shift an aircraft in one frame
AT_REST_S = 0.3
HOME_M, HOME_M_S = 0.2, 0.4  # near and slow enough to hand over, after a climb or a descent
SANK_WITHIN_S = 1.5  # an episode that meets the floor so soon after its spawn may have had no chance
MANY_SINKINGS = 4
TAKE_OFF_S = 6.0  # from the spawn, for the motor to start and the aircraft to fly back up
TAKEN_OFF_M = 0.45  # under the spawn; nobody steers a take-off, so the pilot gets the aircraft early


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
    OPEN_THROTTLE = auto()
    TIP_OVER = auto()  # the floor only holds it up, so it must fall over or leave the boundary
    FLY_HOME = auto()  # to the height at which episodes start


def classify(
    before: FlightAxisState | None,
    after: FlightAxisState,
    limits: Readiness,
    clear_m: float = LOWEST_SPAWN_M - UNDER_SPAWN_M,
) -> Event:
    """Under `clear_m`, the aircraft may be on the ground."""
    if before is None:
        return Event.GAP
    if after is before:
        return Event.REPEAT
    dt = after.m_currentPhysicsTime_SEC - before.m_currentPhysicsTime_SEC
    if dt < 0:
        return Event.RESTART
    if dt > limits.max_gap_s:
        return Event.GAP
    if _jumped(before, after, dt, limits, clear_m):
        return Event.REPOSITION
    return Event.FRAME if dt > 0 else Event.REPEAT


def _jumped(
    before: FlightAxisState, after: FlightAxisState, dt: float, limits: Readiness, clear_m: float
) -> bool:
    """Whether the aircraft is somewhere that neither its own motion nor the ground can explain."""
    moved = math.dist(before.position, after.position)
    if after.m_altitudeAGL_MTR < clear_m:
        if moved < SETTLES_M and after.m_altitudeAGL_MTR < before.m_altitudeAGL_MTR + 0.1:
            return False
    elif _frozen(after) and not _frozen(before):
        return True  # the spawn's own frame: the only sign, if the aircraft was already hovering there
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


def as_sample(state: FlightAxisState, throttle: float) -> Sample:
    w, x, y, z = state.quaternion
    return Sample(
        state.m_currentPhysicsTime_SEC,
        state.m_altitudeAGL_MTR,
        state.m_velocityWorldW_MPS,
        2 * (w * y - x * z),
        math.radians(math.hypot(state.m_pitchRate_DEGpSEC, state.m_yawRate_DEGpSEC)),
        math.hypot(*state.velocity),
        throttle,
    )


class Lifecycle:
    """Feed it every state with `see`. Between episodes, ask it what to do with `advise`."""

    def __init__(self, limits: Readiness, boundary: Boundary, needs_spawn: bool = False) -> None:
        """With `needs_spawn`, an episode in open air does not go on from the one before it."""
        self._limits, self._boundary, self._needs_spawn = limits, boundary, needs_spawn
        self.state: FlightAxisState | None = None
        self.sample: Sample | None = None  # of the latest new state
        self.home: tuple[float, float, float] | None = None  # north, east and altitude of the spawn
        self.ground = GroundWatch(LOWEST_SPAWN_M)
        self.waiting_for = "a first reply"
        self.start_reason: str | None = None  # of the latest episode
        self.never_repositions = False  # it was found to stand on the floor and be left there
        self.has_crashed = False  # the latest episode ended so
        self._event = Event.GAP
        self._ground_flag_works = False
        self._spawn: FlightAxisState | None = None  # the latest, until an episode has used it
        self._spawned_after_s = 0.0  # its own frame may have been missed
        self._sinkings = 0  # in a row
        self._sank = False  # an episode went straight from its spawn to the floor
        # Whether full throttle still lets a spawn sink to the floor. None until it has been tried.
        self._motor_is_slow: bool | None = None
        self._begin_wait()

    @property
    def home_m(self) -> float:
        return self.home[2] if self.home else SPAWN_HEIGHT_M

    @property
    def is_down(self) -> bool:
        low = self.state is not None and self.state.m_altitudeAGL_MTR <= self._limits.wreck_altitude_m
        return low or self.ground.on_ground or self.ground.still_s > AT_REST_S

    def see(self, state: FlightAxisState, throttle: float = 0.5) -> Event:
        """`throttle` is the stick that led to `state`."""
        self._event = classify(self.state, state, self._limits, self.ground.clear_m)
        if self.state and self._event is Event.REPOSITION:
            self._spawned_after_s = self.state.m_currentPhysicsTime_SEC
        self.state = state
        if self._event is Event.REPEAT:
            return self._event
        if self._event is not Event.FRAME:
            if self._event is Event.REPOSITION and self._met_the_floor and self._motor_is_slow is None:
                # The floor has wrecked the first take-off, so there is none to be had.
                self._motor_is_slow = False
            self._spawn = state if self._event is Event.REPOSITION else None
            self.never_repositions &= self._event is Event.GAP
            self.ground.break_off()
            self._begin_wait()
        if self._event is Event.RESTART:  # it may be another airfield
            self.home, self.ground = None, GroundWatch(LOWEST_SPAWN_M)
            self._sank, self._motor_is_slow = False, None
        self._ground_flag_works |= not state.m_isTouchingGround
        self.sample = as_sample(state, throttle)
        self.ground.see(self.sample, touching=state.m_isTouchingGround and self._ground_flag_works)
        return self._event

    def episode_ended(self, flown_s: float, *, throttle_open: bool) -> None:
        """The throttle may be reversed without our knowing, so several sinkings count whatever it was."""
        sank = self.start_reason == "trainer_reset" and self.ground.on_ground and flown_s < SANK_WITHIN_S
        self._sinkings = self._sinkings + 1 if sank else 0
        self._sank |= sank and (throttle_open or self._sinkings >= MANY_SINKINGS)

    def advise(self) -> Advice:
        state, limits = self.state, self._limits
        if state is None or self._event not in (Event.FRAME, Event.REPOSITION):
            self.waiting_for = "physics time to advance (is RealFlight paused, in a menu or out of focus?)"
            return Advice.HOLD
        now, spawn = state.m_currentPhysicsTime_SEC, self._spawn
        is_fresh = spawn is not None and now - spawn.m_currentPhysicsTime_SEC <= limits.fresh_s
        may_be_a_wreck = self.has_crashed and not is_fresh and state.velocity[2] >= 0
        if state.m_altitudeAGL_MTR > self._open_air_above_m(is_fresh) and not may_be_a_wreck:
            self._start(OPEN_AIR, _place(state))
            return Advice.START
        if limits.restart == "free":
            self.waiting_for = f"you to climb above {self._open_air_above_m(is_fresh):g} m"
            return Advice.HOLD
        self._taking_off |= is_fresh and self._sank and self._motor_is_slow is not False
        if spawn is not None and self._taking_off and now - spawn.m_currentPhysicsTime_SEC < TAKE_OFF_S:
            return self._take_off(state, _place(spawn))
        if spawn is not None and is_fresh:
            fall_m_s = min(max(state.velocity[2], 0), GRAVITY * (now - self._spawned_after_s))
            if self._ready(state, _place(spawn), "trainer_reset", fall_m_s):
                self.ground.clear_m = spawn.m_altitudeAGL_MTR - UNDER_SPAWN_M
                return Advice.START
            return Advice.HOLD
        if limits.restart == "reposition" and not self.never_repositions:
            return self._ask_for_reposition(state)
        return self._go_on(state)

    def _open_air_above_m(self, has_just_spawned: bool) -> float:
        """After an interruption, a flight in open air goes on even if it has come lower."""
        begins_anew = self.start_reason is None or (self.start_reason == OPEN_AIR and self.has_crashed)
        if has_just_spawned or (begins_anew and not self._needs_spawn):
            return self._limits.open_air_m or math.inf
        if self.start_reason == OPEN_AIR and not self._needs_spawn:
            return self._limits.min_altitude_m
        return math.inf

    def _begin_wait(self) -> None:
        self._pressed_at: float | None = None
        self._down_at: float | None = None
        self._fetching = False  # it is being flown to the home's height
        self._taking_off = self._met_the_floor = False

    def _take_off(self, state: FlightAxisState, spawn: tuple[float, float, float]) -> Advice:
        """Stops a spawn's fall, on the floor if need be, and starts the episode as it climbs again."""
        self._met_the_floor |= self.ground.on_ground
        sink_m_s = state.velocity[2]
        if sink_m_s > -STILL_M_S:
            self.waiting_for = "the motor to lift the aircraft"
            return Advice.FLY_HOME if self._met_the_floor else Advice.OPEN_THROTTLE
        if state.m_altitudeAGL_MTR < spawn[2] - TAKEN_OFF_M:
            return Advice.FLY_HOME
        is_slow = self._met_the_floor or bool(self._motor_is_slow)
        if not self._ready(state, spawn, "took_off", vertical_m_s=sink_m_s):
            return Advice.FLY_HOME
        self._motor_is_slow = is_slow
        return Advice.START

    def _ask_for_reposition(self, state: FlightAxisState) -> Advice:
        now, limits = state.m_currentPhysicsTime_SEC, self._limits
        if self._spawn is None:  # otherwise, what was wrong with the last spawn says more
            advice = "if it never does, set env.readiness.restart=continue"
            self.waiting_for = f"the trainer to reposition the aircraft ({advice})"
        if self._pressed_at is None:
            self._pressed_at = now
            return Advice.PRESS_RESET
        if now - self._pressed_at < limits.reset_wait_s:
            return Advice.HOLD
        if self.is_down:
            # Reopen the throttle: a wreck will need it as it spawns, and a whole aircraft will lift off.
            self._down_at = now if self._down_at is None else self._down_at
            return Advice.HOLD
        if self._down_at is None:
            return Advice.CLOSE_THROTTLE
        self.never_repositions = now - self._down_at > limits.reposition_s
        return Advice.TIP_OVER

    def _go_on(self, state: FlightAxisState) -> Advice:
        """Start from the live aircraft, once it is off the ground and under the boundary's top."""
        north, east, altitude_m = _place(state)
        lowest_m = self._limits.min_altitude_m if self.home else self.ground.clear_m
        is_in_range = lowest_m <= altitude_m < self._boundary.max_altitude_m
        self._fetching |= self._may_be_down(state) or not is_in_range
        if self._fetching and (abs(altitude_m - self.home_m) > HOME_M or abs(state.velocity[2]) > HOME_M_S):
            height = f"a height of {self.home_m:.1f} m (it is at {altitude_m:.2f})"
            self.waiting_for = f"the throttle to bring the aircraft to {height}"
            return Advice.FLY_HOME
        home = self.home or (north, east, self.home_m if self._fetching else altitude_m)
        if self._ready(state, home, "continued"):
            return Advice.START
        return Advice.FLY_HOME if self._fetching else Advice.HOLD

    def _may_be_down(self, state: FlightAxisState) -> bool:
        still = state.m_altitudeAGL_MTR < self.ground.clear_m and abs(state.velocity[2]) < STILL_M_S
        return still or self.ground.on_ground

    def _ready(
        self, state: FlightAxisState, home: tuple[float, float, float], reason: str, vertical_m_s: float = 0.0
    ) -> bool:
        """If so, an episode begins. The sink of `vertical_m_s` is expected, and does not count as speed."""
        if unmet := self._unmet(state, home, vertical_m_s):
            self.waiting_for = unmet
            return False
        self._start(reason, home)
        return True

    def _start(self, reason: str, home: tuple[float, float, float]) -> None:
        self.start_reason, self.home, self._spawn = reason, home, None
        self._begin_wait()

    def _unmet(
        self, state: FlightAxisState, home: tuple[float, float, float], vertical_m_s: float
    ) -> str | None:
        limits, now = self._limits, state.to_flight_state()
        *level_m_s, sink_m_s = state.velocity
        north, east, altitude_m = _place(state)
        if altitude_m < limits.min_altitude_m:
            setting = f"env.readiness.min_altitude_m = {limits.min_altitude_m:g}"
            return f"a height of {setting} (it is {altitude_m:.2f})"
        if self._may_be_down(state):
            return "the aircraft to leave the ground"
        if not self._boundary.contains(north - home[0], east - home[1], altitude_m):
            return "the aircraft to be inside env.boundary"
        for what, key, value in (
            ("tilt", "max_tilt_deg", math.degrees(now.tilt[0])),
            ("speed", "max_speed_m_s", math.hypot(*level_m_s, sink_m_s - vertical_m_s)),
            ("body rate", "max_rate_deg_s", math.degrees(math.hypot(*state.rates))),
        ):
            if value > getattr(limits, key):
                return f"a {what} under env.readiness.{key} = {getattr(limits, key):g} (it is {value:.2f})"
        return None


def _place(state: FlightAxisState) -> tuple[float, float, float]:
    return state.position[0], state.position[1], state.m_altitudeAGL_MTR
