"""Checks a Link by listening to it and by flying over it. Each fault comes with its remedy."""

import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from hoverpilot.diagnosis.channel_probe import ChannelProbe
from hoverpilot.envs.lifecycle import Event, classify
from hoverpilot.envs.pacer import POLL_S, too_slow
from hoverpilot.envs.realflight import RETRY_S, NotReady, RealFlightEnv
from hoverpilot.envs.settings import Task
from hoverpilot.flight import CONTROLS
from hoverpilot.flight.ground import STILL_M_S
from hoverpilot.link import FlightAxisState, LinkBusy, LinkDropped, LinkError, RFControlAction, RFLinkClient
from hoverpilot.link.identities import TOLERANCES, frame_errors
from hoverpilot.pilots.excitation import ExcitationPilot
from hoverpilot.pilots.flying import fly_for

MAX_ROUND_TRIP_MS = 15.0
PATIENCE_S = 3.0  # how long to retry a server that accepts connections and drops them
FLAGS = (
    "m_isLocked",
    "m_hasLostComponents",
    "m_anEngineIsRunning",
    "m_isTouchingGround",
    "m_flightAxisControllerIsActive",
    "m_resetButtonHasBeenPressed",
    "m_currentAircraftStatus",
)
_ENABLE = (
    "Enable Link in RealFlight 8 or 9 under Simulation > Settings > Physics, or in Evolution under "
    "Settings > Physics > Quality. Restart RealFlight, open TCP 18083 in its firewall, and check "
    "simulator.host and simulator.port."
)
CONFIRM_S = 18.0


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    found: str
    mend: str = ""
    numbers: dict[str, Any] = field(default_factory=dict)


def listen(client: RFLinkClient, seconds: float, rate_hz: float) -> Iterator[Check]:
    """Yields the checks that need only listen to the Link, without driving any channel."""
    states: list[FlightAxisState] = []
    trips_ms = []
    try:
        _connect(client)
        until = time.perf_counter() + seconds
        while time.perf_counter() < until or len(states) < 3:
            sent = time.perf_counter()
            states.append(client.step(None))
            trips_ms.append(1000 * (time.perf_counter() - sent))
            time.sleep(POLL_S)
    except LinkError as error:
        cause = str(error).partition(" Is RealFlight")[0]
        yield Check("link", False, cause, "" if isinstance(error, LinkBusy) else _ENABLE)
        return
    last = states[-1]
    flags = {name: getattr(last, name) for name in FLAGS}
    yield Check("link", True, f"{client.address} answers", numbers=flags)

    yield _channels(np.array([state.m_channelValues_0to1 for state in states]))

    steps = np.diff([state.m_currentPhysicsTime_SEC for state in states])
    running = bool((steps > 0).any())
    mend = (
        "Close any menu and unpause. Under Settings > Physics, turn off pausing in the "
        "background and in menus."
    )
    yield Check("physics", running, "running" if running else "its clock stands still", mend)
    if running:
        frame_s = float(np.median(steps[steps > 0]))
        slow = too_slow(frame_s, rate_hz)
        yield Check("frame rate", not slow, f"{1 / frame_s:.0f} Hz", slow or "", {"hz": 1 / frame_s})
    median, worst = float(np.median(trips_ms)), max(trips_ms)
    mend = "Use a cable instead of Wi-Fi, or run HoverPilot on RealFlight's machine."
    found, numbers = f"{median:.1f} ms, at worst {worst:.1f}", {"median_ms": median, "worst_ms": worst}
    yield Check("round trip", median <= MAX_ROUND_TRIP_MS, found, mend, numbers)
    speed = last.m_currentPhysicsSpeedMultiplier
    keeps_up = speed * median <= max(MAX_ROUND_TRIP_MS, median)
    mend = "Set the physics speed to 100% under Settings > Physics."
    yield Check("physics speed", keeps_up, f"{speed:.0%}", mend, {"multiplier": speed})


def _channels(values: np.ndarray) -> Check:
    """Reports the value of each transmitter channel, or its range if it moved."""
    low, high = values.min(axis=0).round(2).tolist(), values.max(axis=0).round(2).tolist()
    spans = [f"{a:g}" if a == b else f"{a:g}..{b:g}" for a, b in zip(low, high, strict=True)]
    found = ", ".join(f"ch{number}={span}" for number, span in enumerate(spans, start=1))
    return Check("transmitter", True, found, numbers={"low": low, "high": high})


def _connect(client: RFLinkClient) -> None:
    deadline = time.perf_counter() + PATIENCE_S
    while True:
        try:
            return client.connect()
        except LinkDropped:
            if time.perf_counter() > deadline:
                raise
            time.sleep(RETRY_S)


class _Tapped:
    """A client that keeps every state, and can leave the reset button alone."""

    def __init__(self, client: RFLinkClient) -> None:
        self.connect, self.close = client.connect, client.close
        self._client = client
        self.states: list[FlightAxisState] = []
        self.presses_reset = True

    def reset_aircraft(self) -> None:
        if self.presses_reset:
            self._client.reset_aircraft()

    def step(self, action: RFControlAction) -> FlightAxisState:
        self.states.append(self._client.step(action))
        return self.states[-1]


def probe(client: RFLinkClient, task: Task, pilot: ExcitationPilot, seconds: float) -> Iterator[Check]:
    """Yields the checks that need a flight: it pulses the sticks, presses reset, and crashes on purpose."""
    tapped, limits = _Tapped(client), task.env.readiness
    env = RealFlightEnv(task, lambda: tapped)
    flown = [tapped.states[-1] for _ in fly_for(env, pilot, seconds)]
    aircraft = pilot.model.estimate()
    roll, pitch, yaw = aircraft.roll_authority, aircraft.pitch_authority, aircraft.yaw_authority
    signs = {
        name: "no effect" if abs(effect) < 0.6 else "normal" if effect > 0 else "reversed"
        for name, effect in zip(CONTROLS, (roll, pitch, aircraft.throttle_sign, yaw), strict=True)
    }
    found = ", ".join(f"{name} {sign}" for name, sign in signs.items())
    mend = "Enable all four controls in the Hover Trainer, or set env.controls to those that are."
    working = all(signs[name] != "no effect" for name in task.env.controls)
    yield Check("controls", working, found, mend, {"signs": signs, "trim": aircraft.trim})

    yield _check_channels(client, env, pilot, 2 * seconds)

    misses = frame_errors(flown)
    wrong = [name for name, miss in misses.items() if miss > TOLERANCES[name]]
    mend = "HoverPilot misreads this RealFlight's frames. Please send doctor.json with a bug report."
    found = f"{', '.join(wrong)} do not agree" if wrong else "all four identities hold"
    yield Check("frames", not wrong, found, mend, misses)

    states, repositioned = _restart(env, tapped)
    # The throttle is closed only after this wait, so an earlier reset must have come from the button.
    honoured = repositioned and _duration_s(states) <= limits.reset_wait_s + limits.fresh_s
    found = "honoured" if honoured else "ignored, so each restart will be a crash"
    yield Check("ResetAircraft", True, found, numbers={"honoured": honoured})

    tapped.presses_reset = False
    crash, repositioned = _restart(env, tapped)
    delay_s = _lay_still_s(crash) if repositioned else None
    found = f"{delay_s:.1f} s after a crash" if delay_s else "at once" if repositioned else "never came"
    mend = "Start the Airplane Hover Trainer with all four controls enabled, or use env/readiness=live."
    yield Check("reset", repositioned or limits.restart == "continue", found, mend, {"delay_s": delay_s})
    changes = _flag_changes(crash)
    changed = [name for name, timeline in changes.items() if len(timeline) > 1]
    yield Check("flags", True, f"through a crash, {', '.join(changed) or 'none'} changed", numbers=changes)


def _check_channels(
    client: RFLinkClient, env: RealFlightEnv, pilot: ExcitationPilot, seconds: float
) -> Check:
    channels_set = client.channels
    pulses = ChannelProbe(channels_set)
    # In a short flight, about one probe in fifty finds a channel by chance. So any finding is flown again.
    for flight_s in (seconds, CONFIRM_S):
        for _, info in fly_for(env, pilot, flight_s):
            if info["episode_lifecycle"]["phase"] == "started":
                pulses.begin_flight()
            client.channels = channels_set if info.get("termination_reason") else pulses.see(env.current)
        client.channels = channels_set
        if not (acting := pulses.acting()):
            break
    found = ", ".join(f"channel {name[2:]} acts as the {copy.lstrip('-')}" for name, copy in acting.items())
    setting = " ".join(f"simulator.channels.{name}={copy}" for name, copy in acting.items())
    found = found or "none that is held constant moves the aircraft"
    return Check("channels 5-12", not acting, found, f"Give each command {setting}", dict(acting))


def _restart(env: RealFlightEnv, client: _Tapped) -> tuple[Sequence[FlightAxisState], bool]:
    """Resets the env, and returns the states up to the spawn, and whether the trainer reset the aircraft."""
    first = len(client.states)
    try:
        repositioned = env.reset()[1]["episode_start_reason"] in ("trainer_reset", "took_off")
    except NotReady:
        repositioned = False
    states = client.states[first:]
    events = [classify(*pair, env.task.env.readiness) for pair in itertools.pairwise(states)]
    spawns = [row for row, event in enumerate(events, 1) if event is Event.REPOSITION]
    return states[: spawns[-1] + 1] if spawns else states, repositioned


def _duration_s(states: Sequence[FlightAxisState]) -> float:
    return states[-1].m_currentPhysicsTime_SEC - states[0].m_currentPhysicsTime_SEC


def _lay_still_s(states: Sequence[FlightAxisState]) -> float:
    """Returns how long the wreck lay still, as the longest time for which the aircraft kept its height."""
    stretches = groupby(states, lambda state: abs(state.velocity[2]) < STILL_M_S)
    return max((_duration_s(list(stretch)) for still, stretch in stretches if still), default=0.0)


def _flag_changes(states: Sequence[FlightAxisState]) -> dict[str, list[tuple[float, object]]]:
    """Each flag's first value and its first changes, in seconds from the start of the crash."""
    timelines: dict[str, list[tuple[float, object]]] = {name: [] for name in FLAGS}
    for state in states:
        for name, timeline in timelines.items():
            if not timeline or (timeline[-1][1] != getattr(state, name) and len(timeline) < 20):
                timeline.append((round(_duration_s([states[0], state]), 3), getattr(state, name)))
    return timelines
