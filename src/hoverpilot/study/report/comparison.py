"""Finished runs, grouped into designs and ranked by exam."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.common.validation import flatten
from hoverpilot.errors import FormatError
from hoverpilot.study import records
from hoverpilot.study.exam.scores import LABELS, Metrics, rank_key, show
from hoverpilot.study.report import statistics

# Settings that do not make a run a different design.
_INCIDENTAL = (
    "seed",
    "out",
    "resume",
    "overrides",
    "experiment",
    "aircraft_file",
    "schedule",
    "algo.steps",
    "pid",
    "reward.boundary",
)


@dataclass(frozen=True)
class Run:
    folder: Path
    config: dict[str, Any]
    scores: dict[str, Metrics]  # by "simulator/exam", its own first
    flights: dict[str, Path]
    conditions: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Design:
    name: str
    runs: tuple[Run, ...]

    def metrics(self, where: str | None) -> list[Metrics]:
        """Each seed's, in one exam, or with None, in whichever each took after training."""
        return [run.scores[where or next(iter(run.scores))] for run in self.runs]

    def estimates(self, where: str | None) -> dict[str, statistics.Estimate]:
        return {name: statistics.estimate([seed[name] for seed in self.metrics(where)]) for name in LABELS}

    @cached_property
    def audit(self) -> dict[str, Any] | None:
        path = self.runs[0].folder / run_folder.AUDIT
        return read_json(path) if path.is_file() else None


@dataclass(frozen=True)
class Comparison:
    designs: tuple[Design, ...]  # best first
    exams: tuple[str | None, ...]  # those that every run took; the first one ranks
    notes: tuple[str, ...]

    @cached_property
    def estimates(self) -> dict[str | None, list[dict[str, statistics.Estimate]]]:
        return {where: [design.estimates(where) for design in self.designs] for where in self.exams}

    def duel(self, first: Design, second: Design) -> statistics.Duel:
        return statistics.duel(first.metrics(self.exams[0]), second.metrics(self.exams[0]))

    def verdicts(self) -> list[str]:
        """Each design against the next one down."""
        lines = []
        for first, second in zip(self.designs, self.designs[1:], strict=False):
            duel = self.duel(first, second)
            odds = f"a seed of it wins with probability {duel.probability:.2f} (p = {duel.p_value:.3f})"
            if duel.decided and duel.probability > 0.5:
                lines.append(f"{first.name} beats {second.name}: {odds}.")
            else:
                lines.append(
                    f"These seeds cannot tell {first.name} from {second.name}; "
                    f"{odds.replace('of it', 'of the first')}."
                )
        return lines


def spread(name: str, estimate: statistics.Estimate) -> str:
    """The interval, or with too few seeds for one, each seed."""
    if estimate.interval:
        return f"[{show(name, estimate.interval[0])}, {show(name, estimate.interval[1])}]"
    if len(estimate.seeds) < 2 or all(seed is None for seed in estimate.seeds):
        return ""
    return f"({', '.join(show(name, seed) for seed in estimate.seeds)})"


def load(root: Path, within: Sequence[Path] = ()) -> Comparison:
    """The runs under `root`, or only those `within` some of its folders."""
    found, notes = _find_runs(root, within or [root])
    groups: dict[str, dict[int, Run]] = defaultdict(dict)
    for run in found:
        seeds = groups[json.dumps(_identity(run), sort_keys=True)]
        if seeds.setdefault(run.config["seed"], run) is not run:
            notes.append(
                f"{run.folder.relative_to(root)} repeats another run's settings and seed, and is left out."
            )
    members = [tuple(seeds[seed] for seed in sorted(seeds)) for seeds in groups.values()]
    identities = [_identity(group[0]) for group in members]
    designs = [Design(_name(own, identities), group) for own, group in zip(identities, members, strict=True)]

    shared = set.intersection(*(set(run.scores) for group in members for run in group))
    # What happens over the Link matters more than what happens in the twin that trained it.
    exams: list[str | None] = [
        *sorted(
            shared,
            key=lambda where: (
                ["realflight", "emulator", "twin"].index(where.split("/")[0]),
                not where.endswith("/calm"),
                where,
            ),
        )
    ]
    if not exams:
        exams = [None]
        notes.append("These runs took different exams, so their ranking is no fair comparison.")
    notes += [
        f"In {where}, the runs differ in their aircraft or their exam's settings, so some had an easier task."
        for where in sorted(shared)
        if any(run.conditions[where] != found[0].conditions[where] for run in found)
    ]
    designs.sort(
        key=lambda design: rank_key({name: value.iqm for name, value in design.estimates(exams[0]).items()})
    )
    return Comparison(tuple(designs), tuple(exams), tuple(notes))


def _find_runs(root: Path, within: Sequence[Path]) -> tuple[list[Run], list[str]]:
    found, notes = [], []
    for folder in sorted(path.parent for top in within for path in top.rglob(run_folder.CURVES)):
        if not (folder / run_folder.METRICS).is_file():
            notes.append(f"{folder.relative_to(root)} did not finish, and is left out.")
            continue
        config = records.read_plan(folder)
        where = records.place(config)
        found.append(
            Run(
                folder,
                config,
                {where: read_json(folder / run_folder.METRICS)},
                {where: folder / run_folder.FLIGHTS},
                {where: records.conditions(config)},
            )
        )
    if not found:
        raise FormatError(f"No finished training runs in {root}. Give the out= folder of a sweep or a study.")
    by_policy = defaultdict(list)
    for run in found:
        by_policy[run_folder.fingerprint(run.folder)].append(run)
    for path in sorted(path for top in within for path in top.rglob(run_folder.EXAM)):
        taken = read_json(path)
        for run in by_policy[taken["policy_sha256"]] if path.with_name(run_folder.METRICS).is_file() else ():
            if run.conditions.get(taken["where"], taken["sitting"]) != taken["sitting"]:
                notes.append(
                    f"{path.parent.relative_to(root)} is a second {taken['where']} exam, and is left out."
                )
            run.scores.setdefault(taken["where"], read_json(path.with_name(run_folder.METRICS)))
            run.flights.setdefault(taken["where"], path.with_name(run_folder.FLIGHTS))
            run.conditions.setdefault(taken["where"], taken["sitting"])
    return found, notes


def _under(key: str, prefixes: Sequence[str]) -> bool:
    return any(f"{key}.".startswith(f"{prefix}.") for prefix in prefixes)


def _identity(run: Run) -> dict[str, Any]:
    return {key: value for key, value in flatten(run.config).items() if not _under(key, _INCIDENTAL)}


def _name(own: dict[str, Any], everyone: Sequence[dict[str, Any]]) -> str:
    """The design's name, and whatever sets it apart from others of that name."""
    base = own["name"] or own["reward.name"]
    keys: set[str] = set()
    for other in everyone:
        if (other["name"] or other["reward.name"]) == base:
            differing = {key for key in own.keys() | other.keys() if own.get(key) != other.get(key)}
            # Where a whole group differs, its name says it all; and an algorithm brings its own steps.
            groups = [key.removesuffix(".name") for key in differing if key.endswith(".name")]
            implied = [*groups, "steps"] if "algo" in groups else groups
            keys |= {key for key in differing if key.endswith(".name") or not _under(key, implied)}
    return " ".join(
        [
            base,
            *(
                f"{key.removesuffix('.name').removeprefix('reward.terms.')}={own.get(key)}"
                for key in sorted(keys)
            ),
        ]
    )
