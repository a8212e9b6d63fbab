"""Compares two designs by their seeds' means, so that a seed that crashes counts against its design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

MIN_SEEDS = 3  # two lucky seeds agree too often to trust their spread
HIGHER_IS_BETTER = ("score", "limit", "success_rate", "survival_rate")
Reading = Literal["better", "worse", "same", "unknown"]


@dataclass(frozen=True)
class Effect:
    """A design's mean less a reference's. With too few seeds, it has no interval."""

    effect: float
    low: float | None
    high: float | None
    margin: float  # a difference within this is too small to matter
    reading: Reading


def confidence(comparisons: int) -> float:
    """Of each interval. All of them hold together at least 95% of the time (Bonferroni)."""
    return 1 - min(0.01, 0.05 / max(comparisons, 1))


def margin_of(metric: str, points: float, reference: Sequence[float]) -> float:
    """`points` of the score, as many points of a rate, and a tenth of anything else."""
    if metric == "score":
        return points
    return points / 100 if metric.endswith("_rate") else abs(float(np.mean(reference))) / 10


def effect_of(
    values: Sequence[float], reference: Sequence[float], metric: str, points: float, level: float
) -> Effect:
    """Welch's interval, which lets the two designs vary by different amounts."""
    effect, margin = float(np.mean(values) - np.mean(reference)), margin_of(metric, points, reference)
    if min(len(values), len(reference)) < MIN_SEEDS:
        return Effect(effect, None, None, margin, "unknown")
    variances = [float(np.var(seeds, ddof=1)) / len(seeds) for seeds in (values, reference)]
    half = 0.0
    if total := sum(variances):
        shares = zip(variances, (values, reference), strict=True)
        freedom = 1 / sum((variance / total) ** 2 / (len(seeds) - 1) for variance, seeds in shares)
        half = float(stats.t.ppf((1 + level) / 2, freedom)) * math.sqrt(total)
    low, high = effect - half, effect + half
    reading: Reading = "unknown"
    if -margin <= low and high <= margin:
        reading = "same"
    elif low > 0 or high < 0:
        reading = "better" if (effect > 0) == (metric in HIGHER_IS_BETTER) else "worse"
    return Effect(effect, low, high, margin, reading)
