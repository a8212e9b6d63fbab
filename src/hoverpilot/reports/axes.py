"""Ranks each setting's values in a grid sweep, overall and within each value of the other settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import Design
from hoverpilot.reports.statistics import Effect


@dataclass(frozen=True)
class Ranking:
    """A ranking of one setting's values, among some of the designs."""

    axis: str
    among: str  # such as algo=sac; empty for all the designs
    designs: dict[str, list[Design]]  # by value, the best first
    effects: dict[str, Effect]  # of each other value, against the best

    @property
    def best(self) -> str:
        return next(iter(self.designs))

    def reading(self, *readings: str) -> list[str]:
        return [value for value, effect in self.effects.items() if effect.reading in readings]


def overall(compared: Comparison) -> Iterator[Ranking]:
    for axis in compared.axes:
        yield _ranking(compared, axis, "", compared.designs)


def within_each(compared: Comparison) -> Iterator[Ranking]:
    """Ranks the rewards within each value of every other setting.

    If the reward is not swept, the first setting is ranked instead.
    """
    main = "reward" if "reward" in compared.axes else next(iter(compared.axes), "")
    for axis, values in compared.axes.items():
        for value, designs in values.items() if axis != main else ():
            yield _ranking(compared, main, f"{axis}={value}", designs)


def _ranking(compared: Comparison, axis: str, among: str, allowed: Sequence[Design]) -> Ranking:
    place, metric = compared.ranked_by, compared.metric
    groups = {value: [one for one in some if one in allowed] for value, some in compared.axes[axis].items()}
    means = {value: np.mean([compared.mean(one) for one in groups[value]]) for value in groups}
    best, *rest = sorted(groups, key=lambda value: -means[value])
    effects = {value: compared.between(groups[value], groups[best], place, metric) for value in rest}
    ranked = {value: groups[value] for value in (best, *rest)}
    return Ranking(axis, among, ranked, {value: effect for value, effect in effects.items() if effect})


def open_designs(compared: Comparison) -> list[Design]:
    """Returns the designs that need more seeds to settle what the verdict leaves open."""
    if not compared.has_learnt:
        return []
    unknown = [design for design, effect in compared.effects.items() if effect.reading == "unknown"]
    found = [*unknown, compared.reference] if unknown and compared.is_fair else []
    for ranking in (*overall(compared), *within_each(compared)):
        if values := ranking.reading("unknown"):
            found += [design for value in (ranking.best, *values) for design in ranking.designs[value]]
    if not compared.reference.has_learnt:
        found = [design for design in found if design.has_learnt or design is compared.reference]
    return [design for design in compared.designs if design in found]
