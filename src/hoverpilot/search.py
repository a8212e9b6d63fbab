"""Search for a better reward design.

  hoverpilot search reward=naive out=better
  hoverpilot search reward=mine --config-dir my_conf trials=100 exam=gusts
  hoverpilot search search=shapes hydra/launcher=submitit_slurm hydra.launcher.partition=cpu
  hoverpilot search resume=better              after a stop, or with more trials=

It tries other weights for reward=, retrains the best beside it on fresh seeds, and writes
report.html and reward/found.yaml, for `train --config-dir better reward=found`.
"""

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Annotated

import optuna

from hoverpilot import cli, compare, engine, train
from hoverpilot.common import limits, run_folder
from hoverpilot.common.marks import MAY_CHANGE
from hoverpilot.config import resuming
from hoverpilot.errors import ConfigError, Diverged, HoverPilotError
from hoverpilot.learning.reward_units import unit_of
from hoverpilot.study import design_file, estimate, tracking
from hoverpilot.study.audit import checks
from hoverpilot.study.exam import scores
from hoverpilot.study.plans import Unused
from hoverpilot.study.report import comparison
from hoverpilot.study.report.names import listed
from hoverpilot.study.search import findings, journal, space
from hoverpilot.study.search.goal import Goal
from hoverpilot.study.search.journal import Journal
from hoverpilot.task import RewardConfig
from hoverpilot.train import Train

PLAN = run_folder.plan_file("search")
WORKERS, TRIALS, FINALS, FOUND = ".jobs", "trials", "finals", "reward/found.yaml"
REJECTIONS_A_TRIAL = 10  # after which it gives up on the space
# Far from the seeds that people type, which the found design can then be checked on.
TRIAL_SEEDS, FINAL_SEEDS, SEEDS_A_SEARCH = 1_000_000_000, 2_000_000_000, 200_000


@dataclass(frozen=True, kw_only=True)
class Search(Train):
    WRITES = (PLAN, run_folder.METRICS, run_folder.RUN, run_folder.CHECKPOINT, "reward")
    search: space.Space
    trials: Annotated[limits.Jobs, MAY_CHANGE]
    finalists: limits.Repeats
    final_seeds: limits.Repeats
    workers: limits.Repeats | None
    rank_by: str

    @property
    def launches(self) -> bool:
        return True

    @cached_property
    def unit(self) -> float:
        return unit_of(self.task)

    @property
    def start(self) -> RewardConfig:
        """The design to start from, with any helper terms that it lacks switched off."""
        return self.search.extended(self.reward)

    @property
    def dimensions(self) -> dict[str, space.Range]:
        return self.search.dimensions(self.reward, self.unit)

    def journal(self, seed: int = 0) -> Journal:
        return Journal(self.out, self.dimensions, seed, self.search.goal)

    def seed_of(self, base: int, number: int) -> int:
        return base + (self.seed * SEEDS_A_SEARCH + number) % TRIAL_SEEDS

    def unused(self) -> Unused:
        unused = super().unused() | {"draws": "a search has draws of its own", "seeds": "it has final_seeds="}
        for name in self.search.helpers_in(self.reward):
            for part in ("power", "cap", "params"):
                unused[f"search.helpers.{name}.{part}"] = "the start has such a term, and keeps its own shape"
        return unused

    def check(self) -> None:
        if self.simulator.name != "twin":
            raise ConfigError(
                "simulator: a search trains dozens of policies, which only the twin has time for."
            )
        exams = [exam.name for exam in self.exams] + [scores.SCORECARD] * bool(self.listed_exams)
        if self.rank_by not in exams:
            raise ConfigError(f"rank_by: {self.rank_by} is not an exam that the policies take.")
        try:
            self.search.dimensions(self.reward)
            if goal := self.search.goal:
                goal.require_measured_in(exams, [exam.name for exam in self.exams if exam.ladder])
        except ValueError as error:
            raise ConfigError(str(error)) from None
        self.stage(Train, resume=None).check()
        if self.resume:
            resuming.require_same_run(self)
            resuming.require_no_less(self, "steps")
            resuming.require_more(self, "trials", "steps")


def run(plan: Search, launcher: engine.Launcher) -> None:
    settings = f"{len(plan.dimensions)} settings of {plan.design}"
    print(f"{plan.trials} trials over {settings}, by {plan.rank_by}, in {plan.out}")
    runs = plan.trials + (plan.finalists + 1) * plan.final_seeds
    print(estimate.of_runs([plan] * runs, launcher.width))
    train.rehearse(plan)
    plan.save()
    if not plan.resume:
        plan.save_sources()
    run_folder.unfinish(plan.out)
    book, advice = plan.journal(), f"Continue with resume={plan.out}"
    with tracking.Tracker(plan.experiment).group(plan.out, "search") as mlflow:
        mlflow.log_config(plan.to_tree())
        plan = replace(plan, parent_run=mlflow.id)
        book.begin(plan.start, plan.search.usual_weights(plan.reward, plan.unit))
        workers = range(min(plan.workers or launcher.width, plan.trials))
        with _every_second(_Narrator(book, plan.trials)):
            launcher.launch([_worker_job(plan, number) for number in workers], advice)

        print("Retraining the best and the start on fresh seeds.")
        finals = engine.run(_finals(plan, book), train.train_briefly, launcher, advice)
        _report(plan, book, finals, mlflow)


def run_trials(plan: Search, worker: int) -> None:
    """Ask for a design, audit it and train it, until the search has had its trials, whoever ran them."""
    so_far = len(plan.journal().trials())  # or a resumed search would repeat itself
    book = plan.journal(plan.seed_of(0, 256 * so_far + worker))
    tracker = tracking.Tracker(plan.experiment)
    checks.quick(plan, plan.start)  # so that no other worker waits while its flights are flown
    while True:
        with book.turn:  # so that no two workers take the last place
            outcomes = [trial.outcome for trial in book.trials()]
            rejected = outcomes.count("rejected")
            if len(outcomes) - rejected >= plan.trials or rejected >= REJECTIONS_A_TRIAL * (plan.trials + 4):
                return
            trial, values = book.ask()
            design = space.changed(plan.start, values)
            audit = checks.quick(plan, design)
            if not audit.passed:
                book.reject(trial, journal.how_hopeless(audit))
        name = f"trial{trial.number}"
        if audit.passed:
            seed, out = plan.seed_of(TRIAL_SEEDS, trial.number), plan.out / TRIALS / str(trial.number)
            stage = plan.stage(Train, out=out, reward=design, name=name, seed=seed, draws="trial")
            # A larger steps= is for the finalists. The trials keep one budget, so that they compare.
            stage = replace(stage, steps=plan.budgets[0], earlier_steps=(), resume=None)
            outcome, metrics = _train_trial(stage, plan.rank_by, plan.search.goal, trial)
            book.tell(trial, outcome, metrics)
            if mlflow := tracker.find_run(run_folder.mlflow_run_id(out)):
                mlflow.tag("outcome", outcome)
                if outcome == "pruned" and metrics:  # which is no failure
                    mlflow.log_scores(f"pruned/{plan.rank_by}", metrics)
                    mlflow.end("FINISHED")
        else:
            tags = {"command": "trial", "outcome": "rejected"}
            with tracker.start_run(name, tags, plan.parent_run) as mlflow:
                mlflow.log_config({"reward": {"terms": values}})
                mlflow.tag("audit", next(one.message for one in audit.findings if one.severity == "serious"))


def _train_trial(
    plan: Train, rank_by: str, goal: Goal | None, trial: optuna.Trial
) -> tuple[str, scores.Metrics | None]:
    """It is examined halfway, and stopped if it is in the worse half of the trials so far.

    With a goal, none is: a design that keeps the limits may well score low.
    """
    halfway: list[scores.Metrics] = []
    taken = itertools.count(1)

    def prune_if_poor(by_exam: dict[str, scores.Metrics]) -> None:
        if next(taken) == plan.schedule.exams // 2 and not goal:
            halfway.append(by_exam[rank_by])
            trial.report(journal.cost(halfway[0]), 1)
            if trial.should_prune():
                raise _Pruned

    if plan.schedule.keep == "last":  # or its exams along the way choose the policy
        exams = 0 if goal else min(plan.schedule.exams, 2)
        plan = replace(plan, schedule=replace(plan.schedule, exams=exams))
    try:
        by_exam = train.train(plan, watch=prune_if_poor, briefly=True).by_exam
    except (_Pruned, Diverged):
        return "pruned", next(iter(halfway), None)
    every = scores.with_exam_names(by_exam)
    return "finished", by_exam[rank_by] | {key: every[key] for key in (goal.keys if goal else ())}


class _Pruned(BaseException):
    """It ends a run as Ctrl-C does, with its checkpoint saved."""


def _finals(plan: Search, book: Journal) -> list[Train]:
    """A trial's one seed flatters the best of many, so they are all trained again."""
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
        finals.append(plan.stage(Train, out=out, reward=design, name=name, seed=seed, draws="final"))
    return finals


def _worker_job(plan: Search, number: int) -> engine.Job:
    return engine.Job("", plan.out.resolve() / WORKERS / str(number), partial(run_trials, plan, number), plan)


def _report(plan: Search, book: Journal, finals: list[Train], mlflow: "tracking.Run") -> None:
    compared = comparison.load(plan.out, [final.out for final in finals], plan.rank_by, baseline=plan.design)
    goal, winner = plan.search.goal, compared.designs[0]
    if not compared.has_learnt:
        winner = compared.reference
        conclusion = "No design that it tried has learnt to hover. Give it more steps=, or a better start."
    elif goal:
        winner, conclusion = findings.best_for(goal, compared, book.best())
    else:
        conclusion = findings.conclusion(compared)
    design = next(final.reward for final in finals if final.name == winner.name)
    if added := [name for name in design.terms if name not in plan.reward.terms]:
        conclusion += f" It adds {listed(added)}, which {plan.design} lacks."
    text = design_file.write(plan, FOUND, design, f"Found by `hoverpilot search`. {conclusion}")
    mlflow.log_files([plan.out / FOUND])

    found = plan.search.extended(design)
    weights = findings.weights_table(plan.dimensions, plan.start, found, book.best(), book.importances())
    compare.publish(
        compared,
        plan.out,
        mlflow,
        conclusion,
        template="search/search.html.j2",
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
    """One line for each trial that ends, which reads as well in a cluster's log as in a terminal."""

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


def next_command(plan: Search) -> list[str] | None:
    if not comparison.load(plan.out, [plan.out / FINALS]).has_learnt:
        return None
    return ["train", "reward=found", "--config-dir", str(plan.out)]


COMMAND = cli.Command(Search, run, next_command)

if __name__ == "__main__":
    cli.main("search")
