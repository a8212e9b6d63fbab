"""`make bench`: speeds side by side, as ratios. The argument is the Python of the peers' venv."""

import cProfile
import math
import os
import pstats
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from common import publish, run, scratch, table
from joblib import Parallel, delayed

ENV_RATE = Path(__file__).resolve().with_name("env_rate.py")
Rows = Iterator[tuple[str, str, str, str]]


def spread(values: Sequence[float], form: str) -> str:
    def show(value: float) -> str:
        return form.format(value) if math.isfinite(value) else "not reached"

    low, high = show(min(values)), show(max(values))
    return low if low == high else f"{show(median(values))} ({low} to {high})"


def env_rate(python: str, name: str, count: int) -> float:
    return float(subprocess.check_output([python, ENV_RATE, name, str(count)], text=True).split()[-1]) / 1e6


def command(*arguments: str) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "hoverpilot", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def envs(peers: str) -> Rows:
    rounds = [(env_rate(sys.executable, "twin", 1024), env_rate(peers, "crazyflow", 1024)) for _ in range(5)]
    ours, theirs = zip(*rounds, strict=True)
    yield (
        "Env steps a second, 1,024 aircraft",
        spread(ours, "{:.2f}M"),
        "crazyflow: " + spread(theirs, "{:.2f}M"),
        spread([a / b for a, b in rounds], "{:.1f}"),
    )
    more = env_rate(sys.executable, "twin", 10240)
    yield (
        "Ten times the aircraft",
        f"{more:.2f}M steps a second",
        "1,024 aircraft",
        f"{10 * median(ours) / more:.1f} times the time",
    )


def learning() -> Rows:
    from learning_time import seconds_to  # brings in PyTorch

    give_up_s = 100
    for name, goal in (("ppo", 0.95), ("sac", 0.9)):
        jobs = (
            delayed(seconds_to)(goal, name, seed, give_up_s, tuned=tuned)
            for tuned in (False, True)
            for seed in range(5)
        )
        times = Parallel(-1, batch_size=1)(jobs)
        theirs, ours = times[:5], times[5:]
        ratios = [min(slow, give_up_s) / fast for slow, fast in zip(theirs, ours, strict=True)]
        bound = "at least " * any(map(math.isinf, theirs))
        yield (
            f"{name.upper()} to {goal:.0%} on `calm`",
            spread(ours, "{:.1f} s"),
            f"SB3's defaults, within {give_up_s} s: " + spread(theirs, "{:.0f} s"),
            bound + spread(ratios, "{:.1f}"),
        )


def tracking(folder: Path) -> Rows:
    run("train", folder / "warm-up", "steps=20000")  # imports, and creates the store
    with cProfile.Profile() as profile:
        run("train", folder / "profiled")
    in_tracking_s = sum(
        cumulative_s
        for (file, _, _), (*_, callers) in pstats.Stats(profile).stats.items()
        if Path(file).parent.name == "tracking"
        for (caller, _, _), (*_, cumulative_s) in callers.items()
        if Path(caller).parent.name != "tracking"
    )
    whole_s = pstats.Stats(profile).total_tt
    yield (
        "MLflow, after import, under a profiler",
        f"{in_tracking_s:.2f} s",
        f"the run: {whole_s:.1f} s",
        f"{in_tracking_s / whole_s:.1%}",
    )


def answers() -> Rows:
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name, arguments in (
            ("`--help`", ("train", "--help")),
            ("A config error", ("train", "steps=0")),
            (
                "`doctor`, with nothing listening",
                ("doctor", "simulator.host=127.0.0.1", f"simulator.port={closed.getsockname()[1]}"),
            ),
        ):
            yield name, spread([command(*arguments)[0] for _ in range(5)], "{:.2f} s"), "", ""


def scaling() -> Rows:
    (short_s, short_mb), (long_s, long_mb) = command("train"), command("train", "steps=16000000")
    yield (
        "Ten times the steps",
        f"{long_s:.0f} s, {long_mb:.0f} MB",
        f"the default run: {short_s:.0f} s, {short_mb:.0f} MB",
        f"{long_s / short_s:.1f} times the time",
    )
    fits_s = []
    for seconds in (60, 600):
        command("collect", "simulator=twin", f"seconds={seconds}", f"out={seconds}")
        fits_s.append(command("identify", f"flights={seconds}", f"out=fit{seconds}")[0])
        assert Path(f"fit{seconds}/aircraft.yaml").is_file()
    yield (
        "Fitting ten times the flight",
        f"{fits_s[1]:.0f} s for 600 s",
        f"{fits_s[0]:.0f} s for 60 s",
        f"{fits_s[1] / fits_s[0]:.1f} times the time",
    )


if __name__ == "__main__":
    peers = str(Path(sys.argv[1]).absolute())
    rows = []
    with scratch() as folder:
        # A child's peak memory starts from its parent's, so `scaling` comes before any training in here.
        for part in (envs(peers), answers(), scaling(), learning(), tracking(folder)):
            for row in part:
                print(*row, sep=" | ", flush=True)
                rows.append(row)
    publish("performance.md", "speed", table(["Measure", "HoverPilot", "Against", "Ratio"], rows))
