"""Finds the finished runs under a folder, and every `evaluate` result beside them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.errors import FormatError
from hoverpilot.study import records
from hoverpilot.study.exam.scores import SCORECARD, Metrics, by_exam, mean_of
from hoverpilot.study.records import Tree

_PILOTS = {"pid": "PID pilot", "human": "Human", "generalist": "Generalist"}


@dataclass(frozen=True)
class Run:
    folder: Path
    config: Tree
    scores: dict[str, Metrics]  # by place, such as twin/calm; its own exam comes first
    conditions: dict[str, Any]

    @cached_property
    def curves(self) -> dict[str, dict[str, list[float]]]:
        return read_json(self.folder / run_folder.CURVES)


@dataclass(frozen=True)
class Found:
    runs: list[Run]
    others: dict[str, dict[str, Metrics]]  # by place: the PID pilot, and policies trained elsewhere
    notes: list[str]


def find(root: Path, within: Sequence[Path]) -> Found:
    found = Found([], defaultdict(dict), [])
    for folder in sorted(one for top in within for one in run_folder.containing(top, run_folder.CURVES)):
        if run_folder.finished(folder):
            found.runs.append(_read_run(folder))
        else:
            found.notes.append(f"{folder.relative_to(root)} did not finish, and is left out.")
    if not found.runs:
        raise FormatError(f"No finished training runs in {root}. Give the out= folder of a sweep or a study.")
    evaluated = sorted(one for top in within for one in run_folder.containing(top, run_folder.EXAM))
    _add_evaluations(found, root, [folder for folder in evaluated if run_folder.finished(folder)])
    return found


def _read_run(folder: Path) -> Run:
    config, metrics = records.read_plan(folder), read_json(folder / run_folder.METRICS)
    conditions, simulator = records.own_exams(config), config["simulator"]["name"]
    scores = {records.place(config): {key: value for key, value in metrics.items() if "/" not in key}}
    scores |= {f"{simulator}/{exam}": own for exam, own in by_exam(metrics).items()}
    return Run(folder, config, scores, conditions | {f"{simulator}/{SCORECARD}": sorted(conditions)})


def _add_evaluations(found: Found, root: Path, folders: Sequence[Path]) -> None:
    """Each goes under the plainest name that is all its own. A policy's repeats of one exam are pooled."""
    exams = {folder: read_json(folder / run_folder.EXAM) for folder in folders}
    names = {folder: records.places(exam["where"], exam["sitting"]) for folder, exam in exams.items()}
    meanings: dict[str, set[str]] = defaultdict(
        set, {place: {"own"} for run in found.runs for place in run.scores}
    )
    for places in names.values():
        for place in places:
            meanings[place].add(places[-1])
    repeats = defaultdict(list)
    for folder, exam in exams.items():
        place = next(place for place in names[folder] if len(meanings[place]) == 1)
        pilot = exam.get("pilot", "pid")
        pilot = "" if exam["policy_sha256"] and pilot != "generalist" else _PILOTS.get(pilot, pilot)
        repeats[exam["policy_sha256"], pilot, place].append(folder)
    by_policy = defaultdict(list)
    for run in found.runs if folders else ():
        by_policy[run_folder.fingerprint(run.folder)].append(run)
    for (policy, pilot, place), own in repeats.items():
        results = [read_json(folder / run_folder.METRICS) for folder in own]
        pooled = mean_of(results, [result["episodes"] for result in results])
        for run in by_policy[policy]:
            run.scores[place], run.conditions[place] = pooled, place
        if not by_policy[policy]:
            found.others[place][pilot or f"the policy of {own[0].relative_to(root)}"] = pooled
