"""A sweep of `train`: makes its list of runs, trains those that are missing, and ranks the designs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hoverpilot import tracking
from hoverpilot.common import modules, run_folder
from hoverpilot.common.marks import MAY_CHANGE, marked
from hoverpilot.common.validation import flatten, is_under, with_changes
from hoverpilot.config import named_files
from hoverpilot.errors import ConfigError, JobsFailed
from hoverpilot.jobs import engine, resuming
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.jobs.train import run as train_one
from hoverpilot.jobs.train_plan import Train
from hoverpilot.plans import keys, records, study_list
from hoverpilot.plans.study_list import Ranking
from hoverpilot.reports import leaderboard
from hoverpilot.studies import compare, rounds


def train(asked: list[Train], launcher: Launcher) -> None:
    """`asked` has a plan for each combination that was typed. The runs go under one MLflow run."""
    first, out = asked[0], launcher.out
    varied = set(keys.differing([plan.to_tree() for plan in asked])) - {"overrides", "swept"}
    if varied & {"seeds", "max_runs"} or (first.seeds and "seed" in varied):
        raise ConfigError("seeds= counts up from one seed=, and is the same for the whole sweep.")
    if varied & {"rank_by", "baseline", "margin"}:
        raise ConfigError("rank_by=, baseline= and margin= are the same for the whole sweep.")
    if first.resume and varied - {"seed"}:
        raise ConfigError("With resume=, only seed= can take several values.")
    plans = _saved_runs(first) if first.resume else _with_listed_seeds(asked, out)
    plans = [plan.as_one_run() for plan in plans]
    folder = rounds.numbered(out, plans)
    if first.resume and "seed" in first.typed:
        plans = rounds.with_seeds(plans, [plan.seed for plan in asked], folder)
    plans = rounds.first_round(first, plans, folder, launcher.suited_to(plans).width)
    until = ["seeds=auto", f"max_runs={first.max_runs}"] if first.seeds == "auto" else []
    advice = f"To go on: {replace(first, out=out).to_resume(*until)}"
    ranking = Ranking(first.rank_by, first.baseline, first.margin)
    leaderboard.require_possible(ranking, [study_list.Job.of(plan) for plan in plans])
    if not first.resume:
        launcher.save()

    with tracking.Tracker(first.experiment).study(out, "sweep") as mlflow:
        study_list.set_ranking(out, ranking)
        plans = [replace(plan, parent_run=mlflow.id) for plan in plans]
        train_missing = partial(engine.run, work=train_one, launcher=launcher, advice=advice)
        try:
            rounds.until_settled(first, plans, folder, train_missing, lambda _: leaderboard.load(out))
        except JobsFailed:
            compare.publish(leaderboard.load(out), out, mlflow)
            raise
        compare.publish(leaderboard.load(out), out, mlflow)


def _with_listed_seeds(asked: Sequence[Train], out: Path) -> list[Train]:
    """The plans, with every seed that the study in `out` already has of their designs."""
    before = study_list.stored_in(out)
    if not before.jobs:
        return list(asked)
    plans, listed = [], {folder: job for folder, job in before.jobs.items() if job.command == "train"}
    free = rounds.numbered(out, [replace(asked[0], out=folder) for folder in listed])
    for plan in asked:
        design = keys.training(plan.to_tree(), plan.sources)
        seeds = [
            replace(plan, seed=job.plan["seed"], out=folder)
            for folder, job in listed.items()
            if not keys.differing([job.design, design])
        ]
        plans += seeds or [replace(plan, out=free(plan, plan.seed))]
    return plans


def _saved_runs(asked: Train) -> list[Train]:
    """The runs in the list of the sweep that `asked` resumes, with the changes that were typed."""
    assert asked.resume
    sweep = asked.resume.resolve()
    listed = study_list.read(sweep).trainings()
    first = next(iter(listed.values()))
    resuming.require_same_settings(replace(asked, seed=first["seed"]), first)
    typed = [key.replace("algo.steps", "steps") for key in asked.typed]
    changes = {
        key: value
        for key, value in flatten(asked.to_tree()).items()
        if is_under(key, *typed) and is_under(key, *marked(Train, MAY_CHANGE))
    }
    plans = []
    for folder, stored in listed.items():
        kept = folder if (folder / run_folder.SOURCE).is_dir() else sweep
        named_files.require_code(stored, kept)
        resuming.require_same_code(stored, kept)
        given = records.read_plan(folder)["steps"] if (folder / run_folder.CONFIG).is_file() else 0
        if "steps" in changes and asked.steps < given and run_folder.finished(folder):
            raise ConfigError(f"steps={asked.steps} is under the {given} that {folder} has finished.")
        stored = stored | {"steps": max(stored["steps"], given)}  # the run may have been extended by itself
        plan = Train.from_tree(with_changes(stored, changes) | {"out": folder, "resume": folder})
        sources = records.kept_sources(kept, stored) | modules.sources(records.code_names(stored))
        plans.append(replace(plan.with_its_files(), sources=sources))
    return plans
