"""1,000 episodes with the quirks mixed at random, judged from the emulator's own record."""

import gc
import logging
import math
import random
import sys
from collections import Counter

import psutil
from common import publish, table

from hoverpilot import config, factory
from hoverpilot.emulator import Emulator
from hoverpilot.envs.realflight import NotReady, RealFlightEnv
from hoverpilot.link import RFLinkClient, soap

EMULATORS, EPISODES_EACH = 50, 20
FRESH_S, ENDS_WITHIN_S = 0.35, 0.3
SWITCHES = (
    "flags_stuck", "reset_drops_controller", "flickering_lock", "sliding_wreck", "spawn_above_wreck",
    "eight_channels", "three_digit_exponents", "split_replies", "uneven_frames", "stale_injection",
    "cold_motor",
)  # fmt: skip
CHOICES = dict.fromkeys(SWITCHES, ("true", "false")) | {
    "floor": ("low", "stands", "breaks"),
    "floor_clearance_m": (0.4, 0.64, 1.2),
    "reset_aircraft": ("honoured", "ignored"),
    "reset_delay_s": (0.1, 1, 3),
    "repeated_times": (0, 0.2),
    "latency_s": (0, 0.017),
    "speed_multiplier": (1, 0.5, 2),
    **{f"{mishap}_every_s": ("null", 40) for mishap in ("pause", "restart", "drop", "hang")},
    "outage_s": (0.6,),
}
HOVER, CATCH, SINK = ((0.78, 0.1, throttle, 0.05) for throttle in (0.65, 0.75, 0.6))
DIVE, TOPPLE, CLIMB = (0, 0, 0, 0), (0, 1, 0.8, 1), (0.78, 0.1, 1, 0.05)
FAULTS = (
    "false starts",
    "missed endings",
    "false endings",
    "missed resets",
    "transitions across an outage",
    "hangs",
)
FLYING = ("spawn", "takeoff")


class Record:
    """The emulator's events, and how many of them had happened when it reported each physics time."""

    def __init__(self) -> None:
        self.events: list[tuple[str, float]] = []
        self.known: dict[float, int] = {}

    def tap(self, emulator: Emulator) -> None:
        answer = emulator.answer

        def answering(request: bytes) -> tuple[str, bytes]:
            self.known[emulator.time_s] = len(self.events)
            return answer(request)

        emulator.answer = answering


def episode(env: RealFlightEnv, emulator: Emulator, record: Record, rng: random.Random) -> set[str]:
    """How it ended, and any faults."""
    info = env.reset()[1]
    now = info["state_summary"]["time_s"]
    before = record.known[now]
    kind, then = [event for event in record.events[:before] if event[0] in (*FLYING, "crash")][-1]
    fresh = kind == "spawn" and now - then <= FRESH_S
    found = set() if (kind in FLYING if emulator.quirks.never_resets else fresh) else {"false starts"}
    action, crashed_s = rng.choice((HOVER, CATCH, SINK, DIVE, TOPPLE, CLIMB)), math.inf
    while True:
        if rng.random() < 0.003:  # somebody presses reset
            emulator.answer(soap.encode_call(soap.RESET))
        info = env.step(action)[-1]
        if info["episode_lifecycle"]["advanced"]:
            now = info["state_summary"]["time_s"]
            for kind, then in record.events[before : record.known[now]]:
                if kind == "crash":
                    crashed_s = min(crashed_s, then)
                elif kind == "spawn":
                    found.add("missed resets")
                elif kind != "takeoff" and then != now:
                    found.add("transitions across an outage")
        if now - crashed_s > ENDS_WITHIN_S:
            found.add("missed endings")
        if reason := info["termination_reason"]:
            in_the_air = crashed_s == math.inf and info["state_summary"]["altitude_m"] > 0.3
            return (
                found
                | {reason}
                | ({"false endings"} if reason == "altitude_too_low" and in_the_air else set())
            )


def soak(seed: int) -> Counter[str]:
    rng, record, counts = random.Random(seed), Record(), Counter[str]()
    quirks = {name: rng.choice(values) for name, values in CHOICES.items()}
    overrides = ["env.episode_s=2"]
    if seed % 10 == 9:  # a trainer that never resets
        quirks["enabled_controls"] = "[throttle]"
        overrides += ["env/readiness=live", "env.controls=[throttle]"]
    settings = [
        "simulator.clock=lockstep",
        f"seed={seed}",
        *(f"simulator.quirks.{k}={v}" for k, v in quirks.items()),
    ]
    with factory.make_emulator(settings, on_event=lambda *event: record.events.append(event)) as server:
        record.tap(server.emulator)
        env = RealFlightEnv(config.load_task(overrides), lambda: RFLinkClient(server.host, server.port, 0.3))
        for _ in range(EPISODES_EACH):
            try:
                found = episode(env, server.emulator, record, rng)
            except NotReady:
                found = {"hangs"}
            counts.update(found)
            if found & {*FAULTS}:
                print(found, settings, record.events[-4:])
        env.close()
    return counts


def main() -> int:
    logging.disable(logging.WARNING)
    process, counts, usage = psutil.Process(), Counter[str](), []
    for seed in range(EMULATORS):
        counts += soak(seed)
        gc.collect()
        usage.append(f"{process.memory_info().rss / 1e6:.0f} MB, {len(process.net_connections())} sockets")
    endings = ", ".join(f"{count} `{name}`" for name, count in counts.most_common() if name not in FAULTS)
    rows = [
        ("Endings", endings),
        *((fault.capitalize(), counts[fault]) for fault in FAULTS),
        (f"In use after {5 * EPISODES_EACH} episodes, and at the end", f"{usage[4]}; {usage[-1]}"),
    ]
    publish("soak", table([f"{EMULATORS * EPISODES_EACH} episodes", ""], rows))
    return int(any(counts[fault] for fault in FAULTS))


if __name__ == "__main__":
    sys.exit(main())
