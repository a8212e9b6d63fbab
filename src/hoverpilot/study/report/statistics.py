"""Compares two designs by their seeds' means, so that a seed that crashes counts against its design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy  # which loads `stats` on first use: a single training run never needs it

MIN_SEEDS = 3  # two lucky seeds agree too often to trust their spread
SAME_CONFIDENCE = 0.9  # the usual test of equivalence: two one-sided tests, each at 5%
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
    confidence: float  # of the interval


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
        return Effect(effect, None, None, margin, "unknown", level)
    variances = [float(np.var(seeds, ddof=1)) / len(seeds) for seeds in (values, reference)]
    freedom, total = 1.0, sum(variances)
    if total:
        shares = zip(variances, (values, reference), strict=True)
        freedom = 1 / sum((variance / total) ** 2 / (len(seeds) - 1) for variance, seeds in shares)
    narrow, wide = (
        float(scipy.stats.t.ppf((1 + one) / 2, freedom)) * math.sqrt(total)
        for one in (SAME_CONFIDENCE, level)
    )
    if abs(effect) + narrow <= margin:
        return Effect(effect, effect - narrow, effect + narrow, margin, "same", SAME_CONFIDENCE)
    reading: Reading = "unknown"
    if abs(effect) > wide:
        reading = "better" if (effect > 0) == (metric in HIGHER_IS_BETTER) else "worse"
    return Effect(effect, effect - wide, effect + wide, margin, reading, level)


def half_width(values: Sequence[float]) -> float:
    """Of the 95% interval of their mean. With too few seeds, it is NaN."""
    return (
        float(scipy.stats.t.ppf(0.975, len(values) - 1) * scipy.stats.sem(values))
        if len(values) >= MIN_SEEDS
        else math.nan
    )
