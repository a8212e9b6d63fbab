"""A search's trials, in one file that workers on any machine share, and that outlives a kill."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import optuna
import scipy
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from hoverpilot.exams import scores
from hoverpilot.exams.audit import checks
from hoverpilot.plans import migrations
from hoverpilot.reports.statistics import CONFIDENCE
from hoverpilot.studies.search.goal import Goal
from hoverpilot.studies.search.space import Range, value_of
from hoverpilot.task import RewardConfig

FILE = "optuna.log"
ADAPTS = 4  # the sampler follows early luck, which makes chance look stronger than among random trials
STRONG = 3.0  # times a helper's usual weight
MIN_TRIALS_FOR_IMPORTANCE = 8
optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)


@dataclass(frozen=True)
class Trial:
    number: int
    outcome: str  # rejected, pruned, finished; or running
    values: dict[str, Any]
    metrics: scores.Metrics | None  # at its end, or when it was pruned; with those that a goal names
    goal: Goal | None = None

    @property
    def score(self) -> float | None:
        return migrations.score_of(self.metrics) if self.metrics else None

    @property
    def rank_key(self) -> tuple[float, ...]:
        """A sort key, lowest best, that puts an unfinished trial behind every finished one."""
        unfinished = self.outcome != "finished"
        if self.goal and self.metrics and not unfinished:
            return unfinished, *self.goal.rank_key(self.metrics)
        return unfinished, cost(self.metrics)


def cost(metrics: scores.Metrics | None) -> float:
    return 1 - (migrations.score_of(metrics) if metrics else 0) / 100


class Journal:
    def __init__(
        self, folder: Path, dimensions: dict[str, Range], seed: int = 0, goal: Goal | None = None
    ) -> None:
        self._dimensions, self._goal = dimensions, goal
        self.distributions = {key: _distribution(span) for key, span in dimensions.items()}
        self.turn = filelock.FileLock(folder / f".{FILE}.turn")
        # Optuna's own lock is a file that a kill leaves behind. The operating system releases this one.
        lock: Any = filelock.FileLock(folder / f".{FILE}.lock")
        with lock:
            _drop_half_written_line(folder / FILE)
        self.study = optuna.create_study(
            storage=JournalStorage(JournalFileBackend(str(folder / FILE), lock)),
            sampler=optuna.samplers.TPESampler(seed=seed, multivariate=True, constant_liar=True),
            pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=2),
            study_name="search",
            load_if_exists=True,
        )

    def begin(self, start: RewardConfig, usual_weights: dict[str, float]) -> None:
        """Queues a new search's first trials, or queues again the trials that a stop cut short.

        The first trials are the start, the start with no helper under its usual weight, and a design with
        strong helpers and every other weight at its smallest.
        """
        if not self.study.trials:
            first = {key: value_of(start, key) for key in self._dimensions}
            helpers = first.keys() & usual_weights
            raised = first | {key: max(first[key], usual_weights[key]) for key in helpers}
            weights = [key for key in first if key.endswith(".weight")]
            strong = first | {key: STRONG * usual_weights.get(key, 0) for key in weights}
            for values in (first, raised, strong) if usual_weights else (first,):
                params = {key: _nearest(span, values[key]) for key, span in self._dimensions.items()}
                self.study.enqueue_trial(params, skip_if_exists=True)
        for trial in self.study.get_trials(states=[TrialState.RUNNING]):
            self.study.tell(trial.number, state=TrialState.FAIL)
            self.study.enqueue_trial(trial.params)

    def ask(self) -> tuple[optuna.Trial, dict[str, Any]]:
        trial = self.study.ask(self.distributions)
        return trial, self._values(trial.params)

    def reject(self, trial: optuna.Trial, hopeless: float) -> None:
        """Records that the audit rejected a trial.

        `hopeless` is added to its constraints too, as the sampler ranks trials that miss a goal by those.
        """
        trial.report(hopeless, 0)
        self.tell(trial, "rejected", also_misses_by=hopeless)

    def tell(
        self,
        trial: optuna.Trial,
        outcome: str,
        metrics: scores.Metrics | None = None,
        also_misses_by: float = 0,
    ) -> None:
        trial.set_user_attr("outcome", outcome)
        trial.set_user_attr("metrics", metrics)
        for number, violation in enumerate(self._goal.violations(metrics or {}) if self._goal else ()):
            trial.set_constraint(str(number), violation + also_misses_by)
        if outcome == "finished" and metrics:
            self.study.tell(trial, self._goal.cost(metrics) if self._goal else cost(metrics))
        else:
            self.study.tell(trial, state=TrialState.PRUNED)

    def trials(self) -> list[Trial]:
        states = [TrialState.RUNNING, TrialState.PRUNED, TrialState.COMPLETE]
        return [self._read(trial) for trial in self.study.get_trials(deepcopy=False, states=states)]

    def best(self) -> list[Trial]:
        finished = [trial for trial in self.trials() if trial.outcome == "finished"]
        return sorted(finished, key=lambda trial: trial.rank_key)

    def importances(self) -> dict[str, float]:
        """The rank correlation of each dimension with the trials' order, where chance cannot explain it.

        It counts a best value in the middle of the range too. Rejected and pruned trials count, as the worst.
        """
        ended = [trial for trial in self.trials() if trial.outcome != "running"]
        if len(self.best()) < MIN_TRIALS_FOR_IMPORTANCE:
            return {}
        order = sorted({trial.rank_key for trial in ended})
        ranks = scipy.stats.rankdata([order.index(trial.rank_key) for trial in ended])
        found: dict[str, float] = {}
        for key in self._dimensions:
            places = scipy.stats.rankdata([trial.values[key] or 0 for trial in ended])
            for shape in (places, np.abs(places - places.mean())):
                if np.ptp(shape) and np.ptp(ranks):
                    test = scipy.stats.spearmanr(shape, ranks)
                    if test.pvalue < (1 - CONFIDENCE) / (2 * len(self._dimensions) * ADAPTS):
                        found[key] = max(found.get(key, 0), abs(float(test.statistic)))
        return found

    def _read(self, trial: FrozenTrial) -> Trial:
        outcome = trial.user_attrs.get("outcome") if trial.state.is_finished() else "running"
        metrics = trial.user_attrs.get("metrics")
        return Trial(trial.number, str(outcome), self._values(trial.params), metrics, self._goal)

    def _values(self, params: dict[str, Any]) -> dict[str, Any]:
        ranges = self._dimensions
        return {key: one if ranges[key].choices else ranges[key].rounded(one) for key, one in params.items()}


def _drop_half_written_line(file: Path) -> None:
    """Removes a partial last line, left by a kill or a full disk, to which Optuna would join a record."""
    if file.exists() and not (records := file.read_bytes()).endswith(b"\n"):
        os.truncate(file, records.rfind(b"\n") + 1)


def _distribution(span: Range) -> BaseDistribution:
    if span.choices:
        return CategoricalDistribution(span.choices)
    low, high = span.sizes
    return FloatDistribution(low, high, log=low > 0)


def _nearest(span: Range, value: float | None) -> float | None:
    if span.choices:
        return value if value in span.choices else span.choices[0]
    low, high = span.sizes
    return high if value is None else min(max(span.sign * value, low), high)


def how_hopeless(audit: checks.Report) -> float:
    """Measures how badly a design fails its audit, to give the sampler a way out of a bad start."""
    pays = [
        (row.return_if_it_dived - row.discounted_return)
        / (abs(row.return_if_it_dived) + abs(row.discounted_return) or 1)
        for row in audit.flights
    ]
    return sum(finding.severity == "serious" for finding in audit.findings) + sum(pays) / len(pays) / 2
