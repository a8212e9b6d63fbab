"""Run a study: collect, identify, train, evaluate and compare.

  python -m hoverpilot.pipeline pipelines/full.yaml --out outputs/full

`dvc repro` runs the same stages one at a time, and skips those that are up to date.
It needs the dvc extra: pip install ".[dvc]" in the checkout.
"""

import argparse
import contextlib
import io
import sys
from collections.abc import Sequence
from pathlib import Path

import joblib
import yaml

from hoverpilot import collect, compare, evaluate, identify, train
from hoverpilot.cli.process import guarded, prepare_process
from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_json, write_yaml
from hoverpilot.config import stages
from hoverpilot.errors import ConfigError
from hoverpilot.study.records import Tree

_COMMANDS = {module.COMMAND.name: module.COMMAND for module in (collect, identify, train, evaluate, compare)}
PLAN = "plan"
_HEADLINE = ("success_rate", "position_rms_m")


def run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        "python -m hoverpilot.pipeline",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("study", type=Path, help="a file like pipelines/study.yaml")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--stage", help=f"only this one: {PLAN}, or a file in DIR/{PLAN} such as train/balanced"
    )
    options = parser.parse_args(arguments)
    return guarded(lambda: _run(options.study, options.out, options.stage))


def _run(study: Path, out: Path, stage: str | None) -> None:
    if stage not in (None, PLAN):
        _run_jobs(yaml.safe_load((out / PLAN / f"{stage}.yaml").read_bytes()), out)
        (out / str(stage)).mkdir(
            parents=True, exist_ok=True
        )  # DVC expects it of a stage that is left out, too
        return
    if stage is None and (out / PLAN).exists():
        raise ConfigError(f"--out {out} already holds a study. Choose another folder.")
    planned = stages.compose(stages.Study.read(study), out)
    for name, jobs in planned.items():
        write_yaml(out / PLAN / f"{name}.yaml", jobs)
    if stage is None:
        for command in _COMMANDS:
            _run_jobs([job for jobs in planned.values() for job in jobs if job["command"] == command], out)


def _run_jobs(jobs: Sequence[stages.Job], out: Path) -> None:
    if len(jobs) < 2 or any(_is_real_time(job["config"]["simulator"]) for job in jobs):
        for job in jobs:
            _run_job(job, out)
        return
    # Three jobs on two cores finish sooner all at once than as two and then one.
    cores = joblib.cpu_count()
    workers = len(jobs) if len(jobs) < 2 * cores else cores
    print(f"{len(jobs)} {jobs[0]['command']} jobs, {workers} at a time")
    for text in joblib.Parallel(workers, return_as="generator", batch_size=1)(
        joblib.delayed(_run_aside)(job, out) for job in jobs
    ):
        print(text)


def _is_real_time(simulator: Tree) -> bool:
    return simulator["name"] == "realflight" or simulator.get("clock") == "realtime"


def _run_aside(job: stages.Job, out: Path) -> str:
    prepare_process()
    with contextlib.redirect_stdout(io.StringIO()) as text:
        _run_job(job, out)
    return text.getvalue().strip()


def _run_job(job: stages.Job, out: Path) -> None:
    command, plan = _COMMANDS[job["command"]], stages.plan_of(job)
    with command.claim(plan.out):
        command.run(plan)
    if command.name != "compare":
        return
    # One small file a design, which `dvc metrics show` prints as one row.
    for name, scores in read_json(plan.out / run_folder.METRICS).items():
        rank = scores.pop("rank")
        headline = {
            where.partition("/")[0]: {key: own[key] for key in _HEADLINE} for where, own in scores.items()
        }
        write_json(out / "metrics" / f"{name}.json", {"rank": rank, **headline})


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
