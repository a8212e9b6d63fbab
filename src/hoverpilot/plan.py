"""Turns a study file into one resolved file for each stage, so that DVC reruns only what an edit changes."""

import hashlib
import inspect
import pkgutil
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from hoverpilot import cli, config, identify
from hoverpilot.errors import ConfigError
from hoverpilot.schema import key_of
from hoverpilot.values import Seed, parse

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
        for name, overrides in self.designs.items():
            # A name becomes a folder, and a word of DVC's commands.
            if not re.fullmatch(r"\w[\w-]*", name):
                raise ValueError(f"designs.{name}: a name takes only letters, digits, _ and -")
            if taken := {"seed", "out", "name"} & {*map(key_of, (*overrides, *self.train.overrides))}:
                raise ValueError(f"designs.{name}: the study sets {taken.pop()}= itself")

    @classmethod
    def read(cls, path: Path) -> "Study":
        return parse(cls, config.read_yaml(path), path)

    def overrides(self, stage: Stage) -> list[str]:
        emulated = self.emulator if stage.simulator == "emulator" else ()
        return [f"simulator={stage.simulator}", *emulated, *stage.overrides]


def compose(study: Study, out: Path) -> dict[str, list[Job]]:
    """Each stage's jobs, by the name of its folder under `out`, in the order to run them."""
    composer = config.Composer()

    def job(command: str, folder: str, overrides: list[str]) -> Job:
        overrides = [*overrides, f"out={(out / folder).as_posix()}"]
        tree = composer.tree(command, overrides)
        # Checked now, before any flying, though the fit that it names is yet to be made.
        config.build(
            cli.load(command).Config, tree | ({"aircraft_file": None} if "aircraft_file" in tree else {})
        )
        return {
            "command": command,
            "overrides": overrides,
            "config": tree,
            "own_code": _hash(_own_code(tree)),
        }

    stages: dict[str, list[Job]] = {"collect": [], "identify": []}
    fitted = []
    if study.collect:
        collect = job("collect", "collect", study.overrides(study.collect))
        if (
            study.collect.simulator == "realflight"
        ):  # dear flights, which only the study's own words may replace
            collect = {key: collect[key] for key in ("command", "overrides")}
        else:
            collect["code"] = _hash(
                [path for kind in ("py", "j2") for path in config.PACKAGE.rglob(f"*.{kind}")]
            )
        stages["collect"] = [collect]
        stages["identify"] = [job("identify", "identify", [f"flights={(out / 'collect').as_posix()}"])]
        fitted = [f"aircraft_file={(out / 'identify' / identify.AIRCRAFT).as_posix()}"]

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
    folders = [folder for folder in stages if "/" in folder]
    stages["report"] = [job("compare", "report", [f"runs={out.as_posix()}"]) | {"within": folders}]
    return stages


def _own_code(tree: config.Tree) -> list[Path]:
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
