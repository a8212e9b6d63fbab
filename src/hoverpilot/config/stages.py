"""A study file, as the jobs of each stage."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hoverpilot.common import limits, run_folder
from hoverpilot.common.validation import Seed, parse
from hoverpilot.config.overrides import key_of, literal
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.errors import ConfigError

Overrides = tuple[str, ...]


@dataclass(frozen=True)
class Stage:
    simulator: Literal["twin", "emulator", "realflight"]
    overrides: Overrides = ()


@dataclass(frozen=True)
class ExamStage(Stage):
    exams: tuple[str, ...] = ()  # with none, it takes the one that `evaluate` would


@dataclass(frozen=True)
class Study:
    """pipelines/study.yaml explains each key."""

    designs: dict[str, Overrides]
    seeds: tuple[Seed, ...]
    collect: Stage | None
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
        if self.pilots and not self.evaluate:
            raise ValueError("pilots take the exams of the `evaluate` stage, which is null")
        if self.evaluate and self.evaluate.exams and "exam" in map(key_of, self.evaluate.overrides):
            raise ValueError("evaluate: exams and exam= both choose the exam. Leave one out")

    @classmethod
    def read(cls, path: Path, *, for_dvc: bool = False) -> "Study":
        stored = read_yaml(path)
        designs = stored.get("designs") if for_dvc and isinstance(stored, dict) else None
        for name in designs if isinstance(designs, dict) else ():
            if not isinstance(name, str):
                raise ConfigError(
                    f"{path}: YAML reads the design's name {name} as a number or a truth, and DVC "
                    "skips those. Put quotes around the name."
                )
        return parse(cls, stored, path)

    def overrides(self, stage: Stage) -> list[str]:
        emulated = self.emulator if stage.simulator == "emulator" else ()
        return [f"simulator={stage.simulator}", *emulated, *stage.overrides]


@dataclass(frozen=True)
class StageJob:
    command: str
    overrides: Overrides
    from_earlier: Overrides = ()  # these name what an earlier stage makes, which DVC follows itself


def jobs_by_stage(study: Study, out: Path) -> dict[str, list[StageJob]]:
    """By the name of the stage's folder under `out`, in the order to run them."""

    def job(command: str, folder: str, overrides: Iterable[str], *from_earlier: str) -> StageJob:
        return StageJob(command, (*overrides, f"out={(out / folder).as_posix()}"), from_earlier)

    def exams(folder: str, overrides: Iterable[str], *from_earlier: str) -> list[StageJob]:
        if not (stage := study.evaluate):
            return []
        overrides = [*study.overrides(stage), *overrides]
        each = [
            job("evaluate", f"{folder}/{one}", [*overrides, f"exam={one}"], *from_earlier)
            for one in stage.exams
        ]
        return each or [job("evaluate", folder, overrides, *from_earlier)]

    stages: dict[str, list[StageJob]] = {"collect": [], "identify": []}
    fitted = []
    if study.collect:
        stages["collect"] = [job("collect", "collect", study.overrides(study.collect))]
        stages["identify"] = [job("identify", "identify", [f"flights={(out / 'collect').as_posix()}"])]
        fitted = [f"aircraft_file={(out / 'identify' / run_folder.AIRCRAFT).as_posix()}"]
    for name, design in study.designs.items():
        overrides = [*study.overrides(study.train), *design, f"name={name}"]
        aircraft = [] if {"aircraft", "aircraft_file"} & {*map(key_of, overrides)} else fitted
        stages[f"train/{name}"] = [
            job("train", f"train/{name}/seed{seed}", [*overrides, f"seed={seed}"], *aircraft)
            for seed in study.seeds
        ]
    for name in study.designs:
        runs = {f"evaluate/{name}/seed{seed}": out / f"train/{name}/seed{seed}" for seed in study.seeds}
        stages[f"evaluate/{name}"] = [
            one for folder, run in runs.items() for one in exams(folder, [], f"policy={run.as_posix()}")
        ]
    stages["pilots"] = [  # of them, only the PID pilot is told its aircraft
        one
        for number, pilot in enumerate(study.pilots)
        for one in exams(f"pilots/{number}", [f"policy={pilot}"], *(fitted if pilot == "pid" else ()))
    ]
    # Designs that have left the study may still have folders there.
    ranked = [name for name, jobs in stages.items() if jobs and name not in ("collect", "identify")]
    within = ",".join(literal((out / name).as_posix()) for name in ranked)
    rank_by = study.rank_by or (study.evaluate.simulator if study.evaluate else "null")
    compare = [f"runs={out.as_posix()}", f"rank_by={rank_by}", f"+within=[{within}]"]
    return stages | {"report": [job("compare", "report", compare)]}
