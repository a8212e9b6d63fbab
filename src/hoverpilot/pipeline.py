"""Run a study: collect, identify, train, evaluate and compare.

  python -m hoverpilot.pipeline pipelines/full.yaml --out outputs/full

`dvc repro` runs the same stages one at a time, and skips those that are up to date.
It needs the dvc extra: pip install ".[dvc]" in the checkout.
"""

import argparse
import contextlib
import functools
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from hoverpilot import config, engine, train
from hoverpilot.cli import command
from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_json, write_yaml
from hoverpilot.common.validation import Tree, parse, plain
from hoverpilot.config import stages
from hoverpilot.config.compose import Composer
from hoverpilot.config.overrides import key_of
from hoverpilot.config.sources import PACKAGE
from hoverpilot.config.stages import StageJob
from hoverpilot.engine.process import guarded
from hoverpilot.errors import ConfigError, FormatError, HoverPilotError
from hoverpilot.study import estimate, keys, records, tracking
from hoverpilot.study.plans import in_real_time

PLAN = "plan"
_HEADLINE = ("score", "success_rate", "position_rms_m")


def run(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("python -m hoverpilot.pipeline", description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("study", type=Path, help="a file like pipelines/study.yaml")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--stage", help=f"only one: {PLAN}, or a file in DIR/{PLAN} such as train/balanced")
    options = parser.parse_args(arguments)
    workspace = Path.cwd()
    if (root := os.environ.get("DVC_ROOT")) and workspace.is_relative_to(Path(root, ".dvc")):
        with contextlib.chdir(workspace := Path(root)):  # or the runs would be deleted with DVC's copy
            os.environ["MLFLOW_TRACKING_URI"] = tracking.store_uri()
    kept = workspace / options.out / run_folder.KEPT
    return guarded(lambda: _run(options.study, options.out, options.stage, kept))


def _run(study: Path, out: Path, stage: str | None, kept: Path) -> None:
    if stage == PLAN:
        _keep_earlier_flights(out, kept)
        _write_plan(stages.jobs_by_stage(stages.Study.read(study, for_dvc=True), out), out, may_change=True)
    elif stage:
        planned = yaml.safe_load((out / PLAN / f"{stage}.yaml").read_bytes())
        if _describe(jobs := parse(list[StageJob], planned["jobs"]))[0] != planned:
            raise HoverPilotError("A file was edited after the `plan` stage. Run `dvc repro` again.")
        shutil.rmtree(out / stage, ignore_errors=True)
        (out / stage).mkdir(parents=True)  # DVC expects it of a stage that is left out, too
        _run_jobs(jobs, out / stage, kept / stage)
    else:
        by_stage = stages.jobs_by_stage(stages.Study.read(study), out)
        _write_plan(by_stage, out, may_change=False)
        for name in dict.fromkeys(name.partition("/")[0] for name in by_stage):
            of_this_kind = [jobs for stage, jobs in by_stage.items() if stage.partition("/")[0] == name]
            jobs = [job for some in of_this_kind for job in some]
            _run_jobs(jobs, out / name, kept / name)


def _write_plan(by_stage: dict[str, list[StageJob]], out: Path, *, may_change: bool) -> None:
    """Every stage is checked here, before any flying."""
    described, trainings = {}, []
    for name, jobs in by_stage.items():
        try:
            described[name], plans = _describe(jobs)
        except (ConfigError, FormatError) as error:
            raise ConfigError(f"{name.replace('train/', 'designs.')}: {error}") from None
        if name.startswith("train/"):
            trainings += plans * len(jobs)
        file = out / PLAN / f"{name}.yaml"
        if not may_change and file.exists() and yaml.safe_load(file.read_bytes()) != described[name]:
            raise ConfigError(f"--out {out} already holds another study. Choose another folder.")
    for name, description in described.items():
        write_yaml(out / PLAN / f"{name}.yaml", description)
    width = _launcher(out, trainings).width
    print(f"If every design has to train:\n{estimate.of_runs(trainings, width)}")


def _describe(jobs: Sequence[StageJob]) -> tuple[Tree, list[Any]]:
    """All that decides a stage's result but the earlier stages, for DVC to compare; and the plans behind it.

    DVC cannot list the files that a config names, nor watch an installed package.
    """
    shapes = {
        tuple(one for one in job.overrides if key_of(one) not in ("seed", "out")): job for job in jobs[::-1]
    }
    plans = [_with_stand_ins(job) for job in shapes.values()]
    ignored = ["overrides", "experiment", "aircraft_file"]
    configs = [keys.without(one.to_tree(), ignored) | {"code": keys.code(one.sources)} for one in plans]
    return {"jobs": [plain(job) for job in jobs], "configs": configs, "hoverpilot": _package_digest()}, plans


def _with_stand_ins(job: StageJob) -> Any:
    """Its plan, before the fit or the policy that it needs is there."""
    with tempfile.TemporaryDirectory() as aside:
        stand_ins = {"policy": "pid", "aircraft_file": Path(aside, run_folder.AIRCRAFT)}
        write_yaml(Path(aside, run_folder.AIRCRAFT), _any_fit())
        given = tuple(f"{key}={stand_ins[key]}" for key in map(key_of, job.from_earlier))
        return _plan(replace(job, from_earlier=given))


@functools.cache
def _any_fit() -> Tree:
    return plain(config.load_task().aircraft) | {"uncertainty": {"hover_throttle": 0.01}}


def _package_digest() -> str:
    files = [path for kind in ("py", "j2", "safetensors") for path in PACKAGE.rglob(f"*.{kind}")]
    return hashlib.sha256(b"".join(sorted(path.read_bytes() for path in files))).hexdigest()


def _plan(job: StageJob) -> Any:
    overrides = [*job.overrides, *job.from_earlier]
    return config.load(config.plan_class(job.command), _composer(job.command), overrides)


def _composer(name: str) -> Composer:
    """A project's conf/ is the one that its user edits, wherever we are installed."""
    if Path("conf/train.yaml").is_file():
        return Composer(name, main_dir=Path("conf").resolve())
    return Composer(name, "conf" if Path("conf").is_dir() else None)


def _launcher(out: Path, plans: Sequence[Any]) -> engine.Launcher:
    """Jobs in real time would disturb each other's timing."""
    name = "basic" if any(in_real_time(plan.simulator) for plan in plans) else "joblib"
    return engine.Launcher.chosen_in(_composer("base"), [f"hydra/launcher={name}"], out)


def _run_jobs(jobs: Sequence[StageJob], folder: Path, kept: Path) -> None:
    if not (plans := [_plan(job) for job in jobs]):
        return
    name, work = jobs[0].command, command.load(jobs[0].command).run
    if name in ("identify", "compare"):  # one job, which is quickly done again
        work(plans[0])
        if name == "compare":
            _write_headlines(read_json(folder / run_folder.METRICS), folder.with_name("metrics"))
    elif any(plan.simulator.name == "realflight" for plan in plans):
        apart = [replace(plan, out=kept.resolve() / f"flown{number}") for number, plan in enumerate(plans)]
        for plan, flown in zip(plans, _run_missing(apart, work, kept), strict=True):
            shutil.copytree(flown.out, plan.out, dirs_exist_ok=True)
    else:
        _run_missing([replace(plan, out=plan.out.resolve()) for plan in plans], work, folder)


def _run_missing(plans: list[Any], work: engine.Work, folder: Path) -> list[Any]:
    launcher, advice = _launcher(folder, plans), "Type the same command again to go on."
    if plans[0].command != "train":
        return engine.run(plans, work, launcher, advice)
    with train.grouped(plans, folder, "stage", launcher.width) as (plans, _):
        return engine.run(plans, work, launcher, advice)


def _keep_earlier_flights(out: Path, kept: Path) -> None:
    """Release 7020eef had them in the stages' own folders, and did not mark a recording as finished."""
    for name in ("collect", "train", "evaluate") if not kept.exists() else ():
        file = run_folder.plan_file(name)
        for folder in run_folder.containing(out / name, file):
            if records.read_plan(folder, file)["simulator"]["name"] == "realflight":
                copy = shutil.copytree(folder, kept / folder.relative_to(out))
                if name == "collect":
                    write_json(copy / run_folder.METRICS, {})


def _write_headlines(designs: Tree, folder: Path) -> None:
    """One small file a design, which `dvc metrics show` prints as one row."""
    shutil.rmtree(folder, ignore_errors=True)
    for name, scores in designs.items():
        row = {"rank": scores.pop("rank")}
        row |= {place: {metric: metrics[metric] for metric in _HEADLINE} for place, metrics in scores.items()}
        write_json(folder / f"{name}.json", row)


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
