"""Runs a search: its trials, then its finalists on fresh seeds, and then its report."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from hoverpilot import tracking
from hoverpilot.common import run_folder
from hoverpilot.errors import HoverPilotError
from hoverpilot.exams import scores
from hoverpilot.jobs import engine, resuming, train
from hoverpilot.jobs.launcher import Job, Launcher
from hoverpilot.jobs.train_plan import Train
from hoverpilot.plans import estimate, study_list
from hoverpilot.plans.study_list import Ranking
from hoverpilot.reports import leaderboard
from hoverpilot.reports.names import listed
from hoverpilot.studies import compare, design_file
from hoverpilot.studies.search import findings, journal, space
from hoverpilot.studies.search.journal import Journal
from hoverpilot.studies.search.plan import FINAL_SEEDS, Search
from hoverpilot.studies.search.trials import TRIALS, run_trials

WORKERS, FINALS, FOUND = ".jobs", "finals", "reward/found.yaml"


def run(plan: Search, launcher: Launcher) -> None:
    settings = f"{len(plan.dimensions)} settings of {plan.design}"
    print(f"{plan.trials} trials over {settings}, by {plan.rank_by}, in {plan.out}")
    runs = plan.trials + (plan.finalists + 1) * plan.final_seeds
    print(estimate.of_runs([plan] * runs, launcher.width))
    train.rehearse(plan)
    plan = resuming.with_history(plan)
    plan.save()
    if not plan.resume:
        plan.save_sources()
    run_folder.unfinish(plan.out)
    book, advice = plan.journal(), f"To go on: {plan.to_resume()}"
    with tracking.Tracker(plan.experiment).study(plan.out, "search") as mlflow:
        mlflow.log_config({key: value for key, value in plan.to_tree().items() if key != "scorecard"})
        ranking = Ranking(plan.rank_by, plan.design, plan.margin)
        listed_before = study_list.stored_in(launcher.out)
        replace(
            listed_before, ranking=ranking, left_out=(launcher.out / TRIALS, launcher.out / FINALS)
        ).save()
        plan = replace(plan, parent_run=mlflow.id)
        book.begin(plan.start, plan.search.usual_weights(plan.reward, plan.unit))
        workers = range(min(plan.workers or launcher.width, plan.trials))
        with _every_second(_Narrator(book, plan.trials)):
            launcher.launch([_worker_job(plan, number) for number in workers], advice)

        print("Retraining the best and the start on fresh seeds.")
        finals = _finals(plan, book)
        engine.run(finals, train.train_briefly, launcher, advice)
        _report(plan, book, finals, mlflow)


def _finals(plan: Search, book: Journal) -> list[Train]:
    """Plans runs of the best trials and the start on new seeds, as the best of many is partly lucky."""
    if not book.best():
        raise HoverPilotError(
            "No trial finished: the audit rejected them, or their training diverged. `hoverpilot audit` says "
            "what is wrong with the start. Mend that, or widen the space, as with search.factor=100."
        )
    designs = {plan.design: plan.reward}
    for trial in book.best():
        design = space.changed(plan.start, trial.values)
        if len(designs) <= plan.finalists and trial.number > 0 and design not in designs.values():
            designs[f"trial{trial.number}"] = design
    finals = []
    for number, (name, design) in itertools.product(range(plan.final_seeds), designs.items()):
        out = plan.out.resolve() / FINALS / ("start" if design is plan.reward else name) / str(number)
        seed = plan.seed_of(FINAL_SEEDS, number)
        finals.append(
            plan.stage(Train, out=out, reward=design, name=name, seed=seed, draws="final").as_one_run()
        )
    return finals


def _worker_job(plan: Search, number: int) -> Job:
    return Job("", plan.out.resolve() / WORKERS / str(number), partial(run_trials, plan, number), plan)


def _report(plan: Search, book: Journal, finals: list[Train], mlflow: "tracking.Run") -> None:
    compared = leaderboard.load(plan.out.resolve(), [final.out for final in finals])
    goal, winner = plan.search.goal, compared.designs[0]
    if not compared.has_learnt:
        winner = compared.reference
        conclusion = "No design that it tried has learnt to hover."
    elif goal:
        winner, conclusion = findings.best_for(goal, compared, book.best())
    else:
        conclusion = findings.conclusion(compared)
    design = next(final.reward for final in finals if final.name == winner.name)
    adds = ""
    if added := [name for name in design.terms if name not in plan.reward.terms]:
        adds = f" It adds {listed(added)}, which {plan.design} lacks."
    text = design_file.write(plan, FOUND, design, f"Found by `hoverpilot search`. {conclusion}{adds}")
    mlflow.log_files([plan.out / FOUND])

    found = plan.search.extended(design)
    weights = findings.weights_table(plan.dimensions, plan.start, found, book.best(), book.importances())
    compare.publish(
        compared,
        plan.out,
        mlflow,
        headline=conclusion,
        template="search.html.j2",
        start=plan.design,
        design=text,
        trials=book.trials(),
        goal=goal,
        fronts=list(findings.fronts(goal, compared, book.best())) if goal else [],
        min_trials=journal.MIN_TRIALS_FOR_IMPORTANCE,
        weights=weights,
        scatter=findings.scatter(plan.dimensions, plan.start, book.trials(), [row["key"] for row in weights]),
    )
    print(f"\n{plan.out / FOUND}:\n{text}")


class _Narrator:
    """Prints a line for each trial that ends, which reads as well in a cluster's log as in a terminal."""

    def __init__(self, book: Journal, trials: int) -> None:
        self._book, self._trials, self._told = book, trials, set[int]()

    def __call__(self) -> None:
        trials, best = self._book.trials(), self._book.best()
        rejected = sum(trial.outcome == "rejected" for trial in trials)
        for trial in trials:
            if trial.outcome in ("finished", "pruned") and trial.number not in self._told:
                self._told.add(trial.number)
                leader = f" Best: trial{best[0].number}, {best[0].score:.1f}." if best else ""
                print(
                    f"{len(self._told)}/{self._trials}  trial{trial.number} {trial.outcome} with a score of "
                    f"{scores.show('score', trial.score)}.{leader} The audit has rejected {rejected}."
                )


@contextlib.contextmanager
def _every_second(look: Callable[[], None]) -> Iterator[None]:
    over = threading.Event()

    def keep_looking() -> None:
        while not over.wait(1.0):
            look()

    (thread := threading.Thread(target=keep_looking, daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()
    look()
