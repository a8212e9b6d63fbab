"""Statistics over seeds. There are never many, and one in five may crash, so none assumes a distribution."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from hoverpilot.study.exam.scores import Metrics, rank_key

ALPHA = 0.05
MIN_SEEDS_FOR_INTERVAL = 6  # the whole range of five holds the median only 93.75% of the time
MOST_SEEDS = 50


@dataclass(frozen=True)
class Estimate:
    seeds: tuple[float | None, ...]
    median: float | None
    interval: tuple[float, float] | None  # holds the true median at least 95% of the time


@dataclass(frozen=True)
class Duel:
    probability: float  # that a seed of the first design ranks above a seed of the second; ties count half
    p_value: float  # corrected for the number of pairs
    more_seeds: int | None  # of each, to decide it if the gap holds; None if it is too small for that

    @property
    def decided(self) -> bool:
        return self.p_value < ALPHA


def estimate(seeds: Sequence[float | None]) -> Estimate:
    """A seed whose value is None, as when no episode survived, is left out."""
    values = sorted(value for value in seeds if value is not None)
    outside = _interval_rank(len(values))
    interval = (values[outside - 1], values[-outside]) if outside else None
    return Estimate(tuple(seeds), float(np.median(values)) if values else None, interval)


@functools.cache
def _interval_rank(count: int) -> int:
    """The median lies below the k-th value only if fewer than k of the coin tosses came up heads."""
    return int(np.sum(stats.binom.cdf(np.arange(count), count, 0.5) <= ALPHA / 2))


def duels(pairs: Sequence[tuple[Sequence[Metrics], Sequence[Metrics]]]) -> list[Duel]:
    """Two-sided Mann-Whitney tests, with Holm's correction: the chance of any false verdict is 5% at most."""
    tests = [_test(*_ranks(*pair)) for pair in pairs]
    corrected, highest = {}, 0.0
    for done, index in enumerate(sorted(range(len(tests)), key=lambda index: tests[index][1])):
        corrected[index] = highest = min(max(highest, (len(tests) - done) * tests[index][1]), 1.0)
    return [
        Duel(probability, corrected[index], _more_seeds(probability, min(map(len, pairs[index])), len(pairs)))
        for index, (probability, _) in enumerate(tests)
    ]


def _ranks(first: Sequence[Metrics], second: Sequence[Metrics]) -> tuple[list[int], list[int]]:
    order = sorted({rank_key(metrics) for metrics in (*first, *second)}, reverse=True)
    return [order.index(rank_key(one)) for one in first], [order.index(rank_key(one)) for one in second]


def _test(ours: Sequence[float], theirs: Sequence[float]) -> tuple[float, float]:
    # The exact test is conservative with ties; the asymptotic one would trust three seeds.
    test = stats.mannwhitneyu(
        ours, theirs, method="exact" if len(ours) * len(theirs) <= 400 else "asymptotic"
    )
    return float(test.statistic) / (len(ours) * len(theirs)), float(test.pvalue)


@functools.cache
def _more_seeds(probability: float, have: int, pairs: int) -> int | None:
    for count in range(have + 1, MOST_SEEDS + 1):
        # Seeds that win just this share of their match-ups, against seeds at 0, 1, 2 and so on.
        wins = (round(probability * count**2) + np.arange(count)) // count
        if _test((wins - 0.5).tolist(), range(count))[1] * pairs < ALPHA:
            return count - have
    return None
