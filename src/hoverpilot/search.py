"""Search for a better reward design.

  hoverpilot search reward=naive out=better
  hoverpilot search reward=mine --config-dir my_conf trials=100 exam=gusts
  hoverpilot search search=shapes hydra/launcher=submitit_slurm hydra.launcher.partition=cpu
  hoverpilot search resume=better              after a stop, or with more trials=

It tries other weights for reward=, retrains the best beside it on fresh seeds, and writes
report.html and reward/found.yaml, for `train --config-dir better reward=found`.
"""

import contextlib
import functools
import itertools
import shutil
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import optuna

from hoverpilot import cli, compare, train
from hoverpilot.cli.launcher import JOBS_FOLDER, Job, Launcher
from hoverpilot.common import limits, run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.config import resuming
from hoverpilot.config.plans import Unused
from hoverpilot.errors import ConfigError, Diverged, HoverPilotError
from hoverpilot.pilots.policy import Policy
from hoverpilot.study import tracking
from hoverpilot.study.audit import checks, sample_flights
from hoverpilot.study.exam import scores
from hoverpilot.study.exam.rules import Draw
from hoverpilot.study.report import comparison
from hoverpilot.study.search import findings, journal, space
from hoverpilot.study.search.journal import Journal
from hoverpilot.train import Train

TRIALS, FINALS, FOUND = "trials", "finals", "reward/found.yaml"
REJECTIONS_A_TRIAL = 10  # after which it gives up on the space
PRUNED_AFTER = 0.4  # of the training
# Far from the seeds that people type, which the found design can then be checked on.
TRIAL_SEEDS, FINAL_SEEDS, SEEDS_A_SEARCH = 1_000_000_000, 2_000_000_000, 200_000


@dataclass(frozen=True, kw_only=True)
class Search(Train):
    WRITES = (
        run_folder.plan_file("search"),
        run_folder.METRICS,
        run_folder.RUN,
        run_folder.CHECKPOINT,
        "reward",
    )
    search: space.Space
    trials: limits.Jobs
    finalists: limits.Repeats
    final_seeds: limits.Repeats
    workers: limits.Repeats | None
    rank_by: str

    @property
    def dimensions(self) -> dict[str, space.Range]:
        return self.search.dimensions(self.reward)

    def seed_of(self, base: int, number: int) -> int:
        return base + (self.seed * SEEDS_A_SEARCH + number) % TRIAL_SEEDS

    def unused(self) -> Unused:
        return super().unused() | {"draws": "a search has draws of its own"}

    def check(self) -> None:
        if self.simulator.name != "twin":
            raise ConfigError(
                "simulator: a search trains dozens of policies, which only the twin has time for."
            )
        if self.rank_by not in (
            [*self.listed_exams, scores.SCORECARD] if self.listed_exams else [self.exam.name]
        ):
            raise ConfigError(f"rank_by: {self.rank_by} is not an exam that the policies take.")
        try:
            self.search.dimensions(self.reward)
        except ValueError as error:
            raise ConfigError(str(error)) from None
        self.stage(Train, resume=None).check()
        if self.resume:
            resuming.require_same_run(self, "trials")
            resuming.require_more(self, "trials")


def run(plan: Search, launcher: Launcher) -> None:
    print(
        f"{plan.trials} trials over {len(plan.dimensions)} settings of {plan.design}, "
        f"by {plan.rank_by}, in {plan.out}"
    )
    train.rehearse(plan)
    plan.save()
    if not plan.resume:
        plan.save_sources()
    run_folder.unfinish(plan.out)
    book, advice = Journal(plan.out, plan.dimensions), f"Continue with resume={plan.out}"
    with tracking.Tracker(plan.experiment).group(plan.out, "search") as mlflow:
        mlflow.log_config(plan.to_tree())
        plan = replace(plan, parent_run=mlflow.id)
        book.begin(plan.reward)
        workers = range(min(plan.workers or launcher.width, plan.trials))
        with _every_second(_Narrator(book, plan.trials)):
            launcher.map([_worker_job(plan, number) for number in workers], advice)

        finals = _finals(plan, book)
        print("Retraining the best and the start on fresh seeds.")
        if waiting := [final for final in finals if not run_folder.finished(final.out)]:
            launcher.map([_final_job(plan, final) for final in waiting], advice)
        _report(plan, book, finals, mlflow)


def run_trials(plan: Search, worker: int) -> None:
    """Ask for a design, audit it and train it, until the search has had its trials, whoever ran them."""
    so_far = len(Journal(plan.out, plan.dimensions).trials())  # or a resumed search would repeat itself
    book = Journal(plan.out, plan.dimensions, plan.seed_of(0, 256 * so_far + worker))
    repeat, tracker = plan.algo.action_repeat, tracking.Tracker(plan.experiment)
    flights = sample_flights.fly(plan.task, plan.exam, plan.pid, 0, action_repeat=repeat, quick=True)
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
                trial.report(journal.how_hopeless(audit), 0)
                book.tell(trial, "rejected")
        name = f"trial{trial.number}"
        if audit.passed:
            seed, out = plan.seed_of(TRIAL_SEEDS, trial.number), plan.out / TRIALS / str(trial.number)
            stage = plan.stage(
                Train, out=out, reward=design, name=name, seed=seed, draws="trial", resume=None
            )
            outcome, metrics = _train_trial(stage, plan.rank_by, trial)
            book.tell(trial, outcome, metrics)
            if mlflow := tracker.find_run(run_folder.mlflow_run_id(out)):
                mlflow.tag("outcome", outcome)
        else:
            with tracker.start_run(
                name, {"command": "trial", "outcome": "rejected"}, plan.parent_run
            ) as mlflow:
                mlflow.log_config({"reward": {"terms": values}})
                mlflow.tag("audit", next(one.message for one in audit.findings if one.severity == "serious"))


class _Pruned(BaseException):
    """It ends a run as Ctrl-C does: saved, and KILLED."""


def _train_trial(plan: Train, rank_by: str, trial: optuna.Trial) -> tuple[str, scores.Metrics | None]:
    exams_so_far, metrics = itertools.count(1), None
    ranking = (
        plan.listed_exams.values()
        if rank_by == scores.SCORECARD
        else [plan.listed_exams.get(rank_by, plan.exam)]
    )
    episodes = min(plan.episodes, plan.schedule.exam_episodes)

    def prune_if_poor(policy: Policy) -> None:
        nonlocal metrics
        if next(exams_so_far) == round(PRUNED_AFTER * plan.schedule.exams) < plan.schedule.exams:
            metrics = scores.mean_of(
                [train.examine(policy, plan, exam, episodes, Draw.TRIAL) for exam in ranking]
            )
            trial.report(journal.cost(metrics), 1)
            if trial.should_prune():
                raise _Pruned

    try:
        return "finished", scores.by_exam(train.train(plan, watch=prune_if_poor, draw=False).metrics)[rank_by]
    except (_Pruned, Diverged):
        return "pruned", metrics


def _finals(plan: Search, book: Journal) -> list[Train]:
    """A trial's one seed flatters the best of many, so they are all trained again."""
    if not book.best():
        raise HoverPilotError(
            "No trial finished: the audit rejected them, or their training diverged. `hoverpilot audit` says "
            "what is wrong with the start. Mend that, or widen the space, as with search.factor=100."
        )
    designs = {plan.design: plan.reward}
    for trial in book.best():
        design = space.changed(plan.reward, trial.values)
        if len(designs) <= plan.finalists and trial.number > 0 and design not in designs.values():
            designs[f"trial{trial.number}"] = design
    return [
        plan.stage(
            Train,
            out=plan.out / FINALS / ("start" if design is plan.reward else name) / str(number),
            reward=design,
            name=name,
            seed=plan.seed_of(FINAL_SEEDS, number),
            draws="final",
            resume=None,
        )
        for number in range(plan.final_seeds)
        for name, design in designs.items()
    ]


def _worker_job(plan: Search, number: int) -> Job:
    return Job("", plan.out / JOBS_FOLDER / str(number), functools.partial(run_trials, plan, number))


def _final_job(plan: Search, final: Train) -> Job:
    shutil.rmtree(final.out, ignore_errors=True)  # one that was cut short begins again
    return Job(str(final.out.relative_to(plan.out)), final.out, functools.partial(_retrain, final))


def _retrain(final: Train) -> None:
    train.train(final, draw=False)


def _report(plan: Search, book: Journal, finals: list[Train], mlflow: "tracking.Run") -> None:
    compared = comparison.load(plan.out, [final.out for final in finals], plan.rank_by, baseline=plan.design)
    design = next(final.reward for final in finals if final.name == compared.designs[0].name)
    conclusion = findings.conclusion(compared)
    text = findings.design_file(design, [f"Found by `hoverpilot search`. {conclusion}"])
    write_atomic(plan.out / FOUND, text)
    for place, content in plan.sources.items():
        if place.endswith(".py"):  # so that `--config-dir` on this folder finds the design's terms
            write_atomic(plan.out / place, content)
    mlflow.log_files([plan.out / FOUND])

    weights = findings.weights_table(plan.dimensions, plan.reward, design, book.best(), book.importances())
    scatter = findings.scatter(plan.dimensions, plan.reward, book.trials(), [row["key"] for row in weights])
    parts = {
        "start": plan.design,
        "design": text,
        "trials": book.trials(),
        "weights": weights,
        "scatter": scatter,
    }
    compare.publish(compared, plan.out, mlflow, conclusion, template="search/search.html.j2", **parts)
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
                leader = best[0] if best else trial
                print(
                    f"{len(self._told)}/{self._trials}  trial{trial.number} {trial.outcome}: "
                    f"{trial.summary}. Best: trial{leader.number}, {leader.summary}. "
                    f"The audit has rejected {rejected}."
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


def next_command(plan: Search) -> list[str]:
    return ["train", "reward=found", "--config-dir", str(plan.out)]


COMMAND = cli.Command(Search, run, next_command, launches=True)

if __name__ == "__main__":
    cli.main("search")
