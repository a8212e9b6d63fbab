"""Has Hydra compose conf/, the files that the config names, the user's folder and their overrides."""

import contextlib
import io
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import hydra
import hydra.version
from hydra._internal.callbacks import Callbacks
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime, run_job
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf, read_write

from hoverpilot.common import user_code
from hoverpilot.common.environment import environment
from hoverpilot.common.files import require_small_yaml
from hoverpilot.common.validation import Tree, flatten, with_changes
from hoverpilot.config import named_files, resolvers
from hoverpilot.config.overrides import as_text, key_of
from hoverpilot.config.sources import CONF, Folders, ParsedOnce, folders
from hoverpilot.config.yaml_files import explained
from hoverpilot.errors import ConfigError

VERSION_BASE = "1.3"
_known: dict[str, Any] = {}  # see Composer._remembered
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

    def with_launcher_defaults(self, overrides: Sequence[str]) -> list[str]:
        """Ours, from conf/hydra/preset/. No defaults list can depend on the choice of launcher."""
        choices = self.compose(overrides, RunMode.MULTIRUN).hydra.runtime.choices
        name = choices["hydra/launcher"]
        has_some = "hydra/preset" in choices and (CONF / f"hydra/preset/{name}.yaml").exists()
        return [f"hydra/preset={name}", *overrides] if has_some else list(overrides)

    def compose(self, overrides: Sequence[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        """`overrides` have been through `prepare`."""
        self._check_files(overrides)
        with explained(self.files(overrides).values()):
            names = named_files.typed(overrides)
            load = partial(self._load, self.command, self.config_name, overrides)
            config = load(self._brought(overrides, names), mode)
            if (found := named_files.named_in(config)) != names:  # a YAML file names one
                config = load(self._brought(overrides, found), mode)
        if "aircraft_file" in found and config.hydra.runtime.choices["aircraft"] != named_files.FROM_FILE:
            raise ConfigError(
                "aircraft_file= and aircraft=, typed or in a recipe, both choose the aircraft. Leave one out."
            )
        return config

    def defaults(self, config: DictConfig, groups: Sequence[str]) -> DictConfig:
        """The built-in config, with only the files that `config` names and its choice in these groups."""
        choices = config.hydra.runtime.choices
        chosen = [f"{group}={choices[group]}" for group in groups if choices.get(group)]
        return self._stock(self.command, chosen, self._brought(chosen, named_files.named_in(config)))

    def built_in(self, name: str) -> DictConfig:
        with self._as_the_only_app():
            return self.loader.load_configuration(name, [], RunMode.RUN)

    def run_hydra(self, task: Callable[[DictConfig], Any], arguments: Sequence[str]) -> None:
        """The one call of `hydra.main`. Its errors are raised, and not printed."""
        typed, sys.argv = sys.argv, ["hoverpilot", *arguments]  # hydra.main reads nothing else
        try:
            with self._running(), environment(HYDRA_FULL_ERROR="1"), explained(self.files().values()):
                hydra.main(str(self.main_dir), self.config_name, VERSION_BASE)(task)()
        finally:
            sys.argv = typed

    def run_job(self, task: Callable[[DictConfig], Any], config: DictConfig, folder: Path) -> None:
        """As `hydra.main` runs a single job, which would first compose the config twice more."""
        with self._running(), explained(()):
            with read_write(config.hydra):
                config.hydra.mode, config.hydra.run.dir = RunMode.RUN, as_text(str(folder))
            with as_job(config):
                callbacks = Callbacks(config)
                callbacks.on_run_start(config=config, config_name=self.config_name)
                ended = run_job(task, config, "hydra.run.dir", None, HydraContext(self.loader, callbacks))
                callbacks.on_run_end(config=config, config_name=self.config_name, job_return=ended)
        with contextlib.redirect_stderr(io.StringIO()):  # where Hydra would add a line of its own
            ended.return_value  # noqa: B018, as it raises the job's error

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        """Hydra sets up the logging for a job, and we put it back."""
        root = logging.getLogger()
        handlers, level = root.handlers.copy(), root.level
        try:
            with self._as_the_only_app():
                yield
        finally:
            root.handlers = handlers
            root.setLevel(level)

    def files(self, overrides: Sequence[str] = ()) -> dict[Path, Path]:
        """The YAML that Hydra may read, by its place in the search path."""
        found = {path.relative_to(self.main_dir): path for path in sorted(self.main_dir.rglob("*.yaml"))}
        if self.user_dir is None:
            return found
        groups = {place.parts[0] for place in found} | {key_of(one).split(".")[0] for one in overrides}
        paths = [path for group in filter(None, groups) for path in (self.user_dir / group).rglob("*.yaml")]
        paths += self.user_dir.glob("*.yaml")
        return found | {path.relative_to(self.user_dir): path for path in paths}

    def sources(self, config: DictConfig, overrides: Sequence[str]) -> dict[str, str]:
        """The text of each file that went into the config, by its place."""
        choices = config.hydra.runtime.choices  # which lacks a list of choices, and a deletion
        chosen = [one for one in overrides if "[" in one or "~" in one]
        find = partial(self.loader.compute_defaults_list, self.config_name, list(overrides), RunMode.RUN)
        with self._as_the_only_app():
            used = self._remembered((self.config_name, choices, chosen), find)
        places = [f"{one.config_path}".removesuffix(".yaml") + ".yaml" for one in used.defaults]
        folders = self.main_dir, self.user_dir or self.main_dir  # the user's file goes before ours
        paths = [(place, folder / place) for place in places for folder in folders]
        return {place: path.read_text("utf-8") for place, path in paths if path.is_file()}

    @cached_property
    def loader(self) -> ConfigLoader:
        with self._as_the_only_app():
            hydra.initialize_config_dir(str(self.main_dir), JobRuntime().get("name"), VERSION_BASE)
            return GlobalHydra.instance().config_loader()

    def _brought(self, overrides: Sequence[str], names: named_files.Names) -> Tree:
        """The config that these named files bring."""
        tree = named_files.read(self.command, names)
        if "rerun" in names and {"steps", "algo.steps"} & {*map(key_of, overrides)}:
            tree.pop("earlier_steps", None)  # it trains straight to the new budget
        presets = self._presets_behind(tree) if "rerun" in names and "algo" in tree else {}
        return with_changes(as_text(tree), presets)

    def _presets_behind(self, run: Tree) -> Tree:
        """The settings of a stored run that came from a preset, which may give another value in a rerun."""
        algo, typed = run["algo"]["name"], [key_of(one) for one in run.pop("overrides")]
        chosen = [f"algo={algo}"] if Path(f"algo/{algo}.yaml") in self.files() else []
        ways = {key: run[key] for key in ("simulator", "aircraft", "routine", "init")}
        stock = self._stock("train", chosen, as_text(ways))
        written, values = (flatten(as_tree(stock, resolve=resolve)) for resolve in (False, True))
        stored = flatten(run)
        return {
            key: text
            for key, text in written.items()
            if "${preset:" in str(text) and key in stored and stored[key] == values[key]
            if key not in typed and not (key == "algo.steps" and "steps" in typed)
        }

    def _load(
        self, command: str, name: str, overrides: Sequence[str], brought: Tree, mode: RunMode
    ) -> DictConfig:
        named_files.offer(command, brought)
        with self._as_the_only_app():
            return self.loader.load_configuration(name, list(overrides), mode)

    def _stock(self, command: str, chosen: Sequence[str], brought: Tree) -> DictConfig:
        """A command's own config, with a choice in some groups. It is shared, so it must not be changed."""
        load = partial(self._load, command, command, chosen, brought, RunMode.RUN)
        return self._remembered((command, chosen, brought), load)

    def _remembered(self, question: object, answer: Callable[[], Any]) -> Any:
        """Every job of a study asks the same, and the answer holds until a file is edited."""
        if self.user_dir:  # which may be too large to watch
            return answer()
        versions = {path: path.stat().st_mtime_ns for path in self.files().values()}
        if (key := repr((question, versions))) not in _known:
            _known[key] = answer()
        return _known[key]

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
        for plugin in (Folders, ParsedOnce):
            Plugins.instance().register(plugin)
        shared, base = GlobalHydra.instance(), hydra.version.getbase()
        running, token = shared.hydra, folders.set((self.main_dir, self.user_dir))
        shared.clear()
        hydra.version.setbase(VERSION_BASE)
        try:
            yield
        finally:
            folders.reset(token)
            shared.hydra = running
            if base and hasattr(base, "major"):  # or else none was chosen
                hydra.version.VersionBase.instance().setbase(base)


def project_conf() -> str | None:
    """In a project that `hoverpilot new` began, its conf/ is the --config-dir unless another is given."""
    is_project = Path("pipelines/study.yaml").is_file() and Path("conf").is_dir()
    return "conf" if is_project and not Path("conf/train.yaml").is_file() else None


def as_tree(config: DictConfig, *, resolve: bool) -> Any:
    """The job's part of the config, as plain data."""
    if not resolve:
        written: Any = OmegaConf.to_container(config)
        return {key: part for key, part in written.items() if key != "hydra"}
    with as_job(config):
        return {key: _resolved(config[key]) for key in config if key != "hydra"}


def _resolved(part: object) -> object:
    is_config = OmegaConf.is_config(part)
    return OmegaConf.to_container(part, resolve=True, throw_on_missing=True) if is_config else part


@contextlib.contextmanager
def as_job(config: DictConfig) -> Iterator[None]:
    """So that `${hydra:...}` means what it will in the job."""
    shared = HydraConfig.instance()
    before = shared.cfg
    shared.set_config(config)
    try:
        with explained(()):
            yield
    finally:
        shared.cfg = before


def _check_user_dir(user_dir: Path, command: str) -> None:
    if not user_dir.is_dir():
        raise ConfigError(f"--config-dir: {user_dir} is not a folder.")
    for name in ("base.yaml", "train.yaml", f"{command}.yaml"):
        if (user_dir / name).is_file() and (user_dir / name).read_bytes() != (CONF / name).read_bytes():
            raise ConfigError(
                f"{user_dir / name} would replace the command's own config. Rename it, begin it with "
                f"`defaults: [{command}, _self_]`, and choose it with --config-name."
            )
