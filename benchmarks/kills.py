"""Kills `train` and `collect` at random moments. All that they wrote must open, and training must resume."""

import random
import subprocess
import sys
import time
from pathlib import Path

import safetensors.numpy
from common import publish, read, run, scratch, table
from joblib import Parallel, delayed

from hoverpilot.common.run_folder import plan_file
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.flight.logs import load_flights
from hoverpilot.pilots.policy import Policy

KILLS = 20
# They save as often as they can, so that kills land in the middle of writes.
TRAIN = ("train", "schedule.checkpoint_every_s=0", "episodes=2")
JOBS = (
    (*TRAIN, "steps=400000"),
    (*TRAIN, "steps=40000", "algo=sac", "schedule.exams=1"),
    ("collect", "seconds=10000", "env.episode_s=0.5"),
    ("collect", "seconds=10000", "env.episode_s=30"),
)


def kill(folder: Path, number: int) -> tuple[int, bool]:
    """How many files opened, and whether a training run resumed. Any fault raises."""
    out, job = folder / str(number), JOBS[number % len(JOBS)]
    with subprocess.Popen(
        [sys.executable, "-m", "hoverpilot", *job, f"out={out}"], stdout=subprocess.DEVNULL
    ) as process:
        while not (out / plan_file(job[0])).exists() and process.poll() is None:  # until the run has begun
            time.sleep(0.01)
        time.sleep(random.Random(number).uniform(0, 3))
        process.kill()
    assert process.returncode == -9, "it ended before the kill"
    openers = {".json": read, ".yaml": read_yaml, ".safetensors": safetensors.numpy.load_file}
    files = [path for path in out.rglob("[!.]*") if path.suffix in (*openers, ".parquet")]
    for path in files:
        openers.get(path.suffix, lambda _: None)(path)
    if any(path.suffix == ".parquet" for path in files):
        load_flights(out)
    if (out / "policy.json").exists():
        Policy.load(out)
    return len(files), job[0] == "train" and run("train", out, f"resume={out}")["steps"] > 0


def main() -> None:
    with scratch() as folder:
        results = Parallel(-1)(delayed(kill)(folder, number) for number in range(2 * KILLS))
    opened, resumed = map(sum, zip(*results, strict=True))
    rows = [
        ("Files left, all of which opened", opened),
        ("Training runs that resumed and finished", f"{resumed} of {KILLS}"),
    ]
    publish("kills", table([f"`kill -9`, {KILLS} times each for `train` and `collect`", ""], rows))


if __name__ == "__main__":
    main()
