"""Run a study: collect, identify, train, evaluate and compare.

  python -m hoverpilot.pipeline pipelines/full.yaml --out outputs/full

`dvc repro` runs the same stages one at a time, and skips those that are up to date.
It needs the dvc extra: pip install ".[dvc]" in the checkout.
"""

import argparse
import contextlib
import io
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import joblib
import yaml

from hoverpilot import collect, compare, evaluate, identify, train
from hoverpilot.cli.process import guarded, prepare_process
from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_json, write_yaml
from hoverpilot.config import stages
from hoverpilot.errors import ConfigError, HoverPilotError
from hoverpilot.study.exam.scores import SCORECARD
from hoverpilot.study.records import Tree
from hoverpilot.study.tracking import store_uri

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
    if (own := Path("src/hoverpilot")).is_dir() and stages.code_hash(package=own) != stages.code_hash():
        # As in the copies that `dvc exp run` makes: the checkout's source is the one that DVC records.
        path = os.pathsep.join(filter(None, [str(own.parent.resolve()), os.environ.get("PYTHONPATH")]))
        if path.split(os.pathsep).count(str(own.parent.resolve())) == 1:
            return subprocess.call(
                [sys.executable, "-m", "hoverpilot.pipeline", *arguments],
                env=os.environ | {"PYTHONPATH": path},
            )
    if (root := os.environ.get("DVC_ROOT")) and Path.cwd().is_relative_to(Path(root, ".dvc")):
        with contextlib.chdir(root):  # or the runs would be deleted with the copy
            os.environ["MLFLOW_TRACKING_URI"] = store_uri()
    return guarded(lambda: _run(options.study, options.out, options.stage))


def _run(study: Path, out: Path, stage: str | None) -> None:
    if stage == PLAN:
        inputs = [
            path
            for top in (Path("conf"), study.parent)
            for kind in ("yaml", "py")
            for path in top.rglob(f"*.{kind}")
        ]
        with _unedited(lambda: stages.hash_files(inputs) + stages.code_hash()):
            _plan(stages.Study.read(study, for_dvc=True), out)
    elif stage:
        jobs = yaml.safe_load((out / PLAN / f"{stage}.yaml").read_bytes())
        hashed = [job for job in jobs[:1] if "code" in job]
        with _unedited(
            lambda: [stages.code_hash(job["config"]) for job in hashed], [job["code"] for job in hashed]
        ):
            _run_jobs(jobs, out)
        (out / stage).mkdir(parents=True, exist_ok=True)  # DVC expects it of a stage that is left out, too
    elif (out / PLAN).exists():
        raise ConfigError(f"--out {out} already holds a study. Choose another folder.")
    else:
        planned = _plan(stages.Study.read(study), out)
        for command in _COMMANDS:
            _run_jobs([job for jobs in planned.values() for job in jobs if job["command"] == command], out)


def _plan(study: stages.Study, out: Path) -> dict[str, list[stages.Job]]:
    planned = stages.compose(study, out)
    for name, jobs in planned.items():
        write_yaml(out / PLAN / f"{name}.yaml", jobs)
    return planned


@contextlib.contextmanager
def _unedited(fingerprint: Callable[[], object], planned: object = None) -> Iterator[None]:
    """DVC hashes a stage's inputs after it has run, so it would credit the result to the edited ones."""
    before = fingerprint()
    if planned in (None, before):
        yield
        if fingerprint() == before:
            return
    raise HoverPilotError("The source was edited while the pipeline ran. Run `dvc repro` again.")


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
        row = {"rank": scores.pop("rank")}
        for where, own in scores.items():
            simulator, _, exam = where.partition("/")
            # A simulator's name stands for its first exam.
            key = simulator if simulator not in row and exam != SCORECARD else where.removeprefix("twin/")
            row[key] = {metric: own[metric] for metric in _HEADLINE}
        write_json(out / "metrics" / f"{name}.json", row)


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
