"""Finished runs, grouped into designs and ranked by exam."""

import itertools
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.common.validation import is_under
from hoverpilot.errors import ConfigError
from hoverpilot.study.exam.scores import LABELS, SCORECARD, Metrics, rank_key, show
from hoverpilot.study.report import runs, statistics
from hoverpilot.study.report.runs import Run

_SIMULATORS = ("realflight", "emulator", "twin")


@dataclass(frozen=True, eq=False)
class Design:
    name: str
    settings: dict[str, Any]  # by dotted key
    runs: tuple[Run, ...]

    def metrics(self, where: str | None) -> list[Metrics]:
        """Of each seed that took this exam, or with None, in whichever each took after training."""
        return [own for run in self.runs if (own := run.scores.get(where or next(iter(run.scores))))]

    @cached_property
    def estimates(self) -> dict[str | None, dict[str, statistics.Estimate]]:
        places = dict.fromkeys([None, *(place for run in self.runs for place in run.scores)])
        return {
            where: {
                name: statistics.estimate([seed[name] for seed in self.metrics(where)]) for name in LABELS
            }
            for where in places
        }

    def medians(self, where: str | None) -> Metrics:
        return {name: value.median for name, value in self.estimates[where].items()}

    def curve(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """Steps, and (seeds, steps) values. A seed that has none yet at a step is NaN there."""
        found = [run.curves[key] for run in self.runs if key in run.curves]
        steps = np.unique(np.concatenate([one["step"] for one in found] or [[]]))
        return steps, np.array([np.interp(steps, one["step"], one["value"], left=np.nan) for one in found])

    def curve_keys(self, prefix: str = "") -> list[str]:
        return list(dict.fromkeys(key for run in self.runs for key in run.curves if key.startswith(prefix)))

    @cached_property
    def audit(self) -> dict[str, Any] | None:
        path = self.runs[0].folder / run_folder.AUDIT
        return read_json(path) if path.is_file() else None


@dataclass(frozen=True)
class Comparison:
    designs: tuple[Design, ...]  # best first
    ranked_by: str | None  # None if the runs share no exam
    places: tuple[str, ...]  # every exam that anyone took, as simulator/exam or simulator/aircraft/exam
    others: dict[str, dict[str, Metrics]]
    notes: tuple[str, ...]
    baseline: Design | None  # if there is one, designs are tested only against it

    @cached_property
    def duels(self) -> dict[tuple[Design, Design], statistics.Duel]:
        """The higher-ranked of each pair comes first."""
        pairs = [pair for pair in itertools.combinations(self.designs, 2) if self.baseline in (None, *pair)]
        results = [(first.metrics(self.ranked_by), second.metrics(self.ranked_by)) for first, second in pairs]
        return dict(zip(pairs, statistics.duels(results), strict=True))

    @property
    def on_scorecard(self) -> bool:
        return self.ranked_by == f"twin/{SCORECARD}"

    @property
    def scorecard_exams(self) -> list[str]:
        shared = [run.conditions.get(f"twin/{SCORECARD}", ()) for one in self.designs for run in one.runs]
        return [place for place in self.places if all(place in own for own in shared)]


def differences(designs: Sequence[Design]) -> dict[str, list[Any]]:
    """Each design's value of the settings in which they differ. A term that one lacks has a weight of 0."""
    keys = dict.fromkeys(key for design in designs for key in design.settings)
    table = {key: [design.settings.get(key) for design in designs] for key in keys}
    differing = [key for key, values in table.items() if any(value != values[0] for value in values)]
    rows = {}
    for key in _telling(differing, spelt_out="reward"):
        term, _, part = key.rpartition(".")
        if key.startswith("reward.terms.") and part == "weight":
            rows[key] = [value or 0 for value in table[key]]
        elif key not in ("name", "reward.name"):
            present = [
                value
                for design, value in zip(designs, table[key], strict=True)
                if f"{term}.weight" in design.settings
            ]
            if not present or any(value != present[0] for value in present):
                rows[key] = table[key]
    return {
        _short(key): values for key, values in rows.items() if any(value != values[0] for value in values)
    }


def spread(name: str, estimate: statistics.Estimate) -> str:
    """The interval, or with too few seeds for one, each seed."""
    if estimate.interval:
        return f"[{show(name, estimate.interval[0])}, {show(name, estimate.interval[1])}]"
    if len(estimate.seeds) < 2 or all(seed is None for seed in estimate.seeds):
        return ""
    return f"({', '.join(show(name, seed) for seed in estimate.seeds)})"


def load(
    root: Path, within: Sequence[Path] = (), rank_by: str | None = None, baseline: str | None = None
) -> Comparison:
    """The runs under `root`, or only those `within` some of its folders."""
    found = runs.find(root, within or [root])
    groups: dict[str, dict[tuple[int, str], Run]] = defaultdict(dict)
    for run in found.runs:
        seeds = groups[json.dumps(run.design, sort_keys=True)]
        if seeds.setdefault((run.config["seed"], run.weights), run) is not run:
            found.notes.append(
                f"{run.folder.relative_to(root)} repeats another run exactly, and is left out."
            )
    members = [tuple(seeds[seed] for seed in sorted(seeds)) for seeds in groups.values()]
    identities = [group[0].design for group in members]
    designs = [
        Design(_name(own, identities), own, group) for own, group in zip(identities, members, strict=True)
    ]

    kept = [run for group in members for run in group]
    places = sorted(
        dict.fromkeys([*(place for run in kept for place in run.scores), *found.others]),
        key=lambda place: (
            not place.endswith(SCORECARD),
            place.count("/"),
            -_SIMULATORS.index(place.split("/")[0]),
        ),
    )
    shared = [place for place in places if all(place in run.scores for run in kept)]
    where = _ranking_place(shared, rank_by)
    if where is None:
        found.notes.append("These runs took different exams, so their ranking is no fair comparison.")
    if unequal := [
        one for one in shared if any(run.conditions[one] != kept[0].conditions[one] for run in kept)
    ]:
        found.notes.append(
            f"In {', '.join(unequal)}, the runs differ in their aircraft or their exam's settings, "
            "so some had an easier task."
        )
    designs.sort(key=lambda design: rank_key(design.medians(where)))
    start = next((design for design in designs if design.name == baseline), None)
    return Comparison(tuple(designs), where, tuple(places), dict(found.others), tuple(found.notes), start)


def _ranking_place(shared: Sequence[str], rank_by: str | None) -> str | None:
    """Without a scorecard, what happens over the Link matters more than what happens in the twin."""
    ordered = sorted(
        shared,
        key=lambda one: (
            not one.endswith(SCORECARD),
            _SIMULATORS.index(one.split("/")[0]),
            not one.endswith("/calm"),
        ),
    )
    matching = [place for place in ordered if rank_by in (None, place, place.rpartition("/")[2])]
    if rank_by and not matching:
        raise ConfigError(
            f"rank_by={rank_by}: not every run has that. They share: {', '.join(shared) or 'none'}."
        )
    return next(iter(matching), None)


def _telling(differing: Sequence[str], spelt_out: str = "") -> list[str]:
    """Where a whole group differs, its name says it all; and an algorithm brings its own steps."""
    groups = [
        key.removesuffix(".name") for key in differing if key.endswith(".name") and key != f"{spelt_out}.name"
    ]
    implied = [*groups, "steps"] if "algo" in groups else groups
    return [key for key in differing if key.endswith(".name") or not is_under(key, *implied)]


def _short(key: str) -> str:
    return key.removesuffix(".name").removeprefix("reward.terms.")


def _name(own: dict[str, Any], everyone: Sequence[dict[str, Any]]) -> str:
    """The design's name, and whatever sets it apart from others of that name."""
    base = own["name"] or own["reward.name"]
    keys: set[str] = set()
    for other in everyone:
        if (other["name"] or other["reward.name"]) == base:
            keys |= {*_telling([key for key in own.keys() | other.keys() if own.get(key) != other.get(key)])}
    return " ".join([base, *(f"{_short(key)}={own.get(key)}" for key in sorted(keys))])
