"""Which parts of a design a search may change, and how far."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from annotated_types import Gt

from hoverpilot.common.validation import parse, plain
from hoverpilot.task import RewardConfig, Term

_OWN = ("weight", "power", "cap")  # any other part of a term is one of its params


@dataclass(frozen=True)
class Range:
    """From `low` to `high`, evenly in the logarithm unless it reaches 0; or one of `choices`."""

    low: float | None = None
    high: float | None = None
    choices: tuple[float | None, ...] = ()

    def __post_init__(self) -> None:
        bounded = self.low is not None and self.high is not None and self.low < self.high
        if not (self.low is self.high is None if self.choices else bounded):
            raise ValueError("give {low: A, high: B} with A under B, or {choices: [...]}")

    @property
    def sign(self) -> int:
        """A range of negative numbers is searched by their size."""
        return -1 if self.high is not None and self.high < 0 else 1

    @property
    def sizes(self) -> list[float]:
        return sorted(self.sign * (bound or 0) for bound in (self.low, self.high))


@dataclass(frozen=True)
class Space:
    factor: Annotated[float, Gt(1)] | None = None
    if_zero: Range | None = None
    terms: dict[str, dict[str, Range | None]] = field(default_factory=dict)

    def dimensions(self, start: RewardConfig) -> dict[str, Range]:
        """By keys such as position_penalty.weight."""
        ranges: dict[str, Range | None] = {}
        for name, term in start.terms.items() if self.factor else ():
            if term.weight and self.factor:
                low, high = sorted((term.weight / self.factor, term.weight * self.factor))
                ranges[f"{name}.weight"] = Range(low, high)
            elif term.kind != "terminal":
                ranges[f"{name}.weight"] = self.if_zero
            else:
                ranges[f"{name}.weight"] = Range(-1000, -1)
        for name, parts in self.terms.items():
            if name not in start.terms:
                raise ValueError(
                    f"search.terms.{name}: reward={start.name} has only {', '.join(start.terms)}"
                )
            ranges |= {f"{name}.{part}": own for part, own in parts.items()}
        dimensions = {key: own for key, own in ranges.items() if own}
        if not dimensions:
            raise ValueError("search: there is nothing to vary. Give it a factor, or a range under terms")
        for key, own in dimensions.items():
            for value in own.choices or (own.low, own.high):
                changed(start, {key: value})
        return dimensions


def value_of(design: RewardConfig, key: str) -> Any:
    name, part = key.split(".")
    return getattr(design.terms[name], part) if part in _OWN else design.terms[name].params.get(part)


def changed(start: RewardConfig, values: dict[str, Any]) -> RewardConfig:
    terms = dict(start.terms)
    for key, value in values.items():
        name, part = key.split(".")
        change = {part: value} if part in _OWN else {"params": terms[name].params | {part: value}}
        terms[name] = parse(Term, plain(terms[name]) | change, f"search.terms.{key}")
    return replace(start, terms=terms)


def rounded(value: float) -> float:
    """Before it is tried, so that the design that is written is the one that was examined."""
    return float(f"{value:.2g}")
