"""Reads a pipeline's file, such as pipelines/study.yaml, and lists the jobs of each of its stages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hoverpilot.common import limits, run_folder
from hoverpilot.common.validation import Seed, is_under, key_of, parse
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.errors import ConfigError

Overrides = tuple[str, ...]
_SHAPE_AN_EXAM = ("simulator", "episodes", "aircraft", "aircraft_file", "env.controls", "env.rate_hz")


@dataclass(frozen=True)
class Stage:
    simulator: Literal["twin", "emulator", "realflight"]
    overrides: Overrides = ()


@dataclass(frozen=True)
class CollectStage(Stage):
    # The `generalist` flies, as in `collect`, and the twin is fitted to its flights. Or a `learner` flies,
    # as in `train algo=sac`, and every design learns from its flights.
    by: Literal["generalist", "learner"] = "generalist"


@dataclass(frozen=True)
class ExamStage(Stage):
    exams: tuple[str, ...] = ()  # with none, it takes the one that `evaluate` would


@dataclass(frozen=True)
class Pipeline:
    """pipelines/study.yaml explains each key."""

    designs: dict[str, Overrides]
    seeds: tuple[Seed, ...]
    collect: CollectStage | None
    train: Stage
    evaluate: ExamStage | None
    pilots: tuple[str, ...] = ()
    emulator: Overrides = ()
    rank_by: str | None = None

    def __post_init__(self) -> None:
        if not self.designs or not self.seeds or len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a study needs designs and seeds, and each seed only once")
        limits.require_jobs(len(self.designs) * len(self.seeds))
        for name, overrides in self.designs.items():
            # A name becomes a folder, and a word of DVC's commands.
            if not re.fullmatch(r"\w[\w-]*", name):
                raise ValueError(f"designs.{name}: a name takes only letters, digits, _ and -")
            typed = {key_of(one) for one in (*overrides, *self.train.overrides)}
            if taken := typed & {"seed", "seeds", "out", "name"}:
                raise ValueError(f"designs.{name}: the study sets {taken.pop()}= itself")
        if len(set(map(_pilots_folder, self.pilots))) < len(self.pilots):
            raise ValueError("pilots names one pilot twice")
        if (
            self.collect
            and self.collect.by == "learner"
            and "twin" in (self.collect.simulator, self.train.simulator)
        ):
            raise ValueError("with collect.by: learner, both collect and train are over the Link")
        if self.evaluate and self.evaluate.exams and "exam" in map(key_of, self.evaluate.overrides):
            raise ValueError("evaluate: exams and exam= both choose the exam. Leave one out")

    @classmethod
    def read(cls, path: Path, *, for_dvc: bool = False) -> "Pipeline":
        stored = read_yaml(path)
        designs = stored.get("designs") if for_dvc and isinstance(stored, dict) else None
        for name in designs if isinstance(designs, dict) else ():
            if not isinstance(name, str):
                raise ConfigError(
                    f"{path}: YAML reads the design's name {name} as a number or a truth, and DVC "
                    "skips those. Put quotes around the name."
                )
        return parse(cls, stored, path)

    def of_design(self, name: str) -> Overrides:
        """The overrides with which a design trains."""
        is_examined_later = self.evaluate and self.collect and self.collect.by == "learner"
        no_exam = ("episodes=0",) if is_examined_later else ()
        return (*no_exam, *self.overrides(self.train), *self.designs[name], f"name={name}")

    def overrides(self, stage: Stage) -> Overrides:
        emulated = self.emulator if stage.simulator == "emulator" else ()
        return (f"simulator={stage.simulator}", *emulated, *stage.overrides)


@dataclass(frozen=True)
class StageJob:
    command: str
    folder: str  # under the pipeline's own
    overrides: Overrides
    from_earlier: Overrides = ()  # these name what an earlier stage makes, which DVC follows itself


def jobs_by_stage(study: Pipeline, out: Path, final_exams: Sequence[str]) -> dict[str, list[StageJob]]:
    """The jobs of each stage but the report, by the stage's folder under `out`, in the order to run them.

    `final_exams` names the exams that follow training, the chief one first.
    """
    stages: dict[str, list[StageJob]] = {"collect": [], "identify": []}
    fitted: Overrides = ()
    recorded: Overrides = ()
    if study.collect and study.collect.by == "learner":
        overrides = ("algo=sac", "episodes=0", "name=collect", *study.overrides(study.collect))
        stages["collect"] = [StageJob("train", "collect", overrides)]
        recorded = (f"flights={(out / 'collect').as_posix()}",)
    elif study.collect:
        stages["collect"] = [StageJob("collect", "collect", study.overrides(study.collect))]
        stages["identify"] = [StageJob("identify", "identify", (f"flights={(out / 'collect').as_posix()}",))]
        fitted = (f"aircraft_file={(out / 'identify' / run_folder.AIRCRAFT).as_posix()}",)
    for name in study.designs:
        overrides = study.of_design(name)
        aircraft = () if {"aircraft", "aircraft_file"} & {*map(key_of, overrides)} else fitted
        stages[f"train/{name}"] = [
            StageJob(
                "train", f"train/{name}/seed{seed}", (*overrides, f"seed={seed}"), (*aircraft, *recorded)
            )
            for seed in study.seeds
        ]
    for name in study.designs:
        stages[f"evaluate/{name}"] = [
            StageJob("evaluate", f"evaluate/{name}/seed{seed}{folder}", exam, (_policy_of(out, run),))
            for seed, run in zip(study.seeds, stages[f"train/{name}"], strict=True)
            for folder, exam in _exams_of_evaluate(study).items()
        ]
    stages["pilots"] = []
    for pilot in study.pilots:
        is_told_its_aircraft = pilot == "pid" or (not study.evaluate and study.train.simulator == "twin")
        for folder, exam in (_exams_of_evaluate(study) or _exams_after_training(study, final_exams)).items():
            overrides, place = (*exam, f"policy={pilot}"), f"pilots/{_pilots_folder(pilot)}{folder}"
            has_one = {"aircraft", "aircraft_file"} & {*map(key_of, exam)}
            stages["pilots"].append(
                StageJob("evaluate", place, overrides, fitted if is_told_its_aircraft and not has_one else ())
            )
    return stages


def _policy_of(out: Path, run: StageJob) -> str:
    return f"policy={(out / run.folder).as_posix()}"


def _exams_of_evaluate(study: Pipeline) -> dict[str, Overrides]:
    """The overrides for each exam of the `evaluate` stage, by the end of its folder's path."""
    if not (stage := study.evaluate):
        return {}
    overrides = study.overrides(stage)
    return {f"/{exam}": (*overrides, f"exam={exam}") for exam in stage.exams} or {"": overrides}


def _exams_after_training(study: Pipeline, names: Sequence[str]) -> dict[str, Overrides]:
    """The overrides with which a pilot takes the exams that each run takes after its training."""
    given = study.overrides(study.train)
    shared = [one for one in given if is_under(key_of(one), *_SHAPE_AN_EXAM)]
    chief = [one for one in given if key_of(one).startswith("exam.")]
    return {f"/{name}": (*shared, f"exam={name}", *(chief if name == names[0] else ())) for name in names}


def _pilots_folder(pilot: str) -> str:
    """A folder's name that does not change as other pilots come and go."""
    return pilot if pilot.isidentifier() else re.sub(r"\W+", "-", pilot).strip("-")
