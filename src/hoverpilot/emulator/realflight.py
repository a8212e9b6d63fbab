"""RealFlight as the Link sees it: a clock, a controller, and an answer to each call. No sockets here."""

import bisect
import itertools
import random
import re
import time
from collections.abc import Callable
from typing import Literal

import numpy as np

from hoverpilot.emulator import telemetry
from hoverpilot.emulator.settings import UNTOUCHED, EmulatorConfig, Hold
from hoverpilot.emulator.trainer import Trainer
from hoverpilot.link import FlightAxisState, ProtocolError, RFControlAction, SoapFault, soap
from hoverpilot.physics.conditions import Disturbance
from hoverpilot.physics.single import Motion, Physics, spawn_sticks
from hoverpilot.physics.starts import draw_catches

LONG_FRAME_S = 0.06
LONG_FRAME_SHARE = 0.01
MAX_CATCH_UP_S = 2.0
NO_INPUT = 0.5
Mishap = Literal["pause", "restart", "drop", "hang"]
_CALM = Disturbance()


class Emulator:
    """`on_event(kind, physics_time_s)` hears of each spawn, crash, takeoff and mishap."""

    def __init__(
        self,
        physics: Physics,
        config: EmulatorConfig,
        seed: int = 0,
        disturbance: Disturbance = _CALM,
        on_event: Callable[[str, float], None] = lambda kind, time_s: None,
        catch: float = 0.0,
        radio: Callable[[], Hold] | None = None,
    ) -> None:
        """`catch` is the share of flights that begin high up, in any attitude. `radio` is a person."""
        self.quirks, self._script, self._radio = config.quirks, config.transmitter or (UNTOUCHED,), radio
        self._speed = config.physics_speed
        self.lockstep = config.clock == "lockstep"
        self._on_event = on_event
        self._rng = random.Random(seed)
        self.time_s, self._run_s = 100.0, 0.0
        self._frame_s = self._draw_frame()
        self._owed_s = 0.0
        self._synced_at = time.perf_counter()
        self._outage: tuple[Mishap, float] = ("pause", 0.0)
        self._idle = spawn_sticks(physics, cold=True)  # nobody is holding the transmitter
        self._channels = list(RFControlAction(*UNTOUCHED.sticks).to_channels())
        self._reset_pressed = self._controlled = False
        self._start, self._catch, self._catch_rng = config.start, catch, np.random.default_rng(seed)
        rng = random.Random(self._rng.random())
        heading = 0.0 if radio else None  # a person stands to the south, and so sees the aircraft's top
        self.trainer = Trainer(
            physics, self.quirks, disturbance, rng, self._report, self._draw_start, heading
        )
        self.injected = self._controlled = self.quirks.stale_injection
        every = (
            self.quirks.pause_every_s,
            self.quirks.restart_every_s,
            self.quirks.drop_every_s,
            self.quirks.hang_every_s,
        )
        kinds: tuple[Mishap, ...] = ("pause", "restart", "drop", "hang")
        self._mishaps = [(kind, mean_s) for kind, mean_s in zip(kinds, every, strict=True) if mean_s]

    @property
    def outage(self) -> Mishap | None:
        kind, until = self._outage
        return kind if time.perf_counter() < until else None

    def transmitter(self) -> tuple[float, ...]:
        """As on most 3D models, channel 5 carries the aileron, and a channel with no switch has no input."""
        ends_s = list(itertools.accumulate(hold.seconds for hold in self._script[:-1]))
        hold = self._radio() if self._radio else self._script[bisect.bisect(ends_s, self._run_s)]
        switches = {channel for one in self._script for channel in one.switches_on}
        sticks = RFControlAction(*hold.sticks).to_channels()[:4]
        unswitched = dict.fromkeys(range(5, 13), NO_INPUT) | {5: sticks[0]}
        return *sticks, *(unswitched | {one: float(one in hold.switches_on) for one in switches}).values()

    def suffer(self, mishap: Mishap) -> None:
        """Begin a mishap that lasts `quirks.outage_s` of wall time."""
        self._outage = mishap, time.perf_counter() + self.quirks.outage_s
        self._on_event(mishap, self.time_s)
        if mishap == "restart":
            self.time_s = 0.0
            self.injected = self._controlled = False
            self.trainer.spawn()

    def catch_up(self) -> None:
        """In real time, run the frames that the wall clock has made due."""
        now = time.perf_counter()
        elapsed, self._synced_at = now - self._synced_at, now
        if not self.lockstep:
            self._run(min(elapsed, MAX_CATCH_UP_S) * self._speed)

    def answer(self, request: bytes) -> tuple[str, bytes]:
        """The HTTP status and body for one request's body."""
        try:
            return "200 OK", self._dispatch(request)
        except SoapFault as fault:
            return "500 Internal Server Error", soap.encode_fault(fault.summary, fault.detail)
        except ProtocolError as error:
            return "500 Internal Server Error", soap.encode_fault("Bad request", str(error))

    def _dispatch(self, request: bytes) -> bytes:
        call = soap.parse_body(request)
        name = call.tag.rpartition("}")[2]
        match name:
            case soap.EXCHANGE:
                reply = soap.encode_state(self.exchange(soap.parse_exchange(call)))
                has_three = self.quirks.three_digit_exponents
                return re.sub(rb"(\dE[-+])(\d\d<)", rb"\g<1>0\2", reply) if has_three else reply
            case soap.INJECT:
                if self.injected:
                    raise SoapFault(*soap.ALREADY_INJECTED)
                self.inject()
            case soap.RESTORE:
                if not self.injected:
                    raise SoapFault(*soap.NOTHING_TO_RESTORE)
                self.injected = self._controlled = False
                self._channels = list(RFControlAction(*UNTOUCHED.sticks).to_channels())
            case soap.RESET:
                self.press_reset()
            case _:
                raise ProtocolError(f"there is no call {name[:60]!r}")
        return soap.encode_acknowledgement(name)

    def inject(self) -> None:
        self.injected = self._controlled = True

    def press_reset(self) -> None:
        if self.quirks.reset_aircraft == "honoured" and not self.quirks.never_resets:
            self._reset_pressed = True

    def exchange(self, driven: dict[int, float]) -> FlightAxisState:
        """Sets the channels that are driven, by number, and returns the state from before they act."""
        if not self.injected:
            raise SoapFault(*soap.NOT_INJECTED)
        quirks = self.quirks
        state = telemetry.report(
            self.trainer,
            time_s=self.time_s,
            speed=self._speed,
            transmitter=(transmitter := self.transmitter())[: 8 if quirks.eight_channels else 12],
            flags=not quirks.flags_stuck,
            locked=quirks.flickering_lock and self._rng.random() < 0.1,
            active=self._controlled,
            reset=self._reset_pressed,
        )
        self._channels = [driven.get(number, idle) for number, idle in enumerate(transmitter[:4])]
        if channel := quirks.second_aileron:
            sent = driven.get(abs(channel) - 1)
            left = transmitter[0]  # the transmitter's own mix drives it properly
            if sent is not None:
                left = sent if channel > 0 else 1 - sent
            self._channels[0] = (self._channels[0] + left) / 2
        if self.lockstep and self._rng.random() >= quirks.repeated_times:
            self._run(self._frame_s + quirks.latency_s)
        return state

    def _run(self, seconds: float) -> None:
        self._owed_s += seconds
        action = RFControlAction.from_channels(self._channels)
        sticks = action.aileron, action.elevator, action.throttle, action.rudder
        while self._owed_s >= self._frame_s - 1e-9:
            if self.outage in ("pause", "restart"):
                self._owed_s = 0.0
                return
            dt, self._frame_s = self._frame_s, self._draw_frame()
            self._owed_s -= dt
            self.time_s, self._run_s = self.time_s + dt, self._run_s + dt
            if self._reset_pressed:
                self._reset_pressed = False
                self.trainer.spawn()
            else:
                self.trainer.advance(sticks if self._controlled else self._idle, dt)
            for mishap, mean_s in self._mishaps:
                if self._rng.random() < dt / mean_s and not self.outage:
                    self.suffer(mishap)

    def _draw_start(self) -> Motion | None:
        if self._catch_rng.random() < self._catch:
            return Motion(**{name: one[0].tolist() for name, one in draw_catches(1, self._catch_rng).items()})
        return self._start.motion if self._start else None

    def _draw_frame(self) -> float:
        usual_s = 1 / self.quirks.frame_rate_hz
        if not self.quirks.uneven_frames:
            return usual_s
        if self._rng.random() < LONG_FRAME_SHARE:
            return LONG_FRAME_S
        return self._rng.uniform(usual_s / 2, 1.5 * usual_s)

    def _report(self, kind: str) -> None:
        if kind == "spawn":
            self._controlled &= not self.quirks.reset_drops_controller
            self._frame_s = max(self._frame_s, self.quirks.reset_gap_s)
        self._on_event(kind, self.time_s)
