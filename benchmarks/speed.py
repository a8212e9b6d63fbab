"""`make bench`: speeds side by side, as ratios. The argument is the Python of the peers' venv.

A second argument, `defaults` or `peers`, measures only that table.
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
from statistics import mean, median
from typing import NamedTuple

from common import ROOT, publish, read, scratch, table

RELEASE = "e46ffb0"
NOW, THEN = "now", "release"  # the folders that each works in
ROUNDS = 3
SEEDS = range(20, 25)  # no setting was tuned on these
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


def both(name: str, *arguments: str, seeds: Sequence[int] = SEEDS) -> tuple[list[Cost], ...]:
    """Turn about, with the outputs in folders `name` and a seed."""
    costs = [[command(who, *arguments, f"seed={n}", f"out={name}{n}") for who in (NOW, THEN)] for n in seeds]
    return tuple(map(list, zip(*costs, strict=True)))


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


def defaults() -> Iterator[list[str]]:
    both("warm", "train", "steps=20000", seeds=[0])  # compiles each kernel, and creates each store
    for algo in ("ppo", "sac"):
        for who, costs in zip((NOW, THEN), both(algo, "train", f"algo={algo}"), strict=True):
            results = [read(Path(who, f"{algo}{seed}", "metrics.json")) for seed in SEEDS]
            scores = [[one[f"{exam}/score"] for one in results] for exam in ("scorecard", "calm", "recovery")]
            cells = [f"{mean(each):.1f} ({min(each):.0f} to {max(each):.0f})" for each in scores]
            name = f"`algo={algo}`" + f", release {RELEASE}" * (who == THEN)
            yield [name, *cells, f"{mean(cost.processor_s for cost in costs):.1f} s"]


def learning(peers: str) -> Rows:
    for name in ("ppo", "sac"):
        ours, sbx = (json.loads(script(peers, "learning_time.py", who, name)) for who in ("ours", "sbx"))
        others = {"SBX": sbx}
        if name == "sac":
            others["rl-tools"] = json.loads(script(peers, "rl_tools_time.py"))
        for peer, theirs in others.items():
            ratio = median(theirs["seconds"]) / median(ours["seconds"])
            verdict = f"{ratio:.1f}× as fast"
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
        header = ["`train`", "Scorecard", "`calm`", "`recovery`", "Processor time"]
        if "peers" not in sys.argv[2:]:
            publish("defaults", table(header, defaults()))
        if "defaults" in sys.argv[2:]:
            sys.exit()
        rows = [*envs(peers), *learning(peers)]
    publish("speed", table(["Measure", "HoverPilot", "Peer", "Ratio"], rows))
