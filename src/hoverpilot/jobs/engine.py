"""Runs those of a study's jobs that its folder lacks.

A sweep, an ablation and a stage each only make a list.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hoverpilot.common import limits, run_folder
from hoverpilot.common.background import uninterrupted
from hoverpilot.common.files import write_atomic
from hoverpilot.common.marks import MAY_CHANGE, marked
from hoverpilot.common.validation import Tree, is_under
from hoverpilot.errors import HoverPilotError, JobsFailed, Mistake
from hoverpilot.jobs import train
from hoverpilot.jobs.launcher import Job, Launcher
from hoverpilot.plans import estimate, keys, records, study_list
from hoverpilot.plans.base import Plan, Unused, reason_unused
from hoverpilot.plans.training import TrainingPlan

Work = Callable[[Any], object]  # does the job of one plan; it must pickle


def run(plans: Sequence[Plan], work: Work, launcher: Launcher, advice: str = "") -> None:
    """Makes the plans the list of the study in the launcher's folder, and finishes each of them.

    `advice` says how to go on after a stop or a failure.
    """
    limits.require_jobs(len(plans))
    place(plans, launcher.out)
    study_list.save(launcher.out, plans)
    finish(plans, work, launcher, advice)


def place(plans: Sequence[Plan], home: Path, also_in: Sequence[Path] = ()) -> None:
    """Leaves in each plan's folder the work that has been done on that job, and nothing else.

    That work is looked for anywhere under `home` and `also_in`. Results that are in the way move to
    `home`/earlier, where a later list can find them again. Nothing is written over.
    """
    file = run_folder.plan_file(plans[0].command)
    folders = [one for top in (home, *also_in) for one in run_folder.containing(top, file, earlier_too=True)]
    stored = {folder: records.read_plan(folder, file) for folder in folders}
    begun = _work_begun(plans, stored)
    in_place = {out for out, folder in begun.items() if out == folder}
    wanted = {plan.out for plan in plans} - in_place
    around_wanted = wanted.union(*(out.parents for out in wanted))

    def move() -> None:
        aside = {}
        for folder in sorted(stored.keys() - in_place, reverse=True):  # an inner folder goes first
            is_in_the_way = folder in around_wanted or not wanted.isdisjoint(folder.parents)
            if is_in_the_way and not folder.is_relative_to(home / run_folder.EARLIER):
                aside[folder] = run_folder.set_aside(folder, home)
        for out in wanted & begun.keys():
            run_folder.move(aside.get(begun[out], begun[out]), out)

    uninterrupted(move)


def finish(plans: Sequence[Plan], work: Work, launcher: Launcher, advice: str = "") -> None:
    """Launches the jobs that have not finished. Each goes on from whatever its folder holds."""
    waiting = [plan for plan in plans if not is_done(plan)]
    flying = launcher.suited_to(waiting)
    python = {
        place: text for plan in waiting for place, text in plan.sources.items() if place.endswith(".py")
    }
    for place, text in python.items():  # workers import this copy, which no later edit can reach
        write_atomic(launcher.out / run_folder.SOURCE / place, text)
    if trainings := [plan for plan in waiting if isinstance(plan, TrainingPlan)]:
        print(estimate.of_runs(trainings, flying.width))
    finished = len(plans) - len(waiting)
    beside = f", beside {finished} that are finished" if finished else ""
    print(f"{len(waiting)} jobs{beside}, in {launcher.out}")
    if flying.width < launcher.width:  # so they learn from any flights= on every core, and queue only to fly
        on_the_ground = [plan for plan in trainings if plan.flights]
        with contextlib.suppress(JobsFailed, Mistake):  # a job that fails here is tried again below
            launcher.launch([_job(train.learn_on_the_ground, plan, "") for plan in on_the_ground], advice)
    flying.launch([_job(work, plan, plan.label) for plan in waiting], advice)


def _job(work: Work, plan: Plan, label: str) -> Job:
    return Job(label, plan.out, partial(_run_job, work, plan), plan)


def is_done(plan: Plan) -> bool:
    if not run_folder.finished(plan.out):
        return False
    if not isinstance(plan, TrainingPlan):
        return True
    stored, wanted = records.read_plan(plan.out), plan.to_tree()
    same_exams = not keys.differing([keys.final_exams(one) for one in (stored, wanted)])
    return same_exams and (stored["steps"], stored["episodes"]) == (plan.steps, plan.episodes)


def _run_job(work: Work, plan: Plan) -> object:
    """Keeps other commands out of the job's folder, and notes there why the job failed, if it does."""
    with run_folder.claim(plan.out, []):
        if run_folder.record(plan.out).get("failure"):
            run_folder.update_record(plan.out, failure=None)
        try:
            return work(plan)
        except Exception as error:
            said = str(error) if isinstance(error, HoverPilotError) else repr(error)
            run_folder.update_record(plan.out, failure=said.partition("\n")[0].partition(". ")[0])
            raise


def _work_begun(plans: Sequence[Plan], stored: dict[Path, Tree]) -> dict[Path, Path]:
    """By each plan's folder, the folder that holds the work on that job so far."""
    kind, alike, candidates = type(plans[0]), dict[str, dict[str, list[Path]]](), []
    code = {folder: records.kept_code(folder, tree) for folder, tree in stored.items()}
    for plan in plans:
        # A run's whole config is its design. For any other job, a setting with no effect is no difference.
        unused = {} if isinstance(plan, TrainingPlan) else plan.unused()
        if repr(unused) not in alike:
            alike[repr(unused)] = defaultdict(list)
            for folder, tree in stored.items():
                alike[repr(unused)][_identity(kind, tree, code[folder], unused)].append(folder)
        candidates.append(alike[repr(unused)][_identity(kind, plan.to_tree(), plan.sources, unused)])
    begun: dict[Path, Path] = {}
    for only_its_own in (True, False):  # so that no job takes a folder that another is already in
        for plan, folders in zip(plans, candidates, strict=True):
            allowed = [one for one in folders if one == plan.out or not only_its_own]
            usable = (one for one in allowed if _can_go_on(plan, one, stored[one]))
            if plan.out not in begun and (found := next(usable, None)):
                begun[plan.out] = found
                folders.remove(found)
    return begun


def _identity(kind: type, plan: Tree, sources: dict[str, bytes], unused: Unused) -> str:
    """What makes two plans the same job. It leaves out the keys that resume= may change."""
    key, may_change = keys.training(plan, sources, kind), marked(kind, MAY_CHANGE)
    used = {name: value for name, value in key.items() if not reason_unused(name, unused)}
    fixed = {name: value for name, value in used.items() if not is_under(name, *may_change)}
    if plan.get("policy_sha256"):
        fixed.pop("policy", None)  # a policy is known by its weights, wherever its folder is
    return keys.spelling(
        fixed | {name: plan.get(name) for name in ("seed", "policy_sha256", "flights_sha256", "package")}
    )


def _can_go_on(plan: Plan, folder: Path, stored: Tree) -> bool:
    """Whether the work in `folder` counts towards this plan, which has the same identity."""
    is_resumed = getattr(plan, "resume", None) and folder == plan.out
    changed = keys.differing([keys.training(one, {}, type(plan)) for one in (stored, plan.to_tree())])
    if not is_resumed and any(is_under(key, "env.readiness") for key in changed):
        return False
    if not isinstance(plan, TrainingPlan):
        return True
    # In the twin, more steps train afresh, so that the study equals a new one. Flying is too dear for that.
    is_short_of_them = stored["steps"] < plan.steps or not run_folder.finished(folder)
    can_extend = plan.simulator.name != "twin" and is_short_of_them
    return (stored["steps"] == plan.steps or can_extend) and run_folder.has_its_weights(folder)
