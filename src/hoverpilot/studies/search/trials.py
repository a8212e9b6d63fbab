"""The trials of a search: each worker asks for a design, audits it and trains it."""

import itertools
from dataclasses import replace

import optuna

from hoverpilot import tracking
from hoverpilot.errors import Diverged
from hoverpilot.exams import scores
from hoverpilot.jobs import train
from hoverpilot.jobs.train_plan import Train
from hoverpilot.studies.search import journal, space
from hoverpilot.studies.search.goal import Goal
from hoverpilot.studies.search.plan import TRIAL_SEEDS, Search

TRIALS = "trials"
REJECTIONS_A_TRIAL = 10  # the search gives up after about this many rejections for each trial asked for


def run_trials(plan: Search, worker: int) -> None:
    """Runs trials until the search has had enough, counting those of the other workers."""
    so_far = len(plan.journal().trials())  # varies the seed, so that a resume does not repeat trials
    book = plan.journal(plan.seed_of(0, 256 * so_far + worker))
    tracker = tracking.Tracker(plan.experiment)
    plan.audit(plan.start)  # flies the audit's flights now, so that no other worker waits for that
    while True:
        with book.turn:  # so that no two workers take the last place
            outcomes = [trial.outcome for trial in book.trials()]
            rejected = outcomes.count("rejected")
            if len(outcomes) - rejected >= plan.trials or rejected >= REJECTIONS_A_TRIAL * (plan.trials + 4):
                return
            trial, values = book.ask()
            design = space.changed(plan.start, values)
            audit = plan.audit(design)
            if not audit.passed:
                book.reject(trial, journal.how_hopeless(audit))
        name = f"trial{trial.number}"
        if audit.passed:
            seed, out = plan.seed_of(TRIAL_SEEDS, trial.number), plan.out / TRIALS / str(trial.number)
            stage = plan.stage(Train, out=out, reward=design, name=name, seed=seed, draws="trial")
            # A larger steps= is for the finalists. The trials keep their first steps, so that they compare.
            stage = replace(stage.as_one_run(), steps=plan.extended_from or plan.steps, resume=None)
            outcome, metrics = _train_trial(stage, plan.rank_by, plan.search.goal, trial)
            book.tell(trial, outcome, metrics)
            if mlflow := tracker.run_of(out):
                mlflow.tag("outcome", outcome)
                if outcome == "pruned" and metrics:  # a pruned run is not a failed run
                    mlflow.log_scores(f"pruned/{plan.rank_by}", metrics)
                    mlflow.end("FINISHED")
        else:
            tags = {"command": "trial", "outcome": "rejected"}
            with tracker.new_run(name, tags, plan.parent_run) as mlflow:
                mlflow.log_config({"reward": {"terms": values}})
                mlflow.tag("audit", next(one.message for one in audit.findings if one.severity == "serious"))


def _train_trial(
    plan: Train, rank_by: str, goal: Goal | None, trial: optuna.Trial
) -> tuple[str, scores.Metrics | None]:
    """Trains one trial, and stops it halfway if it is then in the worse half of the trials so far.

    With a goal, no trial is stopped, as a design that keeps the limits may well score low.
    """
    halfway: list[scores.Metrics] = []
    taken = itertools.count(1)

    def prune_if_poor(by_exam: dict[str, scores.Metrics]) -> None:
        if next(taken) == plan.schedule.exams // 2 and not goal:
            halfway.append(by_exam[rank_by])
            trial.report(journal.cost(halfway[0]), 1)
            if trial.should_prune():
                raise _Pruned

    if plan.schedule.keep == "last":  # otherwise the exams during training are needed to choose the policy
        exams = 0 if goal else min(plan.schedule.exams, 2)
        plan = replace(plan, schedule=replace(plan.schedule, exams=exams))
    try:
        result, _ = train.train(plan, watch=prune_if_poor, briefly=True)
    except (_Pruned, Diverged):
        return "pruned", next(iter(halfway), None)
    assert result
    by_exam = result.by_exam
    every = scores.with_exam_names(by_exam)
    return "finished", by_exam[rank_by] | {key: every[key] for key in (goal.keys if goal else ())}


class _Pruned(BaseException):
    """Ends a trial's run as Ctrl-C does, with its checkpoint saved."""
