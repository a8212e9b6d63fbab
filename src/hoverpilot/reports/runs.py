"""Reads the jobs of a study's list from their folders: the runs, the evaluations, and what is unfinished."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json
from hoverpilot.common.validation import Tree, flatten
from hoverpilot.errors import FormatError
from hoverpilot.exams.scores import SCORECARD, Metrics, by_exam, mean_of, scorecard_of
from hoverpilot.plans import keys, records, study_list
from hoverpilot.plans.study_list import Job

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
        return records.training_key(self.folder, self.config)

    @property
    def final_exams(self) -> list[str]:
        """The places of the exams that it took after training."""
        return self.conditions[f"twin/{SCORECARD}"]["scorecard"]

    @cached_property
    def weights(self) -> str:
        return run_folder.fingerprint(self.folder)

    @property
    def has_learnt(self) -> bool:
        """Whether it has passed an episode of any exam."""
        return any(metrics.get("success_rate") for metrics in self.scores.values())

    @property
    def steps_to_pass(self) -> int | None:
        """The step of the first exam along the way in which it passed nine episodes in ten."""
        curve = self.curves.get("exam/success_rate", {"step": [], "value": []})
        points = zip(curve["step"], curve["value"], strict=True)
        return next((int(step) for step, rate in points if rate >= 0.9 - 1e-9), None)

    @cached_property
    def curves(self) -> dict[str, dict[str, list[float]]]:
        file = self.folder / run_folder.CURVES
        return read_json(file) if file.is_file() else {}


@dataclass(frozen=True)
class Unfinished:
    """A job that has failed, or is waiting."""

    name: str  # its folder's path under the root
    job: Job
    failure: str | None


@dataclass(frozen=True)
class Found:
    jobs: dict[Path, Job]
    runs: list[Run] = field(default_factory=list)
    evaluations: list[Path] = field(default_factory=list)
    # By pilot and place: the scores of the PID pilot, and of policies from elsewhere.
    others: dict[str, dict[str, Metrics]] = field(default_factory=lambda: defaultdict(dict))
    unfinished: list[Unfinished] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find(root: Path, within: Sequence[Path]) -> Found:
    """The jobs of the studies in the folders `within`, named by their paths under `root`."""
    found = Found({folder: job for top in within for folder, job in study_list.read(top).jobs.items()})
    for folder, job in sorted(found.jobs.items(), key=lambda pair: pair[0]):
        name = Path(os.path.relpath(folder, root)).as_posix()
        if not run_folder.finished(folder):
            found.unfinished.append(Unfinished(name, job, run_folder.record(folder).get("failure")))
        elif job.command == "evaluate":
            found.evaluations.append(folder)
        elif job.command == "train" and not run_folder.has_its_weights(folder):
            found.notes.append(f"{name} holds other weights than those that were examined, and is left out.")
        elif job.command == "train":
            found.runs.append(_read_run(folder, name))
    _drop_exams_of_replaced_policies(found)
    _add_evaluations(found, root)
    for run in [run for run in found.runs if not run.scores]:
        found.runs.remove(run)
        found.unfinished.append(Unfinished(run.name, found.jobs[run.folder], None))
    if not found.runs:
        why = [
            *found.notes,
            *(f"{one.name}: {one.failure or 'it did not finish'}." for one in found.unfinished),
        ]
        advice = " ".join(why[:3]) or "Give the out= folder of a sweep or a study."
        raise FormatError(f"No finished training runs in {root}. {advice}")
    _add_scorecards(found)
    return found


def _read_run(folder: Path, name: str) -> Run:
    config, metrics = records.read_plan(folder), read_json(folder / run_folder.METRICS)
    own = {key: value for key, value in metrics.items() if "/" not in key}
    scores = {keys.place(config): own} if "success_rate" in own else {}  # which episodes=0 leaves out
    scores |= {f"{config['simulator']['name']}/{exam}": marks for exam, marks in by_exam(metrics).items()}
    conditions = keys.final_exams(config)
    conditions[f"twin/{SCORECARD}"] = {"scorecard": sorted(conditions)}
    return Run(folder, name, metrics["steps"], config, scores, conditions)


def _drop_exams_of_replaced_policies(found: Found) -> None:
    """A run that was trained again leaves behind the exams of its earlier policy."""
    weights = {run.weights for run in found.runs} if found.evaluations else set()
    runs = {folder.resolve() for folder in found.jobs}
    for folder in list(found.evaluations):
        policy = Path(records.evaluation_plan(folder).get("policy", "")).resolve()
        was_a_runs = policy in runs or folder.parent.parent.name == run_folder.EVALUATIONS
        if was_a_runs and records.exam_record(folder)["policy_sha256"] not in {None, *weights}:
            found.evaluations.remove(folder)


def _add_evaluations(found: Found, root: Path) -> None:
    """Puts each evaluation's scores under the plainest name that no other exam has. Repeats are pooled."""
    plans = {folder: records.evaluation_plan(folder) for folder in found.evaluations}
    exams = {folder: records.exam_record(folder) for folder in found.evaluations}
    conditions = {folder: keys.exam(exam["sitting"]) for folder, exam in exams.items()}
    names = {folder: keys.places(key) for folder, key in conditions.items()}
    meanings = defaultdict(set, {place: {"own"} for run in found.runs for place in run.scores})
    for places in names.values():
        for place in places:
            meanings[place].add(places[-1])
    by_policy = defaultdict(list)
    for run in found.runs:
        by_policy[run.weights].append(run)
    repeats, pilots = defaultdict(list), _pilot_names(exams, plans)
    for folder, exam in exams.items():
        place, plain_name = next(one for one in names[folder] if len(meanings[one]) == 1), names[folder][0]
        as_the_runs = [run.conditions.get(plain_name, {}) for run in found.runs]
        if exam["policy_sha256"] not in by_policy and not keys.differing([conditions[folder], *as_the_runs]):
            place = plain_name  # a pilot that took the runs' own exam stands beside them
        repeats[exam["policy_sha256"], pilots[folder], place].append(folder)
    for (policy, pilot, place), repeated in repeats.items():
        results = [read_json(folder / run_folder.METRICS) for folder in repeated]
        pooled = mean_of(results, [result["episodes"] for result in results])
        for run in by_policy.get(policy, ()):
            run.scores[place], run.conditions[place] = pooled, conditions[repeated[0]]
            run.evaluations[place] = repeated
        if policy not in by_policy:
            found.others[pilot or f"the policy of {os.path.relpath(repeated[0], root)}"][place] = pooled


def _add_scorecards(found: Found) -> None:
    """Gives a scorecard to each run and pilot that took all of a simulator's exams, and has none."""
    first = found.runs[0]
    by_simulator = {"twin": first.final_exams}
    for simulator in ("emulator", "realflight"):
        by_simulator[simulator] = sorted(
            {one for run in found.runs for one in run.scores if is_of(one, simulator)}
        )
    for simulator, exams in by_simulator.items():
        runs = [] if simulator == "twin" else [run.scores for run in found.runs]
        for scores in (*runs, *found.others.values()):
            if len(exams) > 1 and all(exam in scores for exam in exams):
                scores[f"{simulator}/{SCORECARD}"] = scorecard_of([scores[exam] for exam in exams])


def is_of(place: str, simulator: str) -> bool:
    """Whether a place is one of the exams on that simulator's scorecard."""
    return place.rpartition("/")[0] == simulator and not place.endswith(f"/{SCORECARD}")


def _pilot_names(exams: dict[Path, Tree], plans: dict[Path, Tree]) -> dict[Path, str]:
    """The name of each evaluation's pilot, with any gains or code that tell it from its namesakes.

    A trained policy has an empty name.
    """
    codes = {folder: keys.code(records.kept_code(folder, plans[folder])) for folder in exams}
    settings = {one: flatten({"pid": plans[one].get("pid", {}), "code": codes[one]}) for one in exams}
    names = {}
    for folder, exam in exams.items():
        pilot = exam["pilot"]
        apart = keys.differing([settings[other] for other in exams if exams[other]["pilot"] == pilot])
        words = [_PILOTS.get(pilot) or pilot, *(f"{key}={settings[folder].get(key)}" for key in apart)]
        names[folder] = "" if exam["policy_sha256"] and pilot != "generalist" else " ".join(words)
    return names
