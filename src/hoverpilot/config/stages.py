"""Turns a study file into one file for each stage, so that DVC reruns only what an edit changes."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from hoverpilot import config
from hoverpilot.common import limits, modules, run_folder
from hoverpilot.common.validation import Seed, Tree, parse
from hoverpilot.config import named_files, policies
from hoverpilot.config.checking import as_tree, build_plan
from hoverpilot.config.compose import PACKAGE, Composer
from hoverpilot.config.overrides import key_of, literal, prepare
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.study import records

Overrides = tuple[str, ...]


@dataclass(frozen=True)
class Stage:
    simulator: Literal["twin", "emulator", "realflight"]
    overrides: Overrides = ()


@dataclass(frozen=True)
class Study:
    """pipelines/study.yaml explains each key."""

    designs: dict[str, Overrides]
    seeds: tuple[Seed, ...]
    collect: Stage | None
    train: Stage
    evaluate: Stage | None
    emulator: Overrides = ()
    rank_by: str | None = None

    def __post_init__(self) -> None:
        if not self.designs or not self.seeds or len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a study needs designs and seeds, and each seed only once")
        if len(self.designs) * len(self.seeds) > limits.JOBS:
            raise ValueError(f"designs × seeds is over the limit of {limits.JOBS:,} jobs")
        for name, overrides in self.designs.items():
            # A name becomes a folder, and a word of DVC's commands.
            if not re.fullmatch(r"\w[\w-]*", name):
                raise ValueError(f"designs.{name}: a name takes only letters, digits, _ and -")
            if taken := {"seed", "out", "name"} & {*map(key_of, (*overrides, *self.train.overrides))}:
                raise ValueError(f"designs.{name}: the study sets {taken.pop()}= itself")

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

    @property
    def out(self) -> Path:
        return Path(self.overrides[-1].removeprefix("out="))

    def stamp(self, description: Tree) -> Tree:
        """What its results were made from: its description, and the fit or the policy of an earlier stage."""
        named = [Path(override.partition("=")[2]) for override in self.from_earlier]
        files = [path / run_folder.WEIGHTS if path.is_dir() else path for path in named]
        planned = hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()
        return {"planned": planned, "earlier": hash_files(files)}

    def plan(self) -> Any:
        overrides = [*self.overrides, *self.from_earlier]
        return config.load(config.plan_class(self.command), composer_for(self.command), overrides)

    def describe(self) -> Tree:
        """All that decides its result, with no times or absolute paths. It is checked as far as it can be."""
        composer = composer_for(self.command)
        stand_ins = ["policy=pid"] if self.command == "evaluate" else []
        composed = composer.compose(prepare([*self.overrides, *stand_ins]))
        plan: Any = build_plan(config.plan_class(self.command), composer, composed)
        job: Tree = {
            "command": self.command,
            "overrides": [*self.overrides],
            "from_earlier": [*self.from_earlier],
        }
        if self.command == "collect" and plan.simulator.name == "realflight":
            return job  # dear flights, which only the study's own words may replace
        inputs = {
            _shown(path): hash_files([path]) for path in _files_read(plan, named_files.named_in(composed))
        }
        return job | {"config": as_tree(composed, resolve=False), "inputs": inputs, "code": code_hash()}


def jobs_by_stage(study: Study, out: Path) -> dict[str, list[StageJob]]:
    """By the name of the stage's folder under `out`, in the order to run them."""

    def job(command: str, folder: str, overrides: Iterable[str], *from_earlier: str) -> StageJob:
        return StageJob(command, (*overrides, f"out={(out / folder).as_posix()}"), from_earlier)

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
        stages[f"evaluate/{name}"] = []
        for seed in study.seeds if study.evaluate else ():
            assert study.evaluate
            policy = f"policy={(out / f'train/{name}/seed{seed}').as_posix()}"
            overrides = study.overrides(study.evaluate)
            stages[f"evaluate/{name}"].append(
                job("evaluate", f"evaluate/{name}/seed{seed}", overrides, policy)
            )
    # Designs that have left the study may still have folders there.
    within = ",".join(
        literal((out / name).as_posix()) for name, jobs in stages.items() if "/" in name and jobs
    )
    compare = [f"runs={out.as_posix()}", f"rank_by={study.rank_by or 'null'}", f"+within=[{within}]"]
    return stages | {"report": [job("compare", "report", compare)]}


def code_hash() -> str:
    return hash_files(path for kind in ("py", "j2") for path in PACKAGE.rglob(f"*.{kind}"))


def hash_files(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(sorted(path.read_bytes() for path in paths))).hexdigest()


def composer_for(command: str) -> Composer:
    """A project's conf/ is the one that its user edits and DVC watches, wherever we are installed."""
    if Path("conf/train.yaml").is_file():
        return Composer(command, main_dir=Path("conf").resolve())
    return Composer(command, "conf" if Path("conf").is_dir() else None)


def _files_read(plan: Any, names: named_files.Names) -> list[Path]:
    """The user's files that the job reads, beside its YAML."""
    files = list(modules.files(records.code_names(plan.to_tree())).values())
    airframe = getattr(getattr(plan, "simulator", None), "airframe", None)
    files += [Path(name).expanduser() for name in (names.get("aircraft_file"), airframe) if name]
    for key in ("init", "rerun"):
        if key in names and policies.is_local(names[key]):
            parts = (run_folder.WEIGHTS, run_folder.DESCRIPTION, run_folder.CONFIG, run_folder.AIRCRAFT)
            files += [Path(names[key], part).expanduser() for part in parts]
    return [path for path in files if path.is_file()]


def _shown(path: Path) -> str:
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
