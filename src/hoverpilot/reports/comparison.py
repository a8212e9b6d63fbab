"""Ranked designs, and the effect of each against the best one or a baseline."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from hoverpilot.exams.scores import SCORECARD, Metrics
from hoverpilot.plans.study_list import Ranking
from hoverpilot.reports import names, runs, statistics
from hoverpilot.reports.design import Design, as_typed
from hoverpilot.reports.statistics import Effect
from hoverpilot.reports.unfinished import Shortfall

LARGE = 3  # margins; so large an effect is worth explaining before it is settled


@dataclass(frozen=True)
class Comparison:
    root: Path
    designs: tuple[Design, ...]  # best first
    ranked_by: str | None  # None if the runs share no exam
    metric: str  # `score`, unless some run has none
    places: tuple[str, ...]  # every exam that anyone took, as simulator/exam or simulator/aircraft/exam
    others: dict[str, dict[str, Metrics]]  # by pilot and place
    notes: tuple[str, ...]
    baseline: Design | None
    margin: float
    is_fair: bool = True  # all took the exam that ranks under one exam key
    shortfalls: tuple[Shortfall, ...] = ()  # of the designs with a run that failed or is waiting
    evaluations: tuple[Path, ...] = ()
    asked: Ranking = field(default_factory=Ranking)  # the choices that were given, over the study's own

    def failed_runs(self, design: Design) -> int:
        """The number of its runs that ended in an error, as by diverging, and so have no score."""
        return sum(len(one.failed) for one in self.shortfalls if one.design == design.name)

    @property
    def reference(self) -> Design:
        """The design that the others are compared with."""
        return self.baseline or self.designs[0]

    @cached_property
    def axes(self) -> dict[str, dict[str, list[Design]]]:
        """For a grid over two settings or more: by setting and value, the designs that have that value."""
        found = names.axes(as_typed([design.runs for design in self.designs])) if not self.baseline else {}
        return {
            axis: {value: [self.designs[row] for row in rows] for value, rows in values.items()}
            for axis, values in found.items()
        }

    @property
    def judge(self) -> statistics.Judge:
        """The test for effects. The data pick the leader, so with no baseline it allows for every pair."""
        count = len(self.designs)
        pairs = sum(math.comb(size, 2) for size in (count, *map(len, self.axes.values())))
        return statistics.Judge(count - 1 if self.baseline else pairs, self.margin, self.metric)

    @property
    def as_run(self) -> "Comparison":
        """The comparison with each run in just one design. An ablation may put a run in several."""
        return self

    @property
    def scored(self) -> Sequence[Design]:
        """The designs whose mean scores differ by just their effects, and so may be shown."""
        return self.designs

    def reading(self, design: Design) -> str:
        """The word for a design's effect."""
        return self.effects[design].reading

    def rank(self, design: Design) -> int:
        """Designs with the very same policies share a rank."""
        return next(n for n, one in enumerate(self.designs, 1) if design.has_the_policies_of(one))

    @property
    def has_one_policy(self) -> bool:
        return len(self.designs) > 1 and all(one.has_the_policies_of(self.designs[0]) for one in self.designs)

    @property
    def pilots_scores(self) -> dict[str, float]:
        """The score that ranks, of each other pilot that has one."""
        found = {
            pilot: one.get(str(self.ranked_by), {}).get(self.metric) for pilot, one in self.others.items()
        }
        return {pilot: score for pilot, score in found.items() if score is not None}

    def is_telling(self, design: Design) -> bool:
        """Whether its effect is settled or large, so that the exams can say where it comes from."""
        effect = self.effects[design]
        is_large = effect.reading == "unknown" and abs(effect.effect) > LARGE * effect.margin
        return bool(self.is_fair and self.ranked_by) and (is_large or effect.reading in ("better", "worse"))

    @property
    def has_learnt(self) -> bool:
        return any(design.has_learnt for design in self.designs)

    @cached_property
    def effects(self) -> dict[Design, Effect]:
        """Each design's effect on the score that ranks, against the reference."""
        rest = [design for design in self.designs if design is not self.reference]
        found = {design: self.effect(design, self.ranked_by, self.metric) for design in rest}
        return {design: effect for design, effect in found.items() if effect}

    def mean(self, design: Design, place: str | None = None) -> float:
        """A design's mean of the metric that ranks, in this exam or else in the exam that ranks."""
        return design.means(place or self.ranked_by).get(self.metric) or 0

    def loser_and_winner(self, design: Design) -> tuple[Design, Design]:
        """This design and the reference, the one with the lower score first."""
        return (design, self.reference) if self.effects[design].effect < 0 else (self.reference, design)

    def effect(self, design: Design, place: str | None, metric: str) -> Effect | None:
        return self.between([design], [self.reference], place, metric)

    def between(
        self, ours: Sequence[Design], theirs: Sequence[Design], place: str | None, metric: str
    ) -> Effect | None:
        values, reference = ([design.seeds(place, metric) for design in side] for side in (ours, theirs))
        if not all((*values, *reference)):
            return None
        effect = replace(self.judge, metric=metric).between(values, reference)
        if all(one.has_the_policies_of(other) for one, other in zip(ours, theirs, strict=True)):
            effect = Effect(0.0, 0.0, 0.0, effect.margin, "same")
        return if_any_has_learnt(effect, [*ours, *theirs])

    @cached_property
    def scorecard_exams(self) -> list[str]:
        """The exams of the scorecard that ranks. It is empty if a single exam ranks."""
        simulator, _, exam = (self.ranked_by or "").partition("/")
        if exam != SCORECARD:
            return []
        every = [run for design in self.designs for run in design.runs]
        listed = [place for place in self.places if runs.is_of(place, simulator)]
        if simulator == "twin":  # where `evaluate` may have added more
            return [one for one in listed if all(one in run.final_exams for run in every)]
        return listed

    @property
    def differences(self) -> dict[str, list[object]]:
        return names.differences([design.settings for design in self.designs])


def if_any_has_learnt(effect: Effect, designs: Sequence[Design]) -> Effect:
    """The effect, with `same` read as `unknown` if no design has learnt: all that never hover score alike."""
    is_empty = effect.reading == "same" and not any(design.has_learnt for design in designs)
    return replace(effect, reading="unknown") if is_empty else effect
