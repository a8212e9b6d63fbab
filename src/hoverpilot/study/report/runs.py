"""Finds the finished runs under a folder, and every `evaluate` result beside them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hoverpilot import stored
from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.common.validation import Tree, flatten
from hoverpilot.errors import FormatError
from hoverpilot.study import keys, records
from hoverpilot.study.exam.scores import SCORECARD, Metrics, by_exam, mean_of, scorecard_of

_PILOTS = {"pid": "PID pilot", "human": "Human", "generalist": "Generalist"}


@dataclass(frozen=True)
class Run:
    folder: Path
    name: str  # its path under the root
    steps: int
    config: Tree
    scores: dict[str, Metrics]  # by place, such as twin/calm; its own exam comes first
    conditions: dict[str, Tree]  # the exam key of each
    evaluations: dict[str, list[Path]] = field(default_factory=dict)  # the folders of those from `evaluate`

    @cached_property
    def design(self) -> dict[str, Any]:
        return keys.training(self.config, records.kept_sources(self.folder))

    @cached_property
    def weights(self) -> str:
        return run_folder.fingerprint(self.folder)

    @property
    def has_learnt(self) -> bool:
        """It has passed an episode of some exam."""
        return any(metrics.get("success_rate") for metrics in self.scores.values())

    @property
    def steps_to_pass(self) -> int | None:
        """At the first exam along the way that it passed nine times in ten."""
        curve = self.curves.get("exam/success_rate", {"step": [], "value": []})
        points = zip(curve["step"], curve["value"], strict=True)
        return next((int(step) for step, rate in points if rate >= 0.9 - 1e-9), None)

    @cached_property
    def curves(self) -> dict[str, dict[str, list[float]]]:
        return read_json(self.folder / run_folder.CURVES)


@dataclass(frozen=True)
class Found:
    runs: list[Run]
    others: dict[str, dict[str, Metrics]]  # by pilot and place: the PID pilot, and policies from elsewhere
    notes: list[str]


def find(root: Path, within: Sequence[Path]) -> Found:
    found = Found([], defaultdict(dict), [])
    for folder in sorted(one for top in within for one in run_folder.containing(top, run_folder.CURVES)):
        name = Path(os.path.relpath(folder, root)).as_posix()
        if folder.name == run_folder.TEACHER and (folder.parent / run_folder.CONFIG).exists():
            continue
        if not run_folder.finished(folder):
            found.notes.append(f"{name} did not finish, and is left out.")
        elif not run_folder.has_its_weights(folder):
            found.notes.append(f"{name} holds other weights than those that were examined, and is left out.")
        else:
            found.runs.append(_read_run(folder, name))
    if not found.runs:
        why = " ".join(found.notes[:3]) or "Give the out= folder of a sweep or a study."
        raise FormatError(f"No finished training runs in {root}. {why}")
    evaluated = sorted(one for top in within for one in run_folder.containing(top, run_folder.EXAM))
    _add_evaluations(found, root, [folder for folder in evaluated if run_folder.finished(folder)])
    _add_link_scorecards(found)
    return found


def _read_run(folder: Path, name: str) -> Run:
    config, metrics = records.read_plan(folder), read_json(folder / run_folder.METRICS)
    scores = {keys.place(config): {key: value for key, value in metrics.items() if "/" not in key}}
    scores |= {f"{config['simulator']['name']}/{exam}": marks for exam, marks in by_exam(metrics).items()}
    conditions = keys.final_exams(config)
    conditions[f"twin/{SCORECARD}"] = {"scorecard": sorted(conditions)}
    return Run(folder, name, metrics["steps"], config, scores, conditions)


def _add_evaluations(found: Found, root: Path, folders: Sequence[Path]) -> None:
    """Each goes under the plainest name that is all its own. A pilot's repeats of one exam are pooled."""
    plan_file = run_folder.plan_file("evaluate")
    plans = {one: records.read_plan(one, plan_file) if (one / plan_file).is_file() else {} for one in folders}
    exams = {one: stored.current_exam_record(read_json(one / run_folder.EXAM), plans[one]) for one in folders}
    conditions = {folder: keys.exam(exam["sitting"]) for folder, exam in exams.items()}
    names = {folder: keys.places(key) for folder, key in conditions.items()}
    meanings = defaultdict(set, {place: {"own"} for run in found.runs for place in run.scores})
    for places in names.values():
        for place in places:
            meanings[place].add(places[-1])
    repeats, pilots = defaultdict(list), _pilot_names(exams, plans)
    for folder, exam in exams.items():
        place = next(place for place in names[folder] if len(meanings[place]) == 1)
        repeats[exam["policy_sha256"], pilots[folder], place].append(folder)
    by_policy = defaultdict(list)
    for run in found.runs:
        by_policy[run.weights].append(run)
    for (policy, pilot, place), repeated in repeats.items():
        results = [read_json(folder / run_folder.METRICS) for folder in repeated]
        pooled = mean_of(results, [result["episodes"] for result in results])
        for run in by_policy[policy]:
            run.scores[place], run.conditions[place] = pooled, conditions[repeated[0]]
            run.evaluations[place] = repeated
        if not by_policy[policy]:
            found.others[pilot or f"the policy of {os.path.relpath(repeated[0], root)}"][place] = pooled


def _add_link_scorecards(found: Found) -> None:
    """Several exams over one Link make a scorecard, for those who took them all."""
    for simulator in ("emulator", "realflight"):
        exams = sorted({place for run in found.runs for place in run.scores if is_of(place, simulator)})
        for scores in (*(run.scores for run in found.runs), *found.others.values()):
            if len(exams) > 1 and all(exam in scores for exam in exams):
                scores[f"{simulator}/{SCORECARD}"] = scorecard_of([scores[exam] for exam in exams])


def is_of(place: str, simulator: str) -> bool:
    """Whether it is one of the exams on that simulator's scorecard."""
    return place.rpartition("/")[0] == simulator and not place.endswith(f"/{SCORECARD}")


def _pilot_names(exams: dict[Path, Tree], plans: dict[Path, Tree]) -> dict[Path, str]:
    """Empty for a trained policy. Pilots of one name are told apart by their gains or their code."""
    codes = {folder: keys.code(records.kept_sources(folder)) for folder in exams}
    settings = {one: flatten({"pid": plans[one].get("pid", {}), "code": codes[one]}) for one in exams}
    names = {}
    for folder, exam in exams.items():
        pilot = exam["pilot"]
        apart = keys.differing([settings[other] for other in exams if exams[other]["pilot"] == pilot])
        words = [_PILOTS.get(pilot) or pilot, *(f"{key}={settings[folder].get(key)}" for key in apart)]
        names[folder] = "" if exam["policy_sha256"] and pilot != "generalist" else " ".join(words)
    return names
