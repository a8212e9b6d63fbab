"""Finds which of a study's runs its folder lacks, and runs those."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hoverpilot.common import limits, run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.common.marks import MAY_CHANGE, marked
from hoverpilot.common.validation import Tree, is_under
from hoverpilot.engine.launcher import Job, Launcher
from hoverpilot.errors import ConfigError
from hoverpilot.study import keys, records
from hoverpilot.study.plans import P
from hoverpilot.study.training_plan import TrainingPlan

Work = Callable[[Any], float | None]  # given one plan; it must pickle


def run(plans: Sequence[P], work: Work, launcher: Launcher, advice: str = "") -> list[P]:
    """Skips the finished, resumes the partial and launches the rest. Returns the plans, each in its folder.

    A run is known by its training key and its seed, wherever it is under the launcher's folder. No other run
    is ever written over. `advice` says how to go on after a stop or a failure.
    """
    limits.require_jobs(len(plans))
    plans, out = _placed(plans, launcher.out), launcher.out
    waiting = [plan for plan in plans if not is_done(plan)]
    launcher = launcher.suited_to(waiting)
    records.save_list(out, {plan.out: plan.to_tree() for plan in plans})
    for place, content in {place: text for plan in waiting for place, text in plan.sources.items()}.items():
        write_atomic(out / run_folder.SOURCE / place, content)  # workers import this, which no edit can reach
    finished = f", beside {len(plans) - len(waiting)} that are finished" * (len(waiting) < len(plans))
    print(f"{len(waiting)} jobs{finished}, in {out}")
    launcher.launch([Job(one.label, one.out, partial(run_alone, work, one), one) for one in waiting], advice)
    return plans


def is_done(plan: Any) -> bool:
    if not run_folder.finished(plan.out):
        return False
    if not isinstance(plan, TrainingPlan):
        return True
    stored = records.read_plan(plan.out)
    return _budgets(stored) == [*plan.earlier_steps, plan.steps] and stored["episodes"] == plan.episodes


def run_alone(work: Work, plan: Any) -> float | None:
    """With other commands kept out of its folder. Only training can go on from where it stopped."""
    with run_folder.claim(plan.out, []):
        if not isinstance(plan, TrainingPlan):
            run_folder.unfinish(plan.out)
        return work(plan)


def _placed(plans: Sequence[Any], out: Path) -> list[Any]:
    """Each in the folder that holds its run, or else in its own, or in a free one beside that."""
    kind, file = type(plans[0]), run_folder.plan_file(plans[0].command)
    stored = {folder: records.read_plan(folder, file) for folder in run_folder.containing(out, file)}
    begun = defaultdict(list)
    for folder, tree in stored.items():
        begun[_identity(kind, tree, records.kept_sources(folder))].append(folder)
    placed, taken = [], {*stored, *(plan.out for plan in plans)}
    for plan in plans:
        alike = begun[_identity(kind, plan.to_tree(), plan.sources)]
        own_first = sorted(alike, key=lambda folder: folder != plan.out)
        folder = plan.out
        if found := next((one for one in own_first if _leads_to(plan, one, stored[one])), None):
            alike.remove(folder := found)
        elif folder in stored:
            beside = (plan.out.with_name(f"{plan.out.name}-{number}") for number in itertools.count(2))
            taken.add(folder := next(one for one in beside if one not in taken and not one.exists()))
        placed.append(replace(plan, out=folder))
    return placed


def _identity(kind: type, plan: Tree, sources: dict[str, bytes]) -> str:
    """Without what resume= may change, which `_leads_to` judges."""
    key, may_change = keys.training(plan, sources, kind), marked(kind, MAY_CHANGE)
    fixed = {name: value for name, value in key.items() if not is_under(name, *may_change)}
    return keys.spelling(fixed | {"seed": plan.get("seed"), "policy_sha256": plan.get("policy_sha256")})


def _leads_to(plan: Any, folder: Path, stored: Tree) -> bool:
    """Whether the run in `folder` is this plan's, or is on the way to it."""
    is_asked_for = getattr(plan, "resume", None) and folder == plan.out
    changed = keys.differing([keys.training(one, {}, type(plan)) for one in (stored, plan.to_tree())])
    if not is_asked_for and any(is_under(key, "env.readiness") for key in changed):
        return False
    if not isinstance(plan, TrainingPlan):
        return True
    had, wanted = _budgets(stored), [*plan.earlier_steps, plan.steps]
    if had != wanted[: len(had)] or not run_folder.has_its_weights(folder):
        return False
    if run_folder.finished(folder) and stored["steps"] > plan.steps:
        raise ConfigError(f"steps={plan.steps} is under the {stored['steps']} that {folder} has finished.")
    if not is_done(replace(plan, out=folder)):
        run_folder.require_resumable(folder)
    return True


def _budgets(plan: Tree) -> list[int]:
    return [*plan.get("earlier_steps", ()), plan["steps"]]
