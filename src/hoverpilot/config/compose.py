"""Has Hydra compose conf/, the user's own folder and their overrides."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import hydra
import hydra.version
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from hoverpilot.common import user_code
from hoverpilot.common.files import require_small_yaml
from hoverpilot.common.validation import flatten, parse, plain
from hoverpilot.config import rerun
from hoverpilot.config.quoting import quote
from hoverpilot.config.yaml_files import explained, read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.jsbsim.airframe import AIRFRAMES, Airframe
from hoverpilot.study.records import Tree, key_of, names_any

PACKAGE = Path(__file__).resolve().parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
VERSION_BASE = "1.3"
_built_in_stocks: dict[tuple[str, ...], Tree] = {}
_starting: ContextVar["Composer | None"] = ContextVar("starting", default=None)
# Built-ins that a user's folder may have had first, from a release without them. There, theirs wins.
_YIELDING = (
    "reward/tuned.yaml",
    "reward/versatile.yaml",
    "aircraft/any.yaml",
    "env/observation/full.yaml",
    "export.yaml",
    "recipe/*",
    "search/*",
    "search.yaml",
    "replay.yaml",
    "scorecard/*",
    "routine/*",
    "exam/square.yaml",
    "exam/torque_roll.yaml",
)
_EXPERIMENT_CLASH = {
    True: "experiment= names MLflow's experiment, but Hydra takes it for your experiment/ folder. "
    "Choose a file with +experiment=NAME, and set `experiment:` inside it; or rename the folder to recipe/.",
    False: "+experiment= chooses a file, and there is no experiment/ folder in --config-dir. "
    "Without the +, experiment= names MLflow's experiment. Our own files are chosen with recipe=.",
}


@dataclass(frozen=True)
class Request:
    """A composed config, with no times or absolute paths that the user did not put there."""

    tree: Tree
    set_keys: Sequence[str]  # by the user, whether typed or in their own YAML
    sources: dict[str, str] = field(default_factory=dict)  # the text of each file that went into it
    choices: dict[str, str] = field(default_factory=dict)  # by group

    def sets(self, *keys: str) -> bool:
        return names_any(self.set_keys, *keys)


class Composer:
    """It leaves a running Hydra app's state alone."""

    def __init__(self, config_dir: Path | str | None = None, main_dir: Path = CONF) -> None:
        self.main_dir, self.user_dir = main_dir, None if config_dir is None else Path(config_dir).resolve()
        self._stocks: dict[tuple[str, ...], Tree] = {} if config_dir or main_dir != CONF else _built_in_stocks
        if self.user_dir is not None:
            _refuse_hidden_files(self.user_dir, CONF)
            user_code.trust(self.user_dir)

    def __reduce__(self) -> tuple[Any, ...]:
        return Composer, (self.user_dir, self.main_dir)

    def files(self, overrides: Sequence[str] = ()) -> dict[Path, Path]:
        """The YAML that Hydra may read, by its place in the search path."""
        found = {path.relative_to(self.main_dir): path for path in sorted(self.main_dir.rglob("*.yaml"))}
        if self.user_dir is None:
            return found
        groups = {
            "hydra",
            *(place.parts[0] for place in found),
            *(key_of(one).split(".")[0] for one in overrides),
        }
        own = [path for group in filter(None, groups) for path in (self.user_dir / group).rglob("*.yaml")]
        own += self.user_dir.glob("*.yaml")
        return found | {path.relative_to(self.user_dir): path for path in own if self.main_dir == CONF}

    def compose(self, name: str, overrides: Sequence[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        """Of overrides as Hydra takes them: see `quote`."""
        files = self.files(overrides).values()
        with explained(files), self.alone():
            for path in files:
                if path.parent != self.user_dir or path.stem == name:  # others there may not be configs
                    require_small_yaml(path)
            return self.loader.load_configuration(name, list(overrides), mode)

    def prepared(self, overrides: Sequence[str], *, sweep: bool = False) -> list[str]:
        """What was typed, as Hydra must have it. A rerun's plan and a recipe go on top of all the YAML."""
        own_experiments = any(place.parts[0] == "experiment" for place in self.files(["experiment"]))
        for given in overrides:
            if given.startswith("experiment=" if own_experiments else "+experiment="):
                raise ConfigError(_EXPERIMENT_CLASH[own_experiments])
        quoted = [re.sub(r"^\+?recipe=", "+recipe@_global_=", one) for one in quote(overrides, sweep=sweep)]
        return rerun.with_stored_plan(quoted)

    def request(self, command: str, overrides: Sequence[str]) -> Request:
        composed = self.compose(command, self.prepared(overrides))
        return self.request_of(command, composed, composed.hydra)

    def request_of(self, command: str, composed: DictConfig, hydra_node: Any) -> Request:
        choices, typed = hydra_node.runtime.choices, list(hydra_node.overrides.task)
        with explained(()):
            tree = _plain(composed, resolve=True, throw_on_missing=True)
        # A value that differs from what the same choices give by themselves is the user's own.
        chosen = [f"{group}={choices[group]}" for group in ("algo", "aircraft") if choices.get(group)]
        stock = self._stock(command, *chosen) if (self.main_dir / f"{command}.yaml").exists() else {}
        differing = [key for key, value in flatten(_plain(composed)).items() if stock.get(key) != value]
        if choices.get("aircraft", "trainer") != "trainer":
            differing.append("aircraft")

        tree["overrides"] = typed
        if isinstance(tree.get("reward"), dict):
            tree["reward"] = {"name": choices.get("reward") or "own", **tree["reward"]}
        if isinstance(tree.get("routine"), dict):
            tree["routine"] = {"name": choices.get("routine") or "own", **tree["routine"]}
        simulator = tree["simulator"] if isinstance(tree.get("simulator"), dict) else {}
        if (physics := simulator.get("physics")) in ("twin", "jsbsim") and (
            not simulator.get(f"{physics}_airframe") or names_any(typed, "simulator.airframe")
        ):
            simulator[f"{physics}_airframe"] = self._airframe(physics, simulator.get("airframe"))
        if isinstance(tree.get("experiment"), dict):
            raise ConfigError("experiment is MLflow's name. Begin your own file with `# @package _global_`.")
        sources = self._sources(hydra_node.job.config_name, typed) if "steps" in tree else {}
        return Request(tree, sorted({*map(key_of, typed), *differing}), sources, dict(choices))

    def _sources(self, name: str, overrides: list[str]) -> dict[str, str]:
        with self.alone():
            used = self.loader.compute_defaults_list(name, overrides, RunMode.RUN)
        files = self.files(overrides)
        places = [Path(f"{one.config_path}".removesuffix(".yaml") + ".yaml") for one in used.defaults]
        return {place.as_posix(): files[place].read_text("utf-8") for place in places if place in files}

    def _airframe(self, physics: str, name: object) -> Tree:
        folder = self.main_dir / "aircraft" if physics == "twin" else AIRFRAMES
        name = str(name or ("trainer" if physics == "twin" else "sport"))
        known = sorted(path.stem for path in folder.glob("*.yaml"))
        if name in known and physics == "twin":
            return _plain(self.compose(f"aircraft/{name}", []))["aircraft"]
        path = folder / f"{name}.yaml" if name in known else Path(name)
        if not path.is_file():
            raise ConfigError(
                f"simulator.airframe: {name!r} is not a file, nor one of {physics}'s: {', '.join(known)}."
            )
        return plain(parse(Aircraft if physics == "twin" else Airframe, read_yaml(path), path))

    def _stock(self, *choices: str) -> Tree:
        if choices not in self._stocks:
            self._stocks[choices] = flatten(_plain(self.compose(choices[0], choices[1:])))
        return self._stocks[choices]

    @cached_property
    def loader(self) -> ConfigLoader:
        with self.alone():
            hydra.initialize_config_dir(str(self.main_dir), JobRuntime().get("name"), VERSION_BASE)
            return GlobalHydra.instance().config_loader()

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """For starting Hydra with the user's folder. A process has one app, so any other steps aside."""
        Plugins.instance().register(_UserFolder)
        shared, base = GlobalHydra.instance(), hydra.version.getbase()
        running, token = shared.hydra, _starting.set(self)
        shared.clear()
        hydra.version.setbase(VERSION_BASE)
        try:
            yield
        finally:
            _starting.reset(token)
            shared.hydra = running
            if base and hasattr(base, "major"):  # or else none was chosen
                hydra.version.VersionBase.instance().setbase(base)


class _UserFolder(SearchPathPlugin):
    """--config-dir. It comes before the built-ins, and after a sweep's frozen copy of both."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if (composer := _starting.get()) and composer.user_dir:
            add = search_path.prepend if composer.main_dir == CONF else search_path.append
            add("command-line", f"file://{composer.user_dir}")


def _plain(composed: DictConfig, **options: Any) -> Any:
    job = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
    return OmegaConf.to_container(job, **options)


def _refuse_hidden_files(user_dir: Path, built_in: Path) -> None:
    if not user_dir.is_dir():
        raise ConfigError(f"--config-dir: {user_dir} is not a folder.")
    for ours in built_in.rglob("*.yaml"):
        theirs = user_dir / ours.relative_to(built_in)
        if (
            theirs.is_file()
            and theirs.read_bytes() != ours.read_bytes()
            and not any(map(ours.match, _YIELDING))
        ):
            raise ConfigError(
                f"{theirs} would be hidden by the built-in file of the same name. Rename it; "
                f"`defaults: [{ours.stem}, _self_]` in it inherits the built-in."
            )
