"""`make bench`: speeds side by side, as ratios. The argument is the Python of the peers' venv.

The docs get the comparisons with peers. Those with the latest release are only printed.
"""

import io
import json
import math
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from common import ROOT, publish, read, scratch, table

RELEASE = "7020eef"
NOW, THEN = "now", "release"  # the folders that each works in
ROUNDS = 3
Rows = Iterator[tuple[str, str, str, str]]


class Cost(NamedTuple):
    seconds: float
    processor_s: float


def spread(values: Sequence[float], form: str) -> str:
    def show(value: float) -> str:
        return form.format(value) if math.isfinite(value) else "not reached"

    low, high = show(min(values)), show(max(values))
    return low if low == high else f"{show(median(values))} ({low} to {high})"


def ratios(above: Sequence[float], below: Sequence[float]) -> str:
    return spread([a / b for a, b in zip(above, below, strict=True)], "{:.1f}×")


def script(python: str, name: str, *arguments: str) -> str:
    """The last line that it prints."""
    return subprocess.check_output([python, ROOT / "benchmarks" / name, *arguments], text=True).splitlines()[
        -1
    ]


def command(who: str, *arguments: str) -> Cost:
    env = {key: value for key, value in os.environ.items() if key != "MLFLOW_TRACKING_URI"}
    env |= {"PYTHONPATH": str(Path(RELEASE, "src").resolve())} if who == THEN else {}
    words, began = [sys.executable, "-m", "hoverpilot", *arguments], time.perf_counter()
    with subprocess.Popen(words, cwd=who, env=env, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime)


def both(name: str, *arguments: str, rounds: int = ROUNDS) -> tuple[list[Cost], ...]:
    """Turn about, with the outputs in folders `name` and a number."""
    costs = [
        [command(who, *(one.format(n) for one in arguments), f"out={name}{n}") for who in (NOW, THEN)]
        for n in range(rounds)
    ]
    return tuple(map(list, zip(*costs, strict=True)))


def timed(
    title: str, costs: tuple[list[Cost], ...], notes: Sequence[str] = ("", "")
) -> tuple[str, str, str, str]:
    now, then = ([cost.seconds for cost in own] for own in costs)
    ours, theirs = (spread(own, "{:.0f} s") + note for own, note in zip((now, then), notes, strict=True))
    return title, ours, f"{RELEASE}: {theirs}", f"{ratios(then, now)} as fast"


def scores(name: str) -> list[str]:
    results = [[read(Path(who, f"{name}{n}", "metrics.json")) for n in range(ROUNDS)] for who in (NOW, THEN)]
    return [
        f"; at worst {min(one['success_rate'] for one in own):.0%}, and "
        + spread([one["position_rms_m"] for one in own], "{:.3f} m")
        for own in results
    ]


def envs(peers: str) -> Rows:
    pairs = ((sys.executable, "twin"), (peers, "crazyflow"))
    rounds = [
        [float(script(who, "env_rate.py", env, "1024")) / 1e6 for who, env in pairs] for _ in range(ROUNDS)
    ]
    ours, theirs = zip(*rounds, strict=True)
    yield (
        "Env steps a second, 1,024 aircraft",
        spread(ours, "{:.2f}M"),
        "crazyflow: " + spread(theirs, "{:.2f}M"),
        ratios(ours, theirs),
    )


def commands() -> Rows:
    both("warm", "train", "steps=20000", rounds=1)  # compiles each kernel, and creates each store
    default = both("default", "train", "seed={}")
    yield timed("The default run", default, scores("default"))
    sweep = ("train", "-m", "reward=balanced,aggressive,smooth,classic", "seed=0,1,2,3,4")
    typed, (release,) = both("typed", *sweep, rounds=1)
    yield timed("A sweep of 20 runs, as typed", (typed, [release]))
    now = command(NOW, *sweep, "hydra/launcher=basic", "out=serial")  # so that all its time is counted
    yield (
        "That sweep's processor time",
        f"{now.processor_s:.0f} s",
        f"{RELEASE}: {release.processor_s:.0f} s",
        f"{ratios([release.processor_s], [now.processor_s])} as fast",
    )


def learning(peers: str) -> Rows:
    for name in ("ppo", "sac"):
        ours, sbx = (json.loads(script(peers, "learning_time.py", who, name)) for who in ("ours", "sbx"))
        others = {"SBX": sbx}
        if name == "sac":
            others["rl-tools"] = json.loads(script(peers, "rl_tools_time.py"))
        for peer, theirs in others.items():
            ratio = median(theirs["seconds"]) / median(ours["seconds"])
            verdict = f"{ratio:.1f}× faster" if ratio >= 1 else f"{1 / ratio:.1f}× slower"
            compiling = f"after {theirs['compiled_s']:.0f} s of compiling"
            yield (
                f"{name.upper()}, learning to 95% of `calm`",
                spread(ours["seconds"], "{:.1f} s"),
                f"{peer}: {spread(theirs['seconds'], '{:.1f} s')}, {compiling}",
                verdict if math.isfinite(ratio) else "-",
            )


if __name__ == "__main__":
    peers = str(Path(sys.argv[1]).absolute())
    with scratch() as folder:
        with tarfile.open(
            fileobj=io.BytesIO(subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT))
        ) as source:
            source.extractall(RELEASE, filter="data")
        for who in (NOW, THEN):
            Path(who).mkdir()
        for row in commands():
            print(*row, sep=" | ", flush=True)
        rows = [*envs(peers), *learning(peers)]
    publish("speed", table(["Measure", "HoverPilot", "Peer", "Ratio"], rows))
