"""Finished runs, grouped into designs and ranked by their mean score."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.common.validation import Tree
from hoverpilot.errors import ConfigError
from hoverpilot.exams.scores import LABELS, SCORECARD, Metrics
from hoverpilot.plans import keys, study_list
from hoverpilot.plans.study_list import MARGIN, Job, Ranking
from hoverpilot.reports import names, runs, statistics, unfinished
from hoverpilot.reports.runs import Run
from hoverpilot.reports.statistics import Effect
from hoverpilot.reports.unfinished import Shortfall

METRICS = (*LABELS, "limit")
STILL_IMPROVING = 2.0  # points, over the last quarter of training
LARGE = 3  # margins; so large an effect is worth explaining before it is settled
_SIMULATORS = ("realflight", "emulator", "twin")


@dataclass(frozen=True, eq=False)
class Design:
    name: str
    label: str  # the name, or a shorter one
    settings: dict[str, Any]  # by dotted key
    runs: tuple[Run, ...]

    def metrics(self, place: str | None) -> list[Metrics]:
        """The metrics of each seed that took this exam. None means the exam that each took after training."""
        found = (run.scores.get(place or next(iter(run.scores))) for run in self.runs)
        return [metrics for metrics in found if metrics]

    def seeds(self, place: str | None, metric: str) -> list[float]:
        """One metric's value for each seed.

        A seed with no surviving episode has no errors, and is left out.
        """
        return [value for metrics in self.metrics(place) if (value := metrics.get(metric)) is not None]

    def means(self, place: str | None) -> Metrics:
        """Each metric's mean over the seeds. It is empty if no seed took this exam."""
        taken = [name for name in METRICS if any(name in metrics for metrics in self.metrics(place))]
        return {name: float(np.mean(seeds)) if (seeds := self.seeds(place, name)) else None for name in taken}

    def curve(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """A curve's steps, and its values by seed and step. A seed is NaN before its first point."""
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

    @property
    def is_still_improving(self) -> bool:
        return (self.late_gain or 0) > STILL_IMPROVING

    @cached_property
    def reset_wait_s(self) -> float | None:
        """The mean wait for an episode to begin, if it trained over the Link."""
        steps, values = self.curve("reset/waited_s")
        return float(np.nanmean(values)) if len(steps) else None

    def has_the_policies_of(self, other: "Design") -> bool:
        """Whether every seed that the two share trained the very same weights."""
        theirs = {run.config["seed"]: run for run in other.runs}
        pairs = [(run, theirs[run.config["seed"]]) for run in self.runs if run.config["seed"] in theirs]
        return bool(pairs) and all(a.scores == b.scores and a.weights == b.weights for a, b in pairs)

    @cached_property
    def steps_to_pass(self) -> list[int]:
        """The steps that each seed needed to pass, for the seeds that did."""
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
        """Whether it survives most episodes of the exam that follows training."""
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
        found = names.axes(_as_typed([design.runs for design in self.designs])) if not self.baseline else {}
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


def load(
    root: Path,
    within: Sequence[Path] = (),
    rank_by: str | None = None,
    baseline: str | None = None,
    margin: float | None = None,
) -> Comparison:
    """Ranks the study in `root`, or those `within` some folders.

    What is not given is the study's own choice.
    """
    asked = Ranking(rank_by, baseline, margin)
    ranking = asked.over(study_list.stored_in(root).ranking)
    found = runs.find(root, within or [root])
    designs = _grouped(found)
    kept = [run for design in designs for run in design.runs]
    everyone = [*(run.scores for run in kept), *found.others.values()]
    taken = dict.fromkeys(place for scores in everyone for place in scores)
    places = sorted(
        taken, key=lambda one: (not one.endswith(SCORECARD), one.count("/"), -_simulator_order(one))
    )
    shared = [place for place in places if all(place in run.scores for run in kept)]
    if rank_by:
        _require_place(rank_by, shared)
    if not (named := _places_named(ranking.rank_by, shared)) and shared:
        found.notes.append(f"The study ranks by {ranking.rank_by}, but not every run has taken that yet.")
    where = max(named or shared, key=_preference, default=None)
    if where is None:
        found.notes.append("These runs took different exams, so their ranking is no fair comparison.")
    with_a_key = [one for one in shared if one in kept[0].conditions]
    unequal = {one: keys.differing([run.conditions[one] for run in kept]) for one in with_a_key}
    if settings := names.telling(list(dict.fromkeys(key for one in unequal.values() for key in one))):
        found.notes.append(
            f"In {', '.join(place for place in unequal if unequal[place])}, the runs differ in "
            f"{', '.join(settings[:4])}, so some had an easier task."
        )
    if note := _question_answered(designs):
        found.notes.append(note)
    metric = "score"
    if any("score" not in metrics for design in designs for metrics in design.metrics(where)):
        metric = "success_rate"
        found.notes.append("Some runs have no score, so the ranking is by success rate.")

    def worst_last(design: Design) -> tuple[float, float]:
        means = design.means(where)
        return -(means[metric] or 0), means["position_rms_m"] or np.inf

    ranked = tuple(sorted(designs, key=worst_last))
    start = next((one for one in designs if ranking.baseline in (one.name, one.label)), None)
    if baseline and not start:
        raise _no_such_design(baseline, [design.name for design in designs])
    lacking = unfinished.shortfalls(found, {run.folder: one.name for one in designs for run in one.runs})
    notes = (*(one.sentence for one in lacking), *unfinished.of_other_jobs(found), *found.notes)
    compared = Comparison(
        root, ranked, where, metric, tuple(places), dict(found.others), notes, start, ranking.margin or MARGIN
    )
    compared = replace(compared, shortfalls=tuple(lacking), evaluations=tuple(found.evaluations), asked=asked)
    is_fair = not any(unequal.get(place) for place in (where, *compared.scorecard_exams) if place)
    return replace(compared, is_fair=is_fair and (where is not None or len(designs) == 1))


def _question_answered(designs: Sequence[Design]) -> str:
    """What a reader must know of any designs that learnt from recorded flights."""
    given = [design.label for design in designs if design.settings.get("flights")]
    if not given:
        return ""
    who = "These designs" if len(given) == len(designs) else names.listed(given)
    return (
        f"{who} learnt from recorded flights, which shows what a reward asks for but not whether a learner "
        "can find that alone, and a design's seeds share one set of flights."
    )


def _grouped(found: runs.Found) -> list[Design]:
    """The runs, grouped by their training key. A seed counts once in a design."""
    groups: dict[str, dict[int, Run]] = defaultdict(dict)
    for run in found.runs:
        first = groups[keys.spelling(run.design)].setdefault(run.config["seed"], run)
        if first is not run:
            found.notes.append(f"{run.name} has the design and the seed of {first.name}, and is left out.")
    members = [tuple(seeds[seed] for seed in sorted(seeds)) for seeds in groups.values()]
    settings, typed = [group[0].design for group in members], _as_typed(members)
    return [*map(Design, names.names(typed), names.labels(typed), settings, members)]


def _as_typed(designs: Sequence[Sequence[Run]]) -> Sequence[Tree]:
    return names.as_typed([runs[0].design for runs in designs], [runs[0].config for runs in designs])


def require_possible(ranking: Ranking, jobs: Sequence[Job]) -> None:
    """Raises, before any of the jobs has run, if they will not have the exam or the design that it names."""
    trainings = [job for job in jobs if job.command == "train"]
    if ranking.rank_by:
        places = {keys.place(job.plan) for job in jobs if job.command == "evaluate"}
        places |= {place for job in trainings for place in keys.final_exams(job.plan)}
        simulators = Counter(place.partition("/")[0] for place in places)
        places |= {f"{simulator}/{SCORECARD}" for simulator, exams in simulators.items() if exams > 1}
        _require_place(ranking.rank_by, sorted(places))
    if ranking.baseline:
        firsts = {keys.spelling(job.design): job for job in trainings}.values()
        designs = names.as_typed([job.design for job in firsts], [job.plan for job in firsts])
        if ranking.baseline not in (*names.names(designs), *names.labels(designs)):
            raise _no_such_design(ranking.baseline, names.names(designs))


def _no_such_design(name: str, known: Sequence[str]) -> ConfigError:
    return ConfigError(f"baseline={name} is none of the designs: {'; '.join(known[:12])}.")


def _require_place(rank_by: str, shared: Sequence[str]) -> None:
    if not _places_named(rank_by, shared):
        raise ConfigError(
            f"rank_by={rank_by}: not every run has that. They share: {', '.join(shared) or 'none'}."
        )


def _places_named(rank_by: str | None, places: Sequence[str]) -> list[str]:
    """The places that rank_by= names, in full or by their simulator or their exam."""
    return [one for one in places if rank_by in (None, one, one.partition("/")[0], one.rpartition("/")[2])]


def _preference(place: str) -> tuple[object, ...]:
    """The twin's scorecard ranks first. Without it, an exam over the Link goes before one in the twin."""
    is_usual = place.endswith(SCORECARD), place.endswith("/calm")
    return place == f"twin/{SCORECARD}", -_simulator_order(place), *is_usual


def _simulator_order(place: str) -> int:
    return _SIMULATORS.index(place.split("/")[0])
