"""HoverPilot/RealFlight-v0: the task over RealFlight Link."""

import contextlib
import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from hoverpilot.envs.base import HoverEnv, Info, Observation, check_options
from hoverpilot.envs.battery import Battery
from hoverpilot.envs.lifecycle import OPEN_AIR, Advice, Event, Lifecycle
from hoverpilot.envs.pacer import POLL_S, Pacer, too_slow
from hoverpilot.envs.reset_pilot import ResetPilot
from hoverpilot.envs.settings import Task
from hoverpilot.envs.target_source import Command, TargetSource
from hoverpilot.errors import HoverPilotError
from hoverpilot.flight import Batch, FlightState
from hoverpilot.flight.state import throttle_stick
from hoverpilot.link import (
    FlightAxisState,
    LinkDown,
    LinkDropped,
    RFControlAction,
    RFLinkClient,
    SoapFault,
    soap,
)
from hoverpilot.task import Step, compute_reward
from hoverpilot.task.controls import clip_action

log = logging.getLogger(__name__)

OPEN_THROTTLE = 0.75
RETRY_S = 0.05
REMIND_S = 10.0
LANDING_S = 4.0  # long enough to fall from far above the boundary
FRAME_RATE_KNOWN_AFTER = 25  # steps
FLAG_LAG_FRAMES = 3  # the controller's flag may stay down for this long after an injection
_GOING_ON = (
    "The trainer leaves the aircraft standing, so episodes go on from the live aircraft. "
    "Are all four controls enabled? If not, set env.controls and env/readiness=live."
)
_INTERRUPTIONS = {
    Event.REPOSITION: "trainer_reset",
    Event.GAP: "time_gap",
    Event.RESTART: "simulator_restart",
}


class Client(Protocol):
    """What `client_factory` returns. `reset_aircraft()` is used too, if there is one."""

    def connect(self) -> None: ...
    def step(self, action: RFControlAction) -> FlightAxisState: ...
    def close(self) -> None: ...


class NotReady(HoverPilotError, TimeoutError):
    """`reset()` ran out of time."""


class RealFlightEnv(HoverEnv):
    def __init__(
        self, task: Task, client_factory: Callable[[], Client], render_mode: str | None = None
    ) -> None:
        super().__init__(task, render_mode)
        self.client = client_factory()
        self.late_steps = 0  # in this episode
        self.target_offset = (0.0, 0.0)  # north and east of the spawn, unless env.target is set
        self._limits = task.env.readiness
        self._reset_pilot = ResetPilot(task)
        self._sticks = self._flown = self._reset_pilot.hold  # the latest sent, and those before them
        self._lifecycle = Lifecycle(self._limits, task.env.boundary, bool(task.env.conditions.catch))
        self._pacer, self.target_source = Pacer(), TargetSource(task.env, 1)
        self._connected = self._ever_connected = False
        self._reports_control = False  # m-flightAxisControllerIsActive has been seen true
        self._in_control = False
        self._frames_connected = self._steps_flown = 0
        self._battery, self._bounded_task = Battery(), task
        self._channels_set = getattr(self.client, "channels", None)
        self._transmitter: Sequence[float] = RFControlAction().to_channels()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        """Wait for a ready aircraft. The seed cannot reach RealFlight."""
        check_options(options, "target")
        super().reset(seed=seed)
        self._flying = False
        state, waited_s = self._wait_until_ready()
        assert self._lifecycle.home is not None and self._lifecycle.start_reason
        north, east, altitude_m = self._lifecycle.home
        home = self.task.env.target or (*self.target_offset, altitude_m)
        self.target_source.begin(home, (north, east), self.np_random)
        self._started_s = self._due_s = state.m_currentPhysicsTime_SEC
        self._damage_flag_stuck = state.m_hasLostComponents
        self.late_steps = 0
        self._has_opened = False  # the throttle, in this episode
        dt = 1 / self.task.env.rate_hz
        held = self.task.controls.hold_inactive(np.array(astuple(self._sticks)))
        in_open_air = self._lifecycle.start_reason == OPEN_AIR
        if self._limits.open_air_m:
            self.task = self._bounded_task.in_open_air() if in_open_air else self._bounded_task
        if in_open_air:
            self.target_source.move_home(np.array([0]), np.array([self._lifecycle.home]), np.array([True]))
        self.target_source.begin_from(self._lifecycle.home)
        target, motion = self._command(state)
        first = Step.start(self._convert(state), target, held, centre=(north, east), dt=dt)
        self.current = _with_transmitter(replace(first, motion=motion), state)
        observation, info = self._started(self._lifecycle.start_reason, options)
        info["episode_lifecycle"] |= {"waited_s": waited_s, "spawn_altitude_m": altitude_m}
        return observation, info

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, Info]:
        self._require_episode()
        sticks = self.task.controls.hold_inactive(clip_action(action, (4,)))
        before = self.current
        state, truncation = self._fly_one_period(RFControlAction(*sticks.tolist()))
        if state is not None:
            after = before.advance(self._convert(state), sticks[None], None, self._command(state))
            self.current = _with_transmitter(after, state)
            self._battery.warn_if_fading(self.current.position_error.item(0, 2))
        if truncation:  # the episode ends on the last state before the interruption
            self.current = replace(self.current, repositioned=np.array([truncation == "trainer_reset"]))
        if (airborne_until_s := self._lifecycle.ground.airborne_until_s) is not None:
            self.current = replace(self.current, grounded=np.array([True]))
        now = self.current.state.time_s.item()
        self._judge_timing(now - before.state.time_s.item())
        if not truncation and now - self._started_s >= (self.task.env.episode_s or math.inf) - before.dt / 2:
            truncation = "time_limit"

        breakdown = compute_reward(self.current, self.task.reward)
        observation, reward, terminated, truncated, info = self._stepped(breakdown, truncation)
        info["episode_lifecycle"] |= {
            "advanced": state is not None,
            "late_steps": self.late_steps,
            "airborne_until_s": now if airborne_until_s is None else airborne_until_s,
        }
        if self._battery.share is not None:
            info["battery"] = self._battery.share
        self._flying, self._lifecycle.has_crashed = not (terminated or truncated), terminated
        self._has_opened |= (
            throttle_stick(self._sticks.throttle, self._reset_pilot.throttle_sign) > OPEN_THROTTLE
        )
        if not self._flying:
            self._lifecycle.episode_ended(now - self._started_s, throttle_open=self._has_opened)
        return observation, reward, terminated, truncated, info

    def _judge_timing(self, took_s: float) -> None:
        """A step can only end on a frame, so slow frames make it longer without making it late."""
        period_s, frame_s = self.current.dt, self._pacer.frame_s
        allowed_s = self._limits.late_s + max(period_s - 0.02, 0) + max(min(frame_s, period_s) - 0.01, 0)
        self.late_steps += took_s > allowed_s
        self._steps_flown += 1
        if self._steps_flown == FRAME_RATE_KNOWN_AFTER and (slow := too_slow(frame_s, 1 / period_s)):
            log.warning(slow)

    def land(self) -> None:
        """Close the throttle and wait until the aircraft is down, before a long think between episodes."""
        lifecycle, flown_s, self._flying = self._lifecycle, 0.0, False
        heard_at = time.perf_counter()
        with contextlib.suppress(LinkDown, SoapFault):  # the next reset() deals with these
            while flown_s < LANDING_S and time.perf_counter() - heard_at < self._limits.pause_s:
                closed = self._reset_pilot.sticks(Advice.CLOSE_THROTTLE, lifecycle.home_m, 0.0)
                if (passed_s := self._poll(closed)) is not None:
                    flown_s, heard_at = flown_s + passed_s, time.perf_counter()
                if lifecycle.is_down:
                    return

    def close(self) -> None:
        self._flying = self._connected = False
        self.client.close()

    def _fly_one_period(self, action: RFControlAction) -> tuple[FlightAxisState | None, str | None]:
        """The newest state of this episode, if any came, and what interrupted it, if anything did."""
        period = self.current.dt
        now = self.current.state.time_s.item()
        # A fixed grid holds the rate over frames that do not divide it; once a step behind, start anew.
        self._due_s = self._due_s + period if now - self._due_s < period else now + period
        newest, stalled_since = None, None
        self._pacer.begin_step()
        while True:
            try:
                state = self._exchange(action)
            except LinkDown as error:
                log.warning("The episode was cut short. %s", error)
                return newest, "link_lost"
            event = self._see(state)
            if event in _INTERRUPTIONS:
                return newest, _INTERRUPTIONS[event]
            if not self._in_control:
                return newest, "controller_lost"
            if event is Event.FRAME:
                newest, stalled_since = state, None
                if self._due_s - state.m_currentPhysicsTime_SEC < 1e-6 or self._lifecycle.ground.on_ground:
                    return newest, None
                continue
            stalled_since = stalled_since or time.perf_counter()
            if time.perf_counter() - stalled_since > self._limits.pause_s:
                return newest, "paused"
            time.sleep(self._pacer.sleep_s(self._due_s, time.perf_counter()))

    def _wait_until_ready(self) -> tuple[FlightAxisState, float]:
        """The first state, and the seconds that it took."""
        lifecycle = self._lifecycle
        began, flown_s, reminders = time.perf_counter(), 0.0, 1
        advice, advised_at, live = Advice.HOLD, -math.inf, lifecycle.never_repositions
        while True:
            try:
                sticks = self._reset_pilot.sticks(advice, lifecycle.home_m, lifecycle.ground.still_s)
                if self._limits.restart == "free":
                    sticks = RFControlAction.from_channels(self._transmitter)
                passed_s = self._poll(sticks)
                flown_s += passed_s or 0.0
                if not self._in_control:
                    advice, waiting_for = Advice.HOLD, "RealFlight to accept our controller"
                elif passed_s is not None or time.perf_counter() - advised_at > self._limits.pause_s:
                    # Between two frames, the last advice stands.
                    advice, waiting_for = lifecycle.advise(), lifecycle.waiting_for
                    advised_at = advised_at if passed_s is None else time.perf_counter()
                if advice is Advice.START:
                    if lifecycle.never_repositions and not live:
                        log.warning(_GOING_ON)
                    assert lifecycle.state is not None
                    return lifecycle.state, max(time.perf_counter() - began, flown_s)
                if advice is Advice.PRESS_RESET:
                    advice = Advice.HOLD
                    self._press_reset()
            except LinkDown as error:
                if not (self._ever_connected or isinstance(error, LinkDropped)):
                    raise
                self._connected, waiting_for = False, f"the Link to come back. {str(error).rstrip('.')}"
                time.sleep(RETRY_S)
            waited_s = time.perf_counter() - began
            if max(waited_s, flown_s) > self._limits.timeout_s:
                limit = f"{self._limits.timeout_s:g} s (env.readiness.timeout_s)"
                raise NotReady(f"Gave up after {limit} of waiting for {waiting_for}.")
            if waited_s > reminders * REMIND_S:
                reminders += 1
                log.info("Waiting for %s.", waiting_for)

    def _press_reset(self) -> None:
        if hasattr(self.client, "reset_aircraft"):
            with contextlib.suppress(SoapFault):  # as good as ignored
                self.client.reset_aircraft()

    def _poll(self, action: RFControlAction) -> float | None:
        """Show the life cycle one more state. Returns the physics time flown, or None for a repeat."""
        if not self._connected:
            self.client.connect()
            self._connected = self._ever_connected = True
            self._frames_connected = 0
        before, state = self._lifecycle.state, self._exchange(action)
        event = self._see(state)
        if event is Event.REPEAT:
            time.sleep(POLL_S)
            return None
        if before is None or event is not Event.FRAME:
            return 0.0
        return state.m_currentPhysicsTime_SEC - before.m_currentPhysicsTime_SEC

    def _see(self, state: FlightAxisState) -> Event:
        """Show the life cycle a state, and work out whether our sticks still reach the aircraft."""
        event = self._lifecycle.see(state, self._flown.throttle)
        if event is not Event.REPEAT and self._lifecycle.sample:
            self._reset_pilot.see(self._lifecycle.sample, follows=event is Event.FRAME)
        self._battery.see(state, event)
        self._transmitter = state.m_channelValues_0to1
        if self._limits.restart == "free" and self._channels_set and isinstance(self.client, RFLinkClient):
            self.client.channels = self._channels_set.following(self._transmitter)  # for flaps and gear
        self._reports_control |= state.m_flightAxisControllerIsActive
        if self._reports_control:
            self._in_control = state.m_flightAxisControllerIsActive
            dropped = not self._in_control and self._frames_connected >= FLAG_LAG_FRAMES
        else:  # with no flag to go by, assume that every reposition drops the controller
            dropped = event is Event.REPOSITION and self._frames_connected > 0
            self._in_control = not dropped
        self._connected &= not dropped
        self._frames_connected += event is not Event.REPEAT
        return event

    def _exchange(self, action: RFControlAction) -> FlightAxisState:
        asked_at = time.perf_counter()
        self._flown, self._sticks = self._sticks, action
        try:
            state = self.client.step(action)
        except SoapFault as fault:
            if fault.detail != soap.NOT_INJECTED[1]:
                raise
            self._connected = False
            raise LinkDown(f"{fault}. Did RealFlight restart?") from None
        self._pacer.see(state.m_currentPhysicsTime_SEC, state.m_currentPhysicsSpeedMultiplier, asked_at)
        return state

    def _command(self, state: FlightAxisState) -> Command:
        source = self.target_source
        if source.is_catching:
            source.drag(self._convert(state))
            source.restart_routine()  # which waits for the hover
        elapsed_s = np.array([state.m_currentPhysicsTime_SEC - self._started_s])
        return source.command(elapsed_s, _persons_sticks(state))

    def _convert(self, state: FlightAxisState) -> FlightState:
        converted = state.to_flight_state()
        if self._damage_flag_stuck:  # it was up on a fresh aircraft, so it tells us nothing
            converted.lost_components[:] = False
        return converted


def _persons_sticks(state: FlightAxisState) -> Batch:
    sticks = RFControlAction.from_channels(state.m_channelValues_0to1)
    return np.array([(sticks.aileron, sticks.elevator, sticks.throttle, sticks.rudder)])


def _with_transmitter(step: Step, state: FlightAxisState) -> Step:
    return replace(step, transmitter=_persons_sticks(state), channels=np.array([state.m_channelValues_0to1]))
