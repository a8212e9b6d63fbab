"""Which parts of a design a search may change, and how far."""

import decimal
import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from annotated_types import Gt

from hoverpilot.common.validation import IF_SET, parse, plain
from hoverpilot.studies.search.goal import Goal
from hoverpilot.task import RewardConfig, Term

_FIELDS = ("weight", "power", "cap", "width")  # any other part of a term is one of its params


@dataclass(frozen=True)
class Range:
    """The values to search: `low` to `high`, on a log scale unless that includes 0, or one of `choices`."""

    low: float | None = None
    high: float | None = None
    choices: tuple[float | None, ...] = ()

    def __post_init__(self) -> None:
        bounded = self.low is not None and self.high is not None and self.low < self.high
        if not (self.low is self.high is None if self.choices else bounded):
            raise ValueError("give {low: A, high: B} with A under B, or {choices: [...]}")

    @property
    def sign(self) -> int:
        """The sign is -1 for a range of negative numbers, which is searched by magnitude, and otherwise 1."""
        return -1 if self.high is not None and self.high < 0 else 1

    @property
    def sizes(self) -> list[float]:
        return sorted(self.sign * (bound or 0) for bound in (self.low, self.high))

    def times(self, unit: float) -> "Range":
        if self.low is None or self.high is None:
            return Range(choices=tuple(value and value * unit for value in self.choices))
        return Range(self.low * unit, self.high * unit)

    def rounded(self, size: float) -> float:
        """Returns the signed value for a sampled size, rounded to two figures, or more in a narrow range.

        Trials train on the rounded value, so the design that is written is the one that was tried.
        """
        low, high = self.sizes
        figures = max(2, 2 + math.floor(math.log10(2 * high / (high - low))))
        least, most = _inside(low, figures, 1), _inside(high, figures, -1)
        return self.sign * min(max(float(f"{size:.{figures}g}"), least), most)


def _inside(bound: float, figures: int, side: int) -> float:
    """The nearest number of so many figures that is not outside the bound."""
    rounding = decimal.ROUND_CEILING if side > 0 else decimal.ROUND_FLOOR
    return float(decimal.Context(figures, rounding).create_decimal(f"{bound:.12g}"))


@dataclass(frozen=True)
class Space:
    factor: Annotated[float, Gt(1)] | None = None
    if_zero: Range | None = None
    terms: dict[str, dict[str, Range | None]] = field(default_factory=dict)
    helpers: dict[str, Term] | None = None
    goal: Annotated[Goal | None, IF_SET] = None

    def helpers_in(self, start: RewardConfig) -> list[str]:
        """Returns the names of the helpers for which the start already has a similar term."""
        helpers, terms = (self.helpers or {}).items(), start.terms.values()
        return [name for name, helper in helpers if any(_measure_alike(term, helper) for term in terms)]

    def extended(self, start: RewardConfig) -> RewardConfig:
        """Returns the start, with each helper that it lacks added at a weight of 0."""
        terms = dict(start.terms)
        for name, helper in (self.helpers or {}).items() if self.factor else ():
            if name not in self.helpers_in(start):
                terms[f"added_{name}" if name in terms else name] = replace(helper, weight=0.0)
        return replace(start, terms=terms)

    def usual_weights(self, start: RewardConfig, unit: float) -> dict[str, float]:
        """Maps the weight key of each term that is like a helper to that helper's weight, times `unit`."""
        return {
            f"{name}.weight": helper.weight * unit
            for name, term in self.extended(start).terms.items()
            for helper in (self.helpers or {}).values()
            if _measure_alike(term, helper)
        }

    def dimensions(self, start: RewardConfig, unit: float = 1.0) -> dict[str, Range]:
        """Returns the range to search for each key, such as position_penalty.weight.

        `unit` is the size of the start's reward relative to `balanced`.
        """
        usual, start = self.usual_weights(start, unit), self.extended(start)
        ranges: dict[str, Range | None] = {}
        for name, term in start.terms.items():
            key = f"{name}.weight"
            if self.factor and key in usual:
                weight = term.weight or usual[key]
                most = max(weight * self.factor, usual[key] * self.factor**0.5)
                ranges[key] = Range(weight / self.factor, most)
            elif self.factor and term.weight:
                low, high = sorted((term.weight / self.factor, term.weight * self.factor))
                ranges[key] = Range(low, high)
            elif self.factor:
                stated = Range(-1000, -1) if term.kind == "terminal" else self.if_zero
                ranges[key] = stated and stated.times(unit)
        for name, parts in self.terms.items():
            if name not in start.terms:
                known = ", ".join(start.terms)
                raise ValueError(f"search.terms.{name}: reward={start.name} has only {known}")
            ranges |= {f"{name}.{part}": span for part, span in parts.items()}
        dimensions = {key: span for key, span in ranges.items() if span}
        if not dimensions:
            raise ValueError("search: there is nothing to vary. Give it a factor, or a range under terms")
        for key, span in dimensions.items():
            for value in span.choices or (span.low, span.high):
                changed(start, {key: value})
        return dimensions


def value_of(design: RewardConfig, key: str) -> Any:
    name, part = key.split(".")
    return getattr(design.terms[name], part) if part in _FIELDS else design.terms[name].params.get(part)


def changed(start: RewardConfig, values: dict[str, Any]) -> RewardConfig:
    terms = dict(start.terms)
    for key, value in values.items():
        name, part = key.split(".")
        change = {part: value} if part in _FIELDS else {"params": terms[name].params | {part: value}}
        terms[name] = parse(Term, plain(terms[name]) | change, f"search.terms.{key}")
    return replace(start, terms=terms)


def _measure_alike(term: Term, helper: Term) -> bool:
    """Whether a term does a helper's job. A higher power does not, as it has no pull near the target."""
    return (term.function, term.kind) == (helper.function, helper.kind) and term.power <= max(helper.power, 1)
