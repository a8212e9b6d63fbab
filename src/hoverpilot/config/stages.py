"""Turns a study file into one resolved file for each stage, so that DVC reruns only what an edit changes."""

import hashlib
import inspect
import pkgutil
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from hoverpilot.common import limits, run_folder
from hoverpilot.common.validation import Seed, parse
from hoverpilot.config.compose import PACKAGE, Composer, Request
from hoverpilot.config.plans import BY_COMMAND, PID
from hoverpilot.config.resolve import resolve
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.errors import ConfigError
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
    def read(cls, path: Path) -> "Study":
        return parse(cls, read_yaml(path), path)

    def overrides(self, stage: Stage) -> list[str]:
        emulated = self.emulator if stage.simulator == "emulator" else ()
        return [f"simulator={stage.simulator}", *emulated, *stage.overrides]


def compose(study: Study, out: Path) -> dict[str, list[Job]]:
    """Each stage's jobs, by the name of its folder under `out`, in the order to run them."""
    composer = Composer()

    def job(command: str, folder: str, overrides: list[str]) -> Job:
        overrides = [*overrides, f"out={(out / folder).as_posix()}"]
        request = composer.request(command, overrides)
        tree = request.tree
        # Checked now, before any flying.
        stand_ins = {key: value for key, value in _YET_TO_BE_MADE.items() if key in tree}
        resolve(BY_COMMAND[command], Request(tree | stand_ins, request.set_keys))
        asked = {"command": command, "overrides": overrides, "config": tree, "set_keys": request.set_keys}
        return asked | {"own_code": _hash(_own_code(tree))}

    stages: dict[str, list[Job]] = {"collect": [], "identify": []}
    fitted = []
    if study.collect:
        collect = job("collect", "collect", study.overrides(study.collect))
        if (
            study.collect.simulator == "realflight"
        ):  # dear flights, which only the study's own words may replace
            collect = {key: collect[key] for key in ("command", "overrides")}
        else:
            collect["code"] = _hash([path for kind in ("py", "j2") for path in PACKAGE.rglob(f"*.{kind}")])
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
    within = [(out / folder).as_posix() for folder in stages if "/" in folder]
    stages["report"] = [job("compare", "report", [f"runs={out.as_posix()}"])]
    stages["report"][0]["config"]["within"] = within
    return stages


def plan_of(job: Job) -> Any:
    command = job["command"]
    request = (
        Request(job["config"], job["set_keys"])
        if "config" in job
        else Composer().request(command, job["overrides"])
    )
    return resolve(BY_COMMAND[command], request)


def _own_code(tree: Tree) -> list[Path]:
    """The files of the user's own terms and features."""
    terms = tree.get("reward", {}).get("terms", {}).values()
    features = tree.get("env", {}).get("observation", {}).get("features", [])
    names = {part.get("function") or "" for part in (*terms, *features)}
    return [
        Path(inspect.getfile(pkgutil.resolve_name(name.rpartition(".")[0]))) for name in names if "." in name
    ]


def _hash(paths: list[Path]) -> str | None:
    contents = sorted(path.read_bytes() for path in paths)
    return hashlib.sha256(b"".join(contents)).hexdigest() if paths else None
