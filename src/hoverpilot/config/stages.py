"""Turns a study file into one resolved file for each stage, so that DVC reruns only what an edit changes."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from hoverpilot.common import limits, modules, run_folder
from hoverpilot.common.validation import Seed, parse
from hoverpilot.config.compose import PACKAGE, Composer, Request
from hoverpilot.config.plans import BY_COMMAND, PID
from hoverpilot.config.resolve import resolve
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.study import records
from hoverpilot.study.records import Tree, key_of

_YET_TO_BE_MADE = {"aircraft_file": None, "init": None, "policy": PID}
Overrides = tuple[str, ...]
Job = dict[str, Any]  # the command, its overrides, and the config that they compose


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


def compose(study: Study, out: Path) -> dict[str, list[Job]]:
    """Each stage's jobs, by the name of its folder under `out`, in the order to run them."""
    composer = _composer()

    def job(command: str, folder: str, overrides: list[str]) -> Job:
        overrides = [*overrides, f"out={(out / folder).as_posix()}"]
        request = composer.request(command, overrides)
        tree = request.tree
        # Checked now, before any flying.
        stand_ins = {key: value for key, value in _YET_TO_BE_MADE.items() if key in tree}
        resolve(BY_COMMAND[command], Request(tree | stand_ins, request.set_keys))
        asked = {"command": command, "overrides": overrides, "config": tree, "set_keys": request.set_keys}
        return asked | {"code": code_hash(tree)}

    stages: dict[str, list[Job]] = {"collect": [], "identify": []}
    fitted = []
    if study.collect:
        collect = job("collect", "collect", study.overrides(study.collect))
        if study.collect.simulator == "realflight":  # dear flights, which only the study's words may replace
            collect = {key: collect[key] for key in ("command", "overrides")}
        stages["collect"] = [collect]
        stages["identify"] = [job("identify", "identify", [f"flights={(out / 'collect').as_posix()}"])]
        fitted = [f"aircraft_file={(out / 'identify' / run_folder.AIRCRAFT).as_posix()}"]

    for name, own in study.designs.items():
        overrides = [*study.overrides(study.train), *own]
        if not {"aircraft", "aircraft_file"} & {*map(key_of, overrides)}:
            overrides += fitted
        try:
            stages[f"train/{name}"] = [
                job("train", f"train/{name}/seed{seed}", [*overrides, f"name={name}", f"seed={seed}"])
                for seed in study.seeds
            ]
        except ConfigError as error:
            raise ConfigError(f"designs.{name}: {error}") from None
    for name in study.designs:
        stages[f"evaluate/{name}"] = [
            job(
                "evaluate",
                f"evaluate/{name}/seed{seed}",
                [*study.overrides(study.evaluate), f"policy={(out / f'train/{name}/seed{seed}').as_posix()}"],
            )
            for seed in study.seeds
            if study.evaluate
        ]
    # Designs that have left the study may still have folders there.
    within = [(out / folder).as_posix() for folder, jobs in stages.items() if "/" in folder and jobs]
    stages["report"] = [
        job("compare", "report", [f"runs={out.as_posix()}", f"rank_by={study.rank_by or 'null'}"])
    ]
    stages["report"][0]["config"]["within"] = within
    return stages


def plan_of(job: Job) -> Any:
    asked = _composer().request(job["command"], job["overrides"])
    if "config" in job:  # as it was planned, whatever has been edited since
        asked = Request(job["config"], job["set_keys"], asked.sources)
    return resolve(BY_COMMAND[job["command"]], asked)


def code_hash(tree: Tree | None = None, package: Path = PACKAGE) -> str:
    """Of our source, and of the user's terms and features with all of theirs that those import."""
    ours = [path for kind in ("py", "j2") for path in package.rglob(f"*.{kind}")]
    return hash_files([*ours, *modules.files(records.functions(tree or {})).values()])


def hash_files(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(sorted(path.read_bytes() for path in paths))).hexdigest()


def _composer() -> Composer:
    """A project's own conf/ is the one that its user edits and DVC watches, wherever we are installed."""
    if Path("conf/train.yaml").is_file():
        return Composer(main_dir=Path("conf").resolve())
    return Composer("conf" if Path("conf").is_dir() else None)
