"""Has Hydra compose conf/, the files that the config names, the user's folder and their overrides."""

import contextlib
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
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
from omegaconf import DictConfig

from hoverpilot.common import user_code
from hoverpilot.common.environment import environment
from hoverpilot.common.files import require_small_yaml
from hoverpilot.config import named_files, resolvers
from hoverpilot.config.overrides import key_of
from hoverpilot.config.yaml_files import explained
from hoverpilot.errors import ConfigError

PACKAGE = Path(__file__).resolve().parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
VERSION_BASE = "1.3"
_active: ContextVar["Composer | None"] = ContextVar("active", default=None)
_EXPERIMENT_CLASH = {
    True: "experiment= names MLflow's experiment, but Hydra takes it for your experiment/ folder. "
    "Choose a file with +experiment=NAME, and set `experiment:` inside it; or rename the folder to recipe/.",
    False: "+experiment= chooses a file, and there is no experiment/ folder in --config-dir. "
    "Without the +, experiment= names MLflow's experiment. Our own files are chosen with recipe=.",
}


class Composer:
    """For one command. It leaves the state of a Hydra app that is already running alone."""

    def __init__(
        self,
        command: str,
        config_dir: Path | str | None = None,
        main_dir: Path = CONF,
        config_name: str | None = None,
    ) -> None:
        self.command, self.main_dir, self.config_name = command, main_dir, config_name or command
        self.config_dir = config_dir  # as typed
        self.user_dir = None if config_dir is None else Path(config_dir).expanduser().resolve()
        if self.user_dir is not None:
            _check_user_dir(self.user_dir, command)
            user_code.trust(self.user_dir)

    def __reduce__(self) -> tuple[Any, ...]:
        return Composer, (self.command, self.user_dir, self.main_dir, self.config_name)

    def compose(self, overrides: Sequence[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        """`overrides` have been through `prepare`."""
        self._check_files(overrides)
        with explained(self.files(overrides).values()):
            names = named_files.typed(overrides)
            config = self._load(self.config_name, overrides, names, mode)
            if (found := named_files.named_in(config)) != names:  # a YAML file names one
                config = self._load(self.config_name, overrides, found, mode)
        if "aircraft_file" in found and config.hydra.runtime.choices["aircraft"] != named_files.FROM_FILE:
            raise ConfigError(
                "aircraft_file= and aircraft=, typed or in a recipe, both choose the aircraft. Leave one out."
            )
        return config

    def defaults(self, config: DictConfig, groups: Sequence[str]) -> DictConfig:
        """The built-in config, with only the files that `config` names and its choice in these groups."""
        choices = config.hydra.runtime.choices
        chosen = [f"{group}={choices[group]}" for group in groups if choices.get(group)]
        return self._load(self.command, chosen, named_files.named_in(config))

    def built_in(self, name: str) -> DictConfig:
        with self._as_the_only_app():
            return self.loader.load_configuration(name, [], RunMode.RUN)

    def run_hydra(self, task: Callable[[DictConfig], Any], arguments: Sequence[str]) -> None:
        """The one call of `hydra.main`. Its errors are raised, and not printed."""
        typed, sys.argv = sys.argv, ["hoverpilot", *arguments]  # hydra.main reads nothing else
        root = logging.getLogger()
        handlers, level = root.handlers.copy(), root.level
        try:
            with self._as_the_only_app(), environment(HYDRA_FULL_ERROR="1"), explained(self.files().values()):
                hydra.main(str(self.main_dir), self.config_name, VERSION_BASE)(task)()
        finally:
            sys.argv, root.handlers = typed, handlers
            root.setLevel(level)

    def files(self, overrides: Sequence[str] = ()) -> dict[Path, Path]:
        """The YAML that Hydra may read, by its place in the search path."""
        found = {path.relative_to(self.main_dir): path for path in sorted(self.main_dir.rglob("*.yaml"))}
        if self.user_dir is None or self.main_dir != CONF:
            return found
        groups = {place.parts[0] for place in found} | {key_of(one).split(".")[0] for one in overrides}
        paths = [path for group in filter(None, groups) for path in (self.user_dir / group).rglob("*.yaml")]
        paths += self.user_dir.glob("*.yaml")
        return found | {path.relative_to(self.user_dir): path for path in paths}

    def sources(self, overrides: Sequence[str]) -> dict[str, str]:
        """The text of each file that goes into the config, by its place."""
        with self._as_the_only_app():
            used = self.loader.compute_defaults_list(self.config_name, list(overrides), RunMode.RUN)
        files = self.files(overrides)
        places = [Path(f"{one.config_path}".removesuffix(".yaml") + ".yaml") for one in used.defaults]
        return {place.as_posix(): files[place].read_text("utf-8") for place in places if place in files}

    @cached_property
    def loader(self) -> ConfigLoader:
        with self._as_the_only_app():
            hydra.initialize_config_dir(str(self.main_dir), JobRuntime().get("name"), VERSION_BASE)
            return GlobalHydra.instance().config_loader()

    def _load(
        self, name: str, overrides: Sequence[str], names: named_files.Names, mode: RunMode = RunMode.RUN
    ) -> DictConfig:
        named_files.offer(self.command, named_files.read(self.command, names))
        with self._as_the_only_app():
            return self.loader.load_configuration(name, list(overrides), mode)

    def _check_files(self, overrides: Sequence[str]) -> None:
        has_experiments = bool(self.user_dir and any(self.user_dir.glob("experiment/*.yaml")))
        if any(one.startswith("experiment=" if has_experiments else "+experiment=") for one in overrides):
            raise ConfigError(_EXPERIMENT_CLASH[has_experiments])
        for path in self.files(overrides).values():
            if path.parent != self.user_dir or path.stem == self.config_name:  # others may not be configs
                require_small_yaml(path)

    @contextlib.contextmanager
    def _as_the_only_app(self) -> Iterator[None]:
        """A process has one Hydra app, so any other steps aside meanwhile."""
        resolvers.register()
        Plugins.instance().register(_UserFolder)
        shared, base = GlobalHydra.instance(), hydra.version.getbase()
        running, token = shared.hydra, _active.set(self)
        shared.clear()
        hydra.version.setbase(VERSION_BASE)
        try:
            yield
        finally:
            _active.reset(token)
            shared.hydra = running
            if base and hasattr(base, "major"):  # or else none was chosen
                hydra.version.VersionBase.instance().setbase(base)


class _UserFolder(SearchPathPlugin):
    """--config-dir. Hydra would put it after the built-ins, which would then hide a file of the same name."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if (composer := _active.get()) and composer.user_dir:
            frozen = composer.main_dir != CONF  # a sweep's copy of both folders goes first
            add = search_path.append if frozen else search_path.prepend
            add("command-line", f"file://{composer.user_dir}")


def _check_user_dir(user_dir: Path, command: str) -> None:
    if not user_dir.is_dir():
        raise ConfigError(f"--config-dir: {user_dir} is not a folder.")
    for name in ("base.yaml", "train.yaml", f"{command}.yaml"):
        if (user_dir / name).is_file() and (user_dir / name).read_bytes() != (CONF / name).read_bytes():
            raise ConfigError(
                f"{user_dir / name} would replace the command's own config. Rename it, begin it with "
                f"`defaults: [{command}, _self_]`, and choose it with --config-name."
            )
