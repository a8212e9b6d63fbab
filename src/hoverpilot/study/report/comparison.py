"""Finished runs, grouped into designs and ranked by their mean score."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.errors import ConfigError
from hoverpilot.study import keys
from hoverpilot.study.exam.scores import LABELS, SCORECARD, Metrics
from hoverpilot.study.report import names, runs, statistics
from hoverpilot.study.report.runs import Run
from hoverpilot.study.report.statistics import Effect

MARGIN = 3.0  # points
METRICS = (*LABELS, "limit")
_SIMULATORS = ("realflight", "emulator", "twin")


@dataclass(frozen=True, eq=False)
class Design:
    name: str
    label: str  # the name, or a shorter one
    settings: dict[str, Any]  # by dotted key
    runs: tuple[Run, ...]

    def metrics(self, place: str | None) -> list[Metrics]:
        """Of each seed that took this exam, or with None, in whichever each took after training."""
        found = (run.scores.get(place or next(iter(run.scores))) for run in self.runs)
        return [metrics for metrics in found if metrics]

    def seeds(self, place: str | None, metric: str) -> list[float]:
        """An error leaves out a seed with no surviving episode."""
        return [value for metrics in self.metrics(place) if (value := metrics.get(metric)) is not None]

    def means(self, place: str | None) -> Metrics:
        """Empty if no seed took this exam."""
        taken = [name for name in METRICS if any(name in metrics for metrics in self.metrics(place))]
        return {name: float(np.mean(seeds)) if (seeds := self.seeds(place, name)) else None for name in taken}

    def curve(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """Steps, and (seeds, steps) values. A seed that has none yet at a step is NaN there."""
        found = [run.curves[key] for run in self.runs if key in run.curves]
        steps = np.unique(np.concatenate([one["step"] for one in found] or [[]]))
        return steps, np.array([np.interp(steps, one["step"], one["value"], left=np.nan) for one in found])

    def curve_keys(self, prefix: str = "") -> list[str]:
        return list(dict.fromkeys(key for run in self.runs for key in run.curves if key.startswith(prefix)))

    @property
    def has_learnt(self) -> bool:
        return any(run.has_learnt for run in self.runs)

    @cached_property
    def late_gain(self) -> float | None:
        """The points that its score gained over the last quarter of training."""
        steps, values = self.curve("exam/score")
        if len(steps) < 4:
            return None
        mean = np.nanmean(values, axis=0)
        return float(mean[-1] - np.interp(0.75 * steps[-1], steps, mean))

    @cached_property
    def steps_to_pass(self) -> list[int]:
        """Of each seed that got there."""
        return [run.steps_to_pass for run in self.runs if run.steps_to_pass]

    @cached_property
    def audit(self) -> dict[str, Any] | None:
        path = self.runs[0].folder / run_folder.AUDIT
        return read_json(path) if path.is_file() else None

    @property
    def flaws(self) -> list[dict[str, Any]]:
        """The serious findings of its audit."""
        return [one for one in (self.audit or {}).get("findings", []) if one["severity"] == "serious"]

    @property
    def stays_up(self) -> bool:
        """In most episodes of the exam that follows training."""
        return (self.means(None)["survival_rate"] or 0) >= 0.5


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

    @property
    def reference(self) -> Design:
        """What the others are compared with."""
        return self.baseline or self.designs[0]

    @cached_property
    def axes(self) -> dict[str, dict[str, list[Design]]]:
        """If the designs are every combination of two settings or more: those with each value of each."""
        found = names.axes([design.settings for design in self.designs]) if not self.baseline else {}
        return {
            axis: {value: [self.designs[row] for row in rows] for value, rows in values.items()}
            for axis, values in found.items()
        }

    @property
    def judge(self) -> statistics.Judge:
        """A leader is picked by the data, so with no baseline every pair counts as a comparison."""
        count = len(self.designs)
        pairs = sum(math.comb(size, 2) for size in (count, *map(len, self.axes.values())))
        return statistics.Judge(count - 1 if self.baseline else pairs, self.margin, self.metric)

    @property
    def as_run(self) -> "Comparison":
        """With each run in just one design."""
        return self

    @property
    def has_learnt(self) -> bool:
        return any(design.has_learnt for design in self.designs)

    @cached_property
    def effects(self) -> dict[Design, Effect]:
        """On the score that ranks, for every design but the reference."""
        rest = [design for design in self.designs if design is not self.reference]
        found = {design: self.effect(design, self.ranked_by, self.metric) for design in rest}
        return {design: effect for design, effect in found.items() if effect}

    def mean(self, design: Design, place: str | None = None) -> float:
        """Of the metric that ranks: in one exam, or else in the one that ranks."""
        return design.means(place or self.ranked_by).get(self.metric) or 0

    def loser_and_winner(self, design: Design) -> tuple[Design, Design]:
        """Of this design and the reference."""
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
        return if_any_has_learnt(effect, [*ours, *theirs])

    @cached_property
    def scorecard_exams(self) -> list[str]:
        """Those of the scorecard that ranks, if one does."""
        simulator, _, exam = (self.ranked_by or "").partition("/")
        if exam != SCORECARD:
            return []
        every = [run for design in self.designs for run in design.runs]
        listed = [place for place in self.places if runs.is_of(place, simulator)]
        if simulator == "twin":  # where `evaluate` may have added more
            return [one for one in listed if all(one in keys.final_exams(run.config) for run in every)]
        return listed

    @property
    def differences(self) -> dict[str, list[object]]:
        return names.differences([design.settings for design in self.designs])


def if_any_has_learnt(effect: Effect, designs: Sequence[Design]) -> Effect:
    """Designs that never hover score alike, whatever their rewards are worth."""
    is_empty = effect.reading == "same" and not any(design.has_learnt for design in designs)
    return replace(effect, reading="unknown") if is_empty else effect


def load(
    root: Path,
    within: Sequence[Path] = (),
    rank_by: str | None = None,
    baseline: str | None = None,
    margin: float = MARGIN,
) -> Comparison:
    """The runs under `root`, or only those `within` some folders."""
    found = runs.find(root, within or [root])
    designs = _grouped(found)
    kept = [run for design in designs for run in design.runs]
    everyone = [*(run.scores for run in kept), *found.others.values()]
    taken = dict.fromkeys(place for scores in everyone for place in scores)
    places = sorted(
        taken, key=lambda one: (not one.endswith(SCORECARD), one.count("/"), -_simulator_order(one))
    )
    shared = [place for place in places if all(place in run.scores for run in kept)]
    where = _ranking_place(shared, rank_by)
    if where is None:
        found.notes.append("These runs took different exams, so their ranking is no fair comparison.")
    with_a_key = [one for one in shared if one in kept[0].conditions]
    unequal = {one: keys.differing([run.conditions[one] for run in kept]) for one in with_a_key}
    if settings := names.telling(list(dict.fromkeys(key for one in unequal.values() for key in one))):
        found.notes.append(
            f"In {', '.join(place for place in unequal if unequal[place])}, the runs differ in "
            f"{', '.join(settings[:4])}, so some had an easier task."
        )
    metric = "score"
    if any("score" not in metrics for design in designs for metrics in design.metrics(where)):
        metric = "success_rate"
        found.notes.append("Some runs have no score, so the ranking is by success rate.")

    def worst_last(design: Design) -> tuple[float, float]:
        means = design.means(where)
        return -(means[metric] or 0), means["position_rms_m"] or np.inf

    ranked = tuple(sorted(designs, key=worst_last))
    notes, start = tuple(found.notes), _named(baseline, designs) if baseline else None
    compared = Comparison(
        root, ranked, where, metric, tuple(places), dict(found.others), notes, start, margin
    )
    is_fair = not any(unequal.get(place) for place in (where, *compared.scorecard_exams) if place)
    return replace(compared, is_fair=is_fair and (where is not None or len(designs) == 1))


def _grouped(found: runs.Found) -> list[Design]:
    """A seed counts once in a design."""
    groups: dict[str, dict[int, Run]] = defaultdict(dict)
    for run in found.runs:
        first = groups[keys.spelling(run.design)].setdefault(run.config["seed"], run)
        if first is not run:
            found.notes.append(f"{run.name} has the design and the seed of {first.name}, and is left out.")
    members = [tuple(seeds[seed] for seed in sorted(seeds)) for seeds in groups.values()]
    settings = [group[0].design for group in members]
    return [*map(Design, names.names(settings), names.labels(settings), settings, members)]


def _named(name: str, designs: Sequence[Design]) -> Design:
    for design in designs:
        if name in (design.name, design.label):
            return design
    known = "; ".join(one.name for one in designs[:12])
    raise ConfigError(f"baseline={name} is none of the designs: {known}.")


def _simulator_order(place: str) -> int:
    return _SIMULATORS.index(place.split("/")[0])


def _ranking_place(shared: Sequence[str], rank_by: str | None) -> str | None:
    """Without the twin's scorecard, what happens over the Link matters more than what happens in the twin."""

    def preference(place: str) -> tuple[object, ...]:
        is_usual = place.endswith(SCORECARD), place.endswith("/calm")
        return place == f"twin/{SCORECARD}", -_simulator_order(place), *is_usual

    named = [one for one in shared if rank_by in (None, one, one.partition("/")[0], one.rpartition("/")[2])]
    if rank_by and not named:
        known = ", ".join(shared) or "none"
        raise ConfigError(f"rank_by={rank_by}: not every run has that. They share: {known}.")
    return max(named, key=preference, default=None)
