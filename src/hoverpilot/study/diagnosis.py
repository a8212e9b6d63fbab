"""What `doctor` finds out about a Link, and the setting that mends each fault."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hoverpilot.envs.lifecycle import Event, classify
from hoverpilot.envs.pacer import POLL_S
from hoverpilot.envs.realflight import RealFlightEnv
from hoverpilot.envs.settings import Readiness, Task
from hoverpilot.link import FlightAxisState, LinkBusy, LinkError, RFControlAction, RFLinkClient
from hoverpilot.link.identities import TOLERANCES, frame_errors
from hoverpilot.pilots.explorer import Explorer
from hoverpilot.pilots.flying import fly_for

MIN_FRAME_RATE_HZ = 50.0
MAX_ROUND_TRIP_MS = 15.0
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
    "Enable Link in RealFlight 8 or 9 under Simulation > Settings > Physics, or in Evolution "
    "under Settings > "
    "Physics > Quality. Restart RealFlight, open TCP 18083 in its firewall, and check simulator.host and "
    "simulator.port."
)


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    found: str
    mend: str = ""
    numbers: dict[str, Any] = field(default_factory=dict)


def listen(client: RFLinkClient, seconds: float) -> Iterator[Check]:
    """Drives no channel."""
    states: list[FlightAxisState] = []
    trips_ms = []
    try:
        client.connect()
        until = time.monotonic() + seconds
        while time.monotonic() < until or len(states) < 3:
            sent = time.perf_counter()
            states.append(client.step(None))
            trips_ms.append(1000 * (time.perf_counter() - sent))
            time.sleep(POLL_S)
    except LinkError as error:
        cause = str(error).partition(" Is RealFlight")[0]
        yield Check("link", False, cause, "" if isinstance(error, LinkBusy) else _ENABLE)
        return
    last = states[-1]
    yield Check(
        "link", True, f"{client.address} answers", numbers={name: getattr(last, name) for name in FLAGS}
    )

    steps = np.diff([state.m_currentPhysicsTime_SEC for state in states])
    running = bool((steps > 0).any())
    mend = (
        "Close any menu and unpause. Under Settings > Physics, turn off pausing in the "
        "background and in menus."
    )
    yield Check("physics", running, "running" if running else "its clock stands still", mend)
    if running:
        rate_hz = 1 / float(np.median(steps[steps > 0]))
        mend = "Lower RealFlight's graphics quality, and close other programs."
        yield Check("frame rate", rate_hz >= MIN_FRAME_RATE_HZ, f"{rate_hz:.0f} Hz", mend, {"hz": rate_hz})
    median, worst = float(np.median(trips_ms)), max(trips_ms)
    mend = "Use a cable instead of Wi-Fi, or run HoverPilot on RealFlight's machine."
    yield Check(
        "round trip",
        median <= MAX_ROUND_TRIP_MS,
        f"{median:.1f} ms, at worst {worst:.1f}",
        mend,
        {"median_ms": median, "worst_ms": worst},
    )
    speed = last.m_currentPhysicsSpeedMultiplier
    keeps_up = speed * median <= max(MAX_ROUND_TRIP_MS, median)
    yield Check(
        "physics speed",
        keeps_up,
        f"{speed:.0%}",
        "Set the physics speed to 100% under Settings > Physics.",
        {"multiplier": speed},
    )


class _Tapped:
    """A client that keeps every state."""

    def __init__(self, client: RFLinkClient) -> None:
        self.connect, self.close, self.reset_aircraft = client.connect, client.close, client.reset_aircraft
        self._client = client
        self.states: list[FlightAxisState] = []

    def step(self, action: RFControlAction) -> FlightAxisState:
        self.states.append(self._client.step(action))
        return self.states[-1]


def probe(client: RFLinkClient, task: Task, pilot: Explorer, seconds: float) -> Iterator[Check]:
    """Flies pulses, presses reset, and then crashes on purpose."""
    tapped, limits = _Tapped(client), task.env.readiness
    env = RealFlightEnv(task, lambda: tapped)
    flown = [tapped.states[-1] for _ in fly_for(env, pilot, seconds)]
    aircraft = pilot.model.estimate()
    effects = {
        "aileron": aircraft.roll_authority,
        "elevator": aircraft.pitch_authority,
        "throttle": aircraft.throttle_sign,
        "rudder": aircraft.yaw_authority,
    }
    signs = {
        name: "no effect" if abs(effect) < 0.6 else "normal" if effect > 0 else "reversed"
        for name, effect in effects.items()
    }
    found = ", ".join(f"{name} {sign}" for name, sign in signs.items())
    mend = "Enable all four controls in the Hover Trainer, or set env.controls to those that are."
    working = all(signs[name] != "no effect" for name in task.env.controls)
    yield Check("controls", working, found, mend, {"signs": signs, "trim": aircraft.trim})

    misses = frame_errors(flown)
    wrong = [name for name, miss in misses.items() if miss > TOLERANCES[name]]
    mend = "HoverPilot misreads this RealFlight's frames. Please send doctor.json with a bug report."
    yield Check(
        "frames",
        not wrong,
        f"{', '.join(wrong)} do not agree" if wrong else "all four identities hold",
        mend,
        misses,
    )

    client.connect()
    tapped.step(hold := RFControlAction(*limits.hold))
    client.reset_aircraft()
    honoured = _until_repositioned(tapped, hold, limits, limits.reset_wait_s)[1]
    yield Check(
        "ResetAircraft",
        True,
        "honoured" if honoured else "ignored, so each restart will be a crash",
        numbers={"honoured": honoured},
    )

    client.connect()
    crash, repositioned = _until_repositioned(
        tapped, RFControlAction(throttle=aircraft.throttle_sign < 0), limits, limits.timeout_s
    )
    down = [
        state.m_currentPhysicsTime_SEC
        for state in crash
        if state.m_altitudeAGL_MTR <= limits.wreck_altitude_m
    ]
    delay_s = crash[-1].m_currentPhysicsTime_SEC - down[0] if repositioned and down else None
    found = (
        f"{delay_s:.1f} s after a crash"
        if delay_s is not None
        else "at once"
        if repositioned
        else "never came"
    )
    mend = "Start the Airplane Hover Trainer with all four controls enabled, or use env/readiness=live."
    yield Check("reset", repositioned or limits.restart == "continue", found, mend, {"delay_s": delay_s})
    changes = _flag_changes(crash)
    changed = [name for name, timeline in changes.items() if len(timeline) > 1]
    yield Check("flags", True, f"through a crash, {', '.join(changed) or 'none'} changed", numbers=changes)


def _until_repositioned(
    client: _Tapped, action: RFControlAction, limits: Readiness, seconds: float
) -> tuple[Sequence[FlightAxisState], bool]:
    states, deadline = [client.states[-1]], time.monotonic() + limits.timeout_s
    while (
        states[-1].m_currentPhysicsTime_SEC - states[0].m_currentPhysicsTime_SEC < seconds
        and time.monotonic() < deadline
    ):
        states.append(client.step(action))
        event = classify(states[-2], states[-1], limits)
        if event is Event.REPOSITION:
            return states, True
        if event is Event.REPEAT:
            time.sleep(POLL_S)
    return states, False


def _flag_changes(states: Sequence[FlightAxisState]) -> dict[str, list[tuple[float, object]]]:
    """Each flag's first value and its first changes, in seconds from the throttle closing."""
    timelines: dict[str, list[tuple[float, object]]] = {name: [] for name in FLAGS}
    for state in states:
        for name, timeline in timelines.items():
            if not timeline or (timeline[-1][1] != getattr(state, name) and len(timeline) < 20):
                timeline.append(
                    (
                        round(state.m_currentPhysicsTime_SEC - states[0].m_currentPhysicsTime_SEC, 3),
                        getattr(state, name),
                    )
                )
    return timelines
