"""`make bench`: speeds side by side, as ratios. The argument is the Python of the peers' venv."""

import io
import json
import math
import os
import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import yaml
from common import ROOT, publish, read, scratch, table

RELEASE = "1c1a4a4"
NOW, THEN = "now", "release"  # the folders that each works in
ROUNDS = 3
Rows = Iterator[tuple[str, str, str, str]]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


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


def command(who: str, *arguments: str, until: str | None = None) -> Cost:
    """To its end, or to a line that it prints."""
    env = {key: value for key, value in os.environ.items() if key != "MLFLOW_TRACKING_URI"}
    env |= {"PYTHONPATH": str(Path(RELEASE, "src").resolve())} if who == THEN else {}
    words, began = [sys.executable, "-m", "hoverpilot", *arguments], time.perf_counter()
    with subprocess.Popen(words, cwd=who, env=env, stdout=subprocess.PIPE, text=True) as process:
        reached = any(until and until in line for line in process.stdout)
        if reached:
            process.kill()
        _, status, usage = os.wait4(process.pid, 0)
    assert reached or status == 0, arguments
    return Cost(time.perf_counter() - began, usage.ru_maxrss / 1024)


def both(
    name: str, *arguments: str, rounds: int = ROUNDS, until: str | None = None
) -> tuple[list[Cost], ...]:
    """Turn about, with the outputs in folders `name` and a number."""
    costs = [
        [
            command(who, *(one.format(n) for one in arguments), f"out={name}{n}", until=until)
            for who in (NOW, THEN)
        ]
        for n in range(rounds)
    ]
    return tuple(map(list, zip(*costs, strict=True)))


def timed(
    title: str, costs: tuple[list[Cost], ...], notes: Sequence[str] = ("", "")
) -> tuple[str, str, str, str]:
    now, then = ([cost.seconds for cost in own] for own in costs)
    ours, theirs = (spread(own, "{:.0f} s") + note for own, note in zip((now, then), notes, strict=True))
    return title, ours, f"{RELEASE}: {theirs}", f"{ratios(then, now)} faster"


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
    now, then = ([cost.megabytes for cost in own] for own in default)
    yield (
        "Its peak memory",
        spread(now, "{:.0f} MB"),
        f"{RELEASE}: " + spread(then, "{:.0f} MB"),
        ratios(now, then),
    )
    sac = both("sac", "train", "reward=aggressive", "algo=sac", "seed={}")
    yield timed("`train reward=aggressive algo=sac`", sac, scores("sac"))
    for who in (NOW, THEN):
        many_runs(Path(who))
    yield timed("`compare` on 120 runs", both("report", "compare", "runs=many", rounds=1))
    real_time = ("simulator.physics=jsbsim", "simulator.clock=realtime")
    tuned = both("plane", "autotune", *real_time, rounds=1, until="The policy was ready")
    yield timed("`autotune` in real time, to its policy", tuned)


def many_runs(folder: Path) -> None:
    """Twelve designs of ten seeds, as copies of the default runs."""
    for number in range(120):
        run = shutil.copytree(folder / f"default{number % ROUNDS}", folder / "many" / str(number))
        plan = yaml.safe_load((run / "config.yaml").read_bytes()) | {
            "name": f"d{number // 10}",
            "seed": number,
        }
        (run / "config.yaml").write_text(yaml.safe_dump(plan), "utf-8")


def learning(peers: str) -> Rows:
    for name in ("ppo", "sac"):
        ours, sbx = (json.loads(script(peers, "learning_time.py", who, name)) for who in ("ours", "sbx"))
        yield (
            f"{name.upper()}, learning to 95% of `calm`",
            spread(ours["seconds"], "{:.1f} s"),
            f"SBX: {spread(sbx['seconds'], '{:.1f} s')}, after {sbx['compiled_s']:.0f} s of compiling",
            f"{median(sbx['seconds']) / median(ours['seconds']):.1f}× faster; "
            f"{(median(sbx['seconds']) + sbx['compiled_s']) / median(ours['seconds']):.1f}× with compiling",
        )


if __name__ == "__main__":
    peers = str(Path(sys.argv[1]).absolute())
    rows = []
    with scratch() as folder:
        with tarfile.open(
            fileobj=io.BytesIO(subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT))
        ) as source:
            source.extractall(RELEASE, filter="data")
        for who in (NOW, THEN):
            Path(who).mkdir()
        for part in (envs(peers), commands(), learning(peers)):
            for row in part:
                print(*row, sep=" | ", flush=True)
                rows.append(row)
    publish("performance.md", "speed", table(["Measure", "HoverPilot", "Against", "Ratio"], rows))
