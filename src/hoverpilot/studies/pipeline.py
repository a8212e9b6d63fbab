"""Runs a pipeline's stages: all of them in turn, or one at a time for DVC."""

import contextlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import yaml

from hoverpilot import config, tracking
from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_atomic, write_json, write_yaml
from hoverpilot.common.validation import Tree, key_of, parse
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.errors import ConfigError, FormatError, HoverPilotError, JobsFailed
from hoverpilot.jobs import collect, engine, examine, identify, train
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.plans import estimate, migrations, records, study_list
from hoverpilot.plans.study_list import Ranking, StudyList
from hoverpilot.reports import leaderboard
from hoverpilot.studies import compare
from hoverpilot.studies.stage_plans import Planner, flies_in_realflight
from hoverpilot.studies.stages import Pipeline, StageJob, jobs_by_stage

PLAN, REPORT = "plan", "report"
PARAMETERS = "params.yaml"
UNFINISHED = "unfinished"  # where a stage flies in RealFlight, until all of its jobs have finished
_KINDS = ("collect", "identify", "train", "evaluate", "pilots")
_WORK: dict[str, engine.Work] = {"collect": collect.run, "train": train.run, "evaluate": examine.examine}
_HEADLINE = ("score", "success_rate", "position_rms_m")
_ADVICE = "Type the same command again to go on."

Stages = dict[str, list[StageJob]]


def run_all(file: Path, out: Path) -> None:
    """Does every job that `out` lacks. A job that fails stops only those that need its result."""
    with run_folder.claim(out, []):
        planner, failed = Planner(out), None
        stages = _plan(Pipeline.read(file), out, planner)
        for _, names in groupby(stages, lambda name: name.partition("/")[0]):
            try:
                _run({name: stages[name] for name in names}, out, planner)
            except JobsFailed as error:
                failed = error
        _report(out, planner)
    if failed:
        raise failed


def file_of_dvc() -> Path:
    """The pipeline's file that dvc.yaml names, as the first of its `vars`."""
    try:
        return Path(read_yaml(Path("dvc.yaml"))["vars"][0])
    except (KeyError, IndexError, TypeError):
        raise ConfigError("Name the study's file, as dvc.yaml does not begin its `vars` with one.") from None


def run_stage(file: Path, out: Path, stage: str, workspace: Path) -> None:
    """Does one stage for DVC. `workspace` is the user's own folder, where DVC may be working in a copy."""
    planner = Planner(out)
    if stage == PLAN:
        pipeline = Pipeline.read(file, for_dvc=True)
        _require_that_dvc_keeps_flights(pipeline)
        _plan(pipeline, out, planner)
    elif stage == REPORT:
        _report(out, planner)
    else:
        planned = yaml.safe_load((out / PLAN / f"{stage}.yaml").read_bytes())
        if planner.description(jobs := parse(list[StageJob], planned["jobs"])) != planned:
            raise HoverPilotError("A file was edited after the `plan` stage. Run `dvc repro` again.")
        _run({stage: jobs}, out, planner, workspace / out / UNFINISHED / stage)
        _drop_what_dvc_has_cached(out / stage, [out / job.folder for job in jobs])
        if not any((out / stage).glob("*")):  # DVC warns of an empty output
            write_atomic(out / stage / "left-out.txt", "The study has no job in this stage.\n")


def _plan(pipeline: Pipeline, out: Path, planner: Planner) -> Stages:
    """Checks every job before any flying, and writes the study's list and the files for DVC."""
    of_other_commands = (run_folder.SWEEP, *map(run_folder.plan_file, ("train", "ablate", "search")))
    if taken := [name for name in of_other_commands if (out / name).exists()]:
        raise ConfigError(f"--out {out} already holds {taken[0]}, of another command. Choose another folder.")
    first = next(iter(pipeline.designs))
    with _naming(f"train/{first}"):
        exams = planner.preview(jobs_by_stage(pipeline, out, [])[f"train/{first}"][0]).exams
    stages, described = jobs_by_stage(pipeline, out, [exam.name for exam in exams]), {}
    for name, jobs in stages.items():
        with _naming(name):
            described[name] = planner.description(jobs)
    listed = {out / job.folder: planner.listed(job) for jobs in stages.values() for job in jobs}
    ranking = Ranking(pipeline.rank_by or (pipeline.evaluate.simulator if pipeline.evaluate else None))
    if (ranking.rank_by or "").count("/") < 2:  # a column that names an aircraft is known only afterwards
        leaderboard.require_possible(ranking, list(listed.values()))

    migrations.bring_flights_home(out)
    StudyList(out, listed, ranking, tuple(out / name for name in (*_KINDS, UNFINISHED))).save()
    write_yaml(out / PLAN / f"{REPORT}.yaml", {"ranking": vars(ranking)} | planner.description([]))
    for name, description in described.items():
        write_yaml(out / PLAN / f"{name}.yaml", description)
    _write_parameters(out / PARAMETERS, stages, planner)
    plans = [planner.preview(job) for jobs in stages.values() for job in jobs]
    trainings = [plan for plan in plans if plan.command == "train"]
    width = _launcher(planner, out).suited_to(trainings).width
    print(f"If every job has to run:\n{estimate.of_runs(trainings, width, sum(map(_air_s, plans)))}")
    return stages


def _air_s(plan: Any) -> float:
    """The seconds that a job flies over the Link."""
    if plan.command == "identify" or plan.simulator.name == "twin":
        return 0.0
    if plan.command == "evaluate":
        return plan.episodes * plan.flown_exam.duration_s
    return plan.seconds if plan.command == "collect" else estimate.air_s(plan)


@contextlib.contextmanager
def _naming(stage: str) -> Iterator[None]:
    try:
        yield
    except (ConfigError, FormatError) as error:
        raise ConfigError(f"{stage.replace('train/', 'designs.')}: {error}") from None


def _write_parameters(file: Path, stages: Stages, planner: Planner) -> None:
    """Every design's settings, under its name, and those of `collect`, `identify` and each exam."""
    parameters: Tree = {}
    for name, jobs in stages.items():
        for job in jobs[:1] if name.startswith("train/") else jobs:
            section = name.replace("train/", "designs.")
            if job.command == "evaluate":
                section = f"evaluate.{planner.preview(job).exam.name}"
            parameters.setdefault(section, planner.parameters(job))
    write_atomic(
        file, yaml.safe_dump(parameters, sort_keys=False, allow_unicode=True, default_flow_style=None)
    )


def _run(stages: Stages, out: Path, planner: Planner, unfinished: Path | None = None) -> None:
    """Finishes the jobs of some stages of one kind.

    DVC deletes from an output whatever it has not cached, as `dvc exp run` begins, and it caches nothing of a
    stage that was stopped. So under DVC, jobs in RealFlight fly in `unfinished`, and move home afterwards.
    """
    by_home = {}
    for name, jobs in stages.items():
        if plans := [planner.plan(job) for job in jobs if _has_its_policy(job)]:
            by_home[(out / name).resolve()] = plans
    plans = [plan for some in by_home.values() for plan in some]
    if not plans:
        return
    if plans[0].command == "identify":  # which is quickly done again
        return identify.run(plans[0])
    home = next(iter(by_home))
    if not (unfinished and any(map(flies_in_realflight, plans))):
        for folder, some in by_home.items():
            engine.place(
                some, folder, [*_renamed(folder, out), out / UNFINISHED / folder.relative_to(out.resolve())]
            )
        return _finish(plans, home if len(by_home) == 1 else home.parent, out, planner)
    engine.place(plans, home, _renamed(home, out))
    away = [
        replace(one, out=unfinished / one.out.relative_to(home)) for one in plans if not engine.is_done(one)
    ]
    if away:
        engine.place(away, unfinished, also_in=[home])
        _finish(away, unfinished, out, planner)
        engine.place(plans, home, also_in=[unfinished])


def _renamed(home: Path, out: Path) -> list[Path]:
    """The stages beside this one whose designs have left the study, perhaps only to take a new name."""
    in_use = {parent for folder in study_list.stored_in(out.resolve()).jobs for parent in folder.parents}
    return (
        [one for one in home.parent.glob("*/") if one not in in_use] if home.parent.name == "evaluate" else []
    )


def _has_its_policy(job: StageJob) -> bool:
    policies = [Path(one.partition("=")[2]) for one in job.from_earlier if key_of(one) == "policy"]
    return all(map(run_folder.finished, policies))


def _finish(plans: list[Any], folder: Path, out: Path, planner: Planner) -> None:
    launcher, work = _launcher(planner, folder), _WORK[plans[0].command]
    if plans[0].command != "train":
        return engine.finish(plans, work, launcher, _ADVICE)
    with tracking.Tracker(plans[0].experiment).study(out, "study") as mlflow:
        engine.finish([replace(plan, parent_run=mlflow.id) for plan in plans], work, launcher, _ADVICE)


def _launcher(planner: Planner, out: Path) -> Launcher:
    return Launcher.chosen_in(planner.composer("base"), ["hydra/launcher=joblib"], out)


def _drop_what_dvc_has_cached(home: Path, wanted: Sequence[Path]) -> None:
    """Deletes the results that a stage no longer has a job for, unless they were flown in RealFlight."""
    for command in _WORK:
        file = run_folder.plan_file(command)
        for folder in run_folder.containing(home, file, earlier_too=True):
            if folder not in wanted and records.read_plan(folder, file)["simulator"]["name"] != "realflight":
                shutil.rmtree(run_folder.set_aside(folder, home))
    with contextlib.suppress(OSError):  # unless it holds something
        (home / run_folder.EARLIER).rmdir()


def _require_that_dvc_keeps_flights(pipeline: Pipeline) -> None:
    """DVC clears an output before its stage runs, unless dvc.yaml says to keep it."""
    stages = (pipeline.collect, pipeline.train, pipeline.evaluate)
    in_realflight = any(stage and stage.simulator == "realflight" for stage in stages)
    if in_realflight and Path("dvc.yaml").is_file() and "persist" not in str(read_yaml(Path("dvc.yaml"))):
        raise ConfigError(
            "dvc.yaml lets DVC delete what was flown in RealFlight. Take the new dvc.yaml, from HoverPilot's "
            "checkout or from `hoverpilot new`, in which those outputs have `persist: true`."
        )


def _report(out: Path, planner: Planner) -> None:
    overrides = [f"runs={out.as_posix()}", f"out={(out / REPORT).as_posix()}"]
    compare.run(config.load(compare.Compare, planner.composer("compare"), overrides))
    shutil.rmtree(out / "metrics", ignore_errors=True)
    for name, scores in read_json(out / REPORT / run_folder.METRICS).items():
        row = {"rank": scores.pop("rank")}
        row |= {place: {metric: metrics[metric] for metric in _HEADLINE} for place, metrics in scores.items()}
        write_json(out / "metrics" / f"{name}.json", row)  # which `dvc metrics show` prints as one row
