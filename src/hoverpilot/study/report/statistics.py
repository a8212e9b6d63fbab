"""Statistics over seeds, of which there are never many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from hoverpilot.study.exam.scores import Metrics, rank_key

MIN_SEEDS_FOR_INTERVAL = 5
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    seeds: tuple[float | None, ...]
    iqm: float | None
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Duel:
    """One seed of a design against one seed of another."""

    probability: float
    p_value: float

    @property
    def decided(self) -> bool:
        return self.p_value < 1 - CONFIDENCE


def interquartile_mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    return stats.trim_mean(values, 0.25, axis=axis)


def estimate(seeds: Sequence[float | None]) -> Estimate:
    """A seed whose value is None, as when no episode survived, is left out."""
    values = np.array([value for value in seeds if value is not None])
    if len(values) == 0:
        return Estimate(tuple(seeds), None, None)
    interval = None
    if len(values) >= MIN_SEEDS_FOR_INTERVAL:
        low, high = stats.bootstrap(
            (values,),
            interquartile_mean,
            n_resamples=5000,
            confidence_level=CONFIDENCE,
            method="percentile",
            rng=0,
        ).confidence_interval
        interval = float(low), float(high)
    return Estimate(tuple(seeds), float(interquartile_mean(values)), interval)


def duel(first: Sequence[Metrics], second: Sequence[Metrics]) -> Duel:
    """The chance that `first` ranks above `second`, ties counting half, by a two-sided Mann-Whitney test."""
    order = sorted({rank_key(metrics) for metrics in (*first, *second)}, reverse=True)
    ours, theirs = ([order.index(rank_key(metrics)) for metrics in side] for side in (first, second))
    # The exact test is conservative with ties; the asymptotic one would trust three seeds.
    test = stats.mannwhitneyu(ours, theirs, method="exact")
    return Duel(float(test.statistic) / (len(ours) * len(theirs)), float(test.pvalue))
