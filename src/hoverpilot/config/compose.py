"""Has Hydra compose conf/, the user's own folder and their overrides."""

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import hydra
import hydra.version
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from hoverpilot.common import user_code
from hoverpilot.common.files import require_small_yaml
from hoverpilot.common.validation import flatten, parse, plain
from hoverpilot.config.yaml_files import explained, read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.jsbsim.airframe import AIRFRAMES, Airframe
from hoverpilot.study.records import Tree, key_of, names_any

PACKAGE = Path(__file__).resolve().parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
VERSION_BASE = "1.3"
PATH_KEYS = ("policy", "init", "resume", "flights", "runs", "aircraft_file")
_TEXT_KEYS = (*PATH_KEYS, "out", "name", "experiment", "simulator.airframe")
_built_in_stocks: dict[tuple[str, ...], Tree] = {}
_user_dir: ContextVar[Path | None] = ContextVar("user_dir", default=None)


@dataclass(frozen=True)
class Request:
    """A composed config, with no times or absolute paths that the user did not put there."""

    tree: Tree
    set_keys: Sequence[str]  # by the user, whether typed or in their own YAML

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
        return {
            path.relative_to(self.user_dir): path for path in [*self.user_dir.glob("*.yaml"), *own]
        } | found

    def compose(self, name: str, overrides: Sequence[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        """Of overrides as Hydra takes them: see `quote`."""
        files = self.files(overrides).values()
        with explained(files):
            for path in files:
                require_small_yaml(path)
            return self.loader.load_configuration(name, list(overrides), mode)

    def request(self, command: str, overrides: Sequence[str]) -> Request:
        composed = self.compose(command, quote(overrides))
        return self.request_of(command, composed, composed.hydra)

    def request_of(self, command: str, composed: DictConfig, hydra_node: Any) -> Request:
        choices, typed = hydra_node.runtime.choices, list(hydra_node.overrides.task)
        with explained(()):
            tree = _plain(composed, resolve=True, throw_on_missing=True)
        # A value that differs from what the same choices give by themselves is the user's own.
        chosen = [f"{group}={choices[group]}" for group in ("algo", "aircraft") if choices.get(group)]
        stock = self._stock(command, *chosen) if (self.main_dir / f"{command}.yaml").exists() else {}
        differing = [key for key, value in flatten(_plain(composed)).items() if stock.get(key) != value]
        differing += ["aircraft"] * (choices.get("aircraft", "trainer") != "trainer")

        tree["overrides"] = typed
        if isinstance(tree.get("reward"), dict):
            tree["reward"] = {"name": choices.get("reward") or "own", **tree["reward"]}
        simulator = tree.get("simulator")
        if isinstance(simulator, dict) and (physics := simulator.get("physics")) in ("twin", "jsbsim"):
            simulator[f"{physics}_airframe"] = _airframe(physics, simulator.get("airframe"))
        return Request(tree, sorted({*map(key_of, typed), *differing}))

    def _stock(self, *choices: str) -> Tree:
        if choices not in self._stocks:
            self._stocks[choices] = flatten(_plain(self.compose(choices[0], choices[1:])))
        return self._stocks[choices]

    @cached_property
    def loader(self) -> ConfigLoader:
        Plugins.instance().register(_UserFolder)
        with _hydra_aside():
            token = _user_dir.set(self.user_dir)
            try:
                hydra.initialize_config_dir(str(self.main_dir), JobRuntime().get("name"), VERSION_BASE)
            finally:
                _user_dir.reset(token)
            return GlobalHydra.instance().config_loader()


class _UserFolder(SearchPathPlugin):
    """What --config-dir does on the command line."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if folder := _user_dir.get():
            search_path.append("command-line", f"file://{folder}")


@contextlib.contextmanager
def _hydra_aside() -> Iterator[None]:
    """Hydra allows a process one app at a time."""
    shared, base = GlobalHydra.instance(), hydra.version.getbase()
    running = shared.hydra
    shared.clear()
    try:
        yield
    finally:
        shared.hydra = running
        if base and hasattr(base, "major"):  # or else none was chosen
            hydra.version.VersionBase.instance().setbase(base)


def quote(overrides: Sequence[str], *, sweep: bool = False) -> list[str]:
    """Quote paths, names and non-ASCII values, which Hydra's grammar would otherwise interpret or refuse."""
    quoted = []
    for override in overrides:
        key, equals, value = override.partition("=")
        is_text = key in _TEXT_KEYS or not value.isascii()
        if equals and is_text and value not in ("", "null") and value[0] not in "'\"":
            value = ",".join(map(literal, value.split(",") if sweep and key != "out" else [value]))
        quoted.append(key + equals + value)
    return quoted


def literal(text: object) -> str:
    return QuotedString(str(text).replace("${", r"\${"), Quote.single).with_quotes()


def _plain(composed: DictConfig, **options: Any) -> Any:
    job = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
    return OmegaConf.to_container(job, **options)


def _airframe(physics: str, name: object) -> Tree:
    folder = CONF / "aircraft" if physics == "twin" else AIRFRAMES
    name = str(name or ("trainer" if physics == "twin" else "sport"))
    known = sorted(path.stem for path in folder.glob("*.yaml"))
    if name in known and physics == "twin":
        return _plain(Composer().compose(f"aircraft/{name}", []))["aircraft"]
    path = folder / f"{name}.yaml" if name in known else Path(name)
    if not path.is_file():
        raise ConfigError(
            f"simulator.airframe: {name!r} is not a file, nor one of {physics}'s: {', '.join(known)}."
        )
    return plain(parse(Aircraft if physics == "twin" else Airframe, read_yaml(path), path))


def _refuse_hidden_files(user_dir: Path, built_in: Path) -> None:
    if not user_dir.is_dir():
        raise ConfigError(f"--config-dir: {user_dir} is not a folder.")
    for ours in built_in.rglob("*.yaml"):
        theirs = user_dir / ours.relative_to(built_in)
        if theirs.is_file() and theirs.read_bytes() != ours.read_bytes():
            raise ConfigError(
                f"{theirs} would be hidden by the built-in file of the same name. Rename it; "
                f"`defaults: [{ours.stem}, _self_]` in it inherits the built-in."
            )
