"""Run a study: collect, identify, train, evaluate and compare.

  python -m hoverpilot.pipeline pipelines/full.yaml --out outputs/full

`dvc repro` runs the same stages one at a time, and skips those that are up to date.
It needs the dvc extra: pip install ".[dvc]" in the checkout.
"""

import argparse
import contextlib
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from hoverpilot.cli import command, sweep
from hoverpilot.cli.launcher import Launcher
from hoverpilot.cli.process import guarded
from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_json, write_yaml
from hoverpilot.common.validation import Tree
from hoverpilot.config import stages
from hoverpilot.config.compose import Composer
from hoverpilot.config.plans import in_real_time
from hoverpilot.config.stages import StageJob
from hoverpilot.errors import ConfigError, HoverPilotError
from hoverpilot.study import tracking
from hoverpilot.study.exam.scores import SCORECARD

PLAN, LINKS, STAMP = "plan", ".inputs", "stage.json"
COMMANDS = ("collect", "identify", "train", "evaluate", "compare")
_HEADLINE = ("score", "success_rate", "position_rms_m")
_EDITED = "The source or a config was edited while the pipeline ran. Run `dvc repro` again."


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
    if (root := os.environ.get("DVC_ROOT")) and Path.cwd().is_relative_to(Path(root, ".dvc")):
        with contextlib.chdir(root):  # or the runs would be deleted with the copy
            os.environ["MLFLOW_TRACKING_URI"] = tracking.store_uri()
    return guarded(lambda: _run(options.study, options.out, options.stage))


def _run(study: Path, out: Path, stage: str | None) -> None:
    if stage == PLAN:
        _plan_for_dvc(study, out)
    elif stage:
        _run_stage(stage, out)
    elif (out / PLAN).exists():
        raise ConfigError(f"--out {out} already holds a study. Choose another folder.")
    else:
        by_stage = stages.jobs_by_stage(stages.Study.read(study), out)
        _write_plan(by_stage, out)
        for name in COMMANDS:
            _run_jobs([job for jobs in by_stage.values() for job in jobs if job.command == name], out)


def _write_plan(by_stage: dict[str, list[StageJob]], out: Path) -> list[Tree]:
    """Every job is checked here, before any flying."""
    described = {}
    for name, jobs in by_stage.items():
        try:
            described[name] = [job.describe() for job in jobs]
        except ConfigError as error:
            raise ConfigError(f"{name.replace('train/', 'designs.')}: {error}") from None
    for name, descriptions in described.items():
        write_yaml(out / PLAN / f"{name}.yaml", descriptions)
    return [job for descriptions in described.values() for job in descriptions]


def _plan_for_dvc(study: Path, out: Path) -> None:
    watched = (Path("conf"), study.parent)
    with _unedited([path for top in watched for kind in ("yaml", "py") for path in top.rglob(f"*.{kind}")]):
        jobs = _write_plan(stages.jobs_by_stage(stages.Study.read(study, for_dvc=True), out), out)
    # dvc.yaml cannot list the files that a study names, so they are linked from a folder that it does list.
    links = study.parent / LINKS
    shutil.rmtree(links, ignore_errors=True)
    inputs = sorted({Path(name).resolve() for job in jobs for name in job.get("inputs", ())})
    for number, path in enumerate(inputs):
        if not any(path.is_relative_to(top.resolve()) for top in watched):
            try:
                links.mkdir(exist_ok=True)
                (links / str(number)).symlink_to(path)
            except OSError:  # as on Windows, outside its developer mode
                raise ConfigError(
                    f"DVC would miss an edit to {path}. Move it under {study.parent}/."
                ) from None


@contextlib.contextmanager
def _unedited(files: Sequence[Path]) -> Iterator[None]:
    """DVC hashes a stage's inputs after it has run, so it would credit the result to the edited ones."""
    before = stages.hash_files(files), stages.code_hash()
    yield
    if (stages.hash_files(files), stages.code_hash()) != before:
        raise HoverPilotError(_EDITED)


def _run_stage(stage: str, out: Path) -> None:
    planned = yaml.safe_load((out / PLAN / f"{stage}.yaml").read_bytes())
    jobs = [StageJob(job["command"], tuple(job["overrides"]), tuple(job["from_earlier"])) for job in planned]

    def require_as_planned() -> None:
        if jobs and jobs[0].describe() != planned[0]:  # the rest differ only by seed
            raise HoverPilotError(_EDITED)

    require_as_planned()
    _run_jobs(_out_of_date(jobs, planned, out / stage), out)
    require_as_planned()
    for job, description in zip(jobs, planned, strict=True):
        if job.command in ("train", "evaluate"):
            write_json(job.out / STAMP, job.stamp(description))
    (out / stage).mkdir(parents=True, exist_ok=True)  # DVC expects it of a stage that is left out, too


def _out_of_date(jobs: Sequence[StageJob], planned: Sequence[Tree], folder: Path) -> list[StageJob]:
    """DVC leaves a design's folder as it is. Seeds in it that were made from other inputs are deleted."""
    if folder.parent.name not in ("train", "evaluate"):
        return list(jobs)
    fresh = [
        job.out
        for job, description in zip(jobs, planned, strict=True)
        if (job.out / STAMP).is_file() and read_json(job.out / STAMP) == job.stamp(description)
    ]
    for seed in folder.glob("seed*"):
        if seed not in fresh:
            shutil.rmtree(seed)
    return [job for job in jobs if job.out not in fresh]


def _run_jobs(jobs: Sequence[StageJob], out: Path) -> None:
    plans = [job.plan() for job in jobs]
    if len(plans) > 1 and not any(in_real_time(plan.simulator) for plan in plans):
        launcher = Launcher.chosen_in(Composer("base"), ["hydra/launcher=joblib"], out)
        launcher.map([sweep.job_of(plan) for plan in plans])
        return
    for plan in plans:
        command.execute(plan)
        if plan.command == "compare":
            _write_headlines(read_json(plan.out / run_folder.METRICS), out / "metrics")


def _write_headlines(designs: Tree, folder: Path) -> None:
    """One small file a design, which `dvc metrics show` prints as one row."""
    for name, scores in designs.items():
        row = {"rank": scores.pop("rank")}
        for where, metrics in scores.items():
            simulator, _, exam = where.partition("/")
            # A simulator's name stands for its first exam.
            key = simulator if simulator not in row and exam != SCORECARD else where.removeprefix("twin/")
            row[key] = {metric: metrics[metric] for metric in _HEADLINE}
        write_json(folder / f"{name}.json", row)


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
