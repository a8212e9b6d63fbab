"""Reads a study's finished runs, groups them into designs, and ranks those by their mean score."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hoverpilot.errors import ConfigError
from hoverpilot.exams.scores import SCORECARD
from hoverpilot.plans import keys, study_list
from hoverpilot.plans.study_list import MARGIN, Job, Ranking
from hoverpilot.reports import names, runs, unfinished
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.design import Design, as_typed
from hoverpilot.reports.runs import Run

_SIMULATORS = ("realflight", "emulator", "twin")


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
    settings, typed = [group[0].design for group in members], as_typed(members)
    return [*map(Design, names.names(typed), names.labels(typed), settings, members)]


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
