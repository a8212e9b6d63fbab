"""One worker of a search: it asks for a design, audits it, trains it, and tells its score."""

import itertools
from dataclasses import replace

import optuna

from hoverpilot.common import run_folder
from hoverpilot.config.plans import Search, Train
from hoverpilot.errors import Diverged
from hoverpilot.pilots.policy import Policy
from hoverpilot.study.audit import checks, sample_flights
from hoverpilot.study.exam import scores
from hoverpilot.study.exam.rules import Draw
from hoverpilot.study.search import journal, space
from hoverpilot.study.tracking import Tracker
from hoverpilot.work.train import scorecard, train

TRIALS = "trials"
REJECTIONS_A_TRIAL = 10  # after which it gives up on the space
PRUNED_AFTER = 0.4  # of the training
# Far from the seeds that people type, which the found design can then be checked on.
TRIAL_SEEDS, FINAL_SEEDS, SEEDS_A_SEARCH = 1_000_000_000, 2_000_000_000, 200_000


class _Pruned(BaseException):
    """It ends a run as Ctrl-C does: saved, and KILLED."""


def seed_of(plan: Search, base: int, number: int) -> int:
    return base + (plan.seed * SEEDS_A_SEARCH + number) % TRIAL_SEEDS


def work(plan: Search, worker: int) -> None:
    """Until the search has had its trials, whoever ran them."""
    dimensions = plan.search.dimensions(plan.reward)
    so_far = len(journal.Journal(plan.out, dimensions).trials())  # or a resumed search would repeat itself
    book = journal.Journal(plan.out, dimensions, seed_of(plan, 0, 256 * so_far + worker))
    flights = sample_flights.fly(
        plan.task, plan.exam, plan.pid, 0, action_repeat=plan.algo.action_repeat, quick=True
    )
    tracker = Tracker(plan.experiment)
    while True:
        with book.turn:  # so that no two workers take the last place
            outcomes = [trial.outcome for trial in book.trials()]
            rejected = outcomes.count("rejected")
            if len(outcomes) - rejected >= plan.trials or rejected >= REJECTIONS_A_TRIAL * (plan.trials + 4):
                return
            trial, values = book.ask()
            design = space.changed(plan.reward, values)
            audit = checks.examine(design, flights, plan.exam, plan.algo.gamma)
            if not audit.passed:
                trial.report(_how_hopeless(audit), 0)
                book.tell(trial, "rejected")
        name, tags = f"trial{trial.number}", {"command": "trial", "outcome": "rejected"}
        if audit.passed:
            seed, out = seed_of(plan, TRIAL_SEEDS, trial.number), plan.out / TRIALS / str(trial.number)
            own = plan.stage(Train, out=out, reward=design, name=name, seed=seed, draws="trial", resume=None)
            _train(own, plan.rank_by, book, trial, tracker)
        else:
            with tracker.start_run(name, tags, plan.parent_run) as run:
                run.log_config({"reward": {"terms": values}})
                run.tag("audit", next(one.message for one in audit.findings if one.severity == "serious"))


def _how_hopeless(audit: checks.Report) -> float:
    """Rejections that all scored alike would give the sampler no way out of a bad start."""
    pays = [
        (row.return_if_it_dived - row.discounted_return)
        / (abs(row.return_if_it_dived) + abs(row.discounted_return) or 1)
        for row in audit.flights
    ]
    return sum(finding.severity == "serious" for finding in audit.findings) + sum(pays) / len(pays) / 2


def _train(plan: Train, rank_by: str, book: journal.Journal, trial: optuna.Trial, tracker: Tracker) -> None:
    exams, metrics = itertools.count(1), None
    judged = (
        plan
        if rank_by == scores.SCORECARD
        else replace(plan, scorecard={}, exam=plan.scorecard.get(rank_by, plan.exam))
    )

    def watch(policy: Policy) -> None:
        nonlocal metrics
        if next(exams) == round(PRUNED_AFTER * plan.schedule.exams) < plan.schedule.exams:
            metrics = scorecard(policy, judged, min(plan.episodes, plan.schedule.exam_episodes), Draw.TRIAL)[
                rank_by
            ]
            trial.report(journal.cost(metrics), 1)
            if trial.should_prune():
                raise _Pruned

    try:
        result = train(plan, watch=watch, draw_pictures=False)
        outcome, metrics = "finished", scores.by_exam(result.metrics)[rank_by]
    except (_Pruned, Diverged):
        outcome = "pruned"
    book.tell(trial, outcome, metrics)
    if run := tracker.find_run(run_folder.mlflow_run_id(plan.out)):
        run.tag("outcome", outcome)
