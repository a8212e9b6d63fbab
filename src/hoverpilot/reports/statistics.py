"""Compares designs by their seeds' means, so that a seed that crashes counts against its design.

Every reading comes from one interval. A study's intervals all hold together with CONFIDENCE, also if seeds
are added until they settle. No interval can allow for a rare seed that fails to learn and has not been seen,
so a verdict gives the failures as a finding of their own.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy  # which loads `stats` on first use: a single training run never needs it

CONFIDENCE = 0.95
LOOKS = 4  # looking again as seeds come in multiplies the chance of a miss by up to this, in simulations
UNSEEN_SEED = 6.0  # points under a design's worst seed; scores near a ceiling have a long tail downwards
MIN_SEEDS = 3  # two lucky seeds agree too often to trust their spread
FIRST_SEEDS = 4  # seeds=auto begins with this many
LEAST_SPREAD = 0.5  # points; seeds that agree more closely than this do so by chance
FAILED_UNDER = 0.5  # a seed has failed if it scores under this share of its design's best seed
HIGHER_IS_BETTER = ("score", "limit", "success_rate", "survival_rate")
Reading = Literal["better", "worse", "same", "unknown"]
Seeds = Sequence[float]


@dataclass(frozen=True)
class Effect:
    """A design's mean less a reference's. With too few seeds, it has no interval."""

    effect: float
    low: float | None
    high: float | None
    margin: float  # a difference within this is too small to matter
    reading: Reading
    confidence: float = CONFIDENCE  # of all the study's intervals together

    @property
    def is_no_loss(self) -> bool:
        return self.low is not None and self.low >= -self.margin


@dataclass(frozen=True)
class Judge:
    """Estimates a study's effects and reads them, allowing for how many comparisons the study makes."""

    comparisons: int
    margin: float  # in points of the score
    metric: str = "score"

    @property
    def is_bounded(self) -> bool:
        return self.metric == "score" or self.metric.endswith("_rate")

    def quantile(self, freedom: float) -> float:
        """Returns Student's t quantile, with the chance of a miss shared among the comparisons and looks."""
        miss = (1 - CONFIDENCE) / (LOOKS * max(self.comparisons, 1))
        return float(scipy.special.stdtrit(freedom, 1 - miss / 2))

    def in_units(self, points: float, reference: float) -> float:
        """Converts points of the score to the metric's units.

        For a rate, a point is 1%. For any other metric, the margin is a tenth of the reference.
        """
        if self.metric == "score":
            return points
        return points / 100 if self.metric.endswith("_rate") else abs(reference) / 10 * points / self.margin

    def read(self, effect: float, low: float, high: float, reference: float) -> Effect:
        margin, most = self.in_units(self.margin, reference), self.in_units(100, reference)
        if self.is_bounded:
            low, high = max(low, -most), min(high, most)
        reading: Reading = "unknown"
        if -margin <= low and high <= margin:
            reading = "same"
        elif low > 0 or high < 0:
            reading = "better" if (low > 0) == (self.metric in HIGHER_IS_BETTER) else "worse"
        return Effect(effect, low, high, margin, reading)

    def between(self, ours: Sequence[Seeds], theirs: Sequence[Seeds]) -> Effect:
        """The mean of some designs less the mean of others, by Welch's interval. Each has its own spread."""
        reference = _mean(theirs)
        effect = _mean(ours) - reference
        if min(map(len, (*ours, *theirs))) < MIN_SEEDS:
            return Effect(effect, None, None, self.in_units(self.margin, reference), "unknown")
        least = self.in_units(LEAST_SPREAD, reference)
        high, low = self._at_most(ours, theirs, least), -self._at_most(theirs, ours, least)
        return self.read(effect, min(low, effect), max(high, effect), reference)

    def _at_most(self, ours: Sequence[Seeds], theirs: Sequence[Seeds], least: float) -> float:
        """The interval's upper end.

        A seed that failed widens the spread, and so would hide that its design is worse. Raising it to the
        next seed's score can only raise that design's mean, so an upper end found that way holds too.
        A few seeds often miss a long tail, so `theirs` are also tried with an unseen seed under their worst.
        """
        raised = [_with_failures_raised(one) if self.metric == "score" else one for one in ours]
        each_of_theirs = [theirs, [*map(self._with_an_unseen_seed, theirs)]]
        return min(
            max(self._welchs_upper_end(one, other, least) for other in each_of_theirs)
            for one in (ours, raised)
        )

    def _with_an_unseen_seed(self, seeds: Seeds) -> Seeds:
        if not self.is_bounded:
            return seeds
        return [*seeds, max(min(seeds) - self.in_units(UNSEEN_SEED, 0), 0)]

    def _welchs_upper_end(self, ours: Sequence[Seeds], theirs: Sequence[Seeds], least: float) -> float:
        parts = [
            (max(float(np.var(seeds, ddof=1)), least**2, 1e-30) / len(seeds) / len(side) ** 2, len(seeds) - 1)
            for side in (ours, theirs)
            for seeds in side
        ]
        total = sum(variance for variance, _ in parts)
        freedom = 1 / sum((variance / total) ** 2 / its_freedom for variance, its_freedom in parts)
        return _mean(ours) - _mean(theirs) + self.quantile(freedom) * math.sqrt(total)

    def of_regression(self, columns: np.ndarray, values: np.ndarray, contrast: np.ndarray) -> Effect:
        """Estimates a weighted sum of the columns' effects by least squares, with robust (HC2) errors."""
        design = np.column_stack([columns, np.ones(len(values))])
        inverse, reference = np.linalg.pinv(design), float(np.mean(values))
        weights = np.append(contrast, 0) @ inverse  # of each run
        effect, freedom = float(weights @ values), len(values) - design.shape[1]
        fewest = min(freedom, *columns[:, contrast != 0].sum(axis=0))
        if fewest < MIN_SEEDS or np.linalg.matrix_rank(design) < design.shape[1]:
            return Effect(effect, None, None, self.in_units(self.margin, reference), "unknown")
        residuals, leverage = values - design @ (inverse @ values), np.einsum("ij,ji->i", design, inverse)
        robust = weights**2 @ (residuals**2 / np.maximum(1 - leverage, 1e-9))
        usual = max(residuals @ residuals / freedom, self.in_units(LEAST_SPREAD, reference) ** 2)
        half = self.quantile(freedom) * math.sqrt(max(robust, usual * weights @ weights))
        return self.read(effect, effect - half, effect + half, reference)


def _mean(designs: Sequence[Seeds]) -> float:
    return float(np.mean([np.mean(seeds) for seeds in designs]))


def _with_failures_raised(seeds: Seeds) -> Seeds:
    """Returns the scores with any far under the rest, if under a third, raised to the lowest of the rest."""
    ordered = np.sort(seeds)
    for count in range((len(seeds) - 1) // 3, 0, -1):
        rest = ordered[count:]
        if len(rest) >= MIN_SEEDS and rest[0] - ordered[count - 1] > max(rest[-1] - rest[0], 10):
            return np.maximum(seeds, rest[0]).tolist()
    return seeds


def failed(scores: Seeds) -> int:
    return int(np.sum(np.asarray(scores) < FAILED_UNDER * max(scores)))


def failure_rate_at_most(scores: Seeds) -> float:
    """Returns the upper confidence bound on the share of a design's seeds that fail."""
    test = scipy.stats.binomtest(failed(scores), len(scores), alternative="less")
    return float(test.proportion_ci(CONFIDENCE).high)
