"""Has Hydra compose conf/, the files that the config names, the user's folder and their overrides."""

import contextlib
import io
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import hydra
import hydra.version
from hydra._internal.callbacks import Callbacks
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime, run_job
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf, read_write

from hoverpilot.common import user_code
from hoverpilot.common.environment import environment
from hoverpilot.common.validation import Tree, key_of
from hoverpilot.config import named_files, regimes, sources
from hoverpilot.config.named_files import FROM_FILE, Names
from hoverpilot.config.overrides import as_text
from hoverpilot.config.sources import CONF
from hoverpilot.config.yaml_files import NoSuchKey, explained
from hoverpilot.errors import ConfigError
from hoverpilot.pilots.policy import GENERALIST

VERSION_BASE = "1.3"
_EXPERIMENT_CLASH = {
    True: "experiment= names MLflow's experiment, but Hydra takes it for your experiment/ folder. "
    "Choose a file with +experiment=NAME, and set `experiment:` inside it; or rename the folder to recipe/.",
    False: "+experiment= chooses a file, and there is no experiment/ folder in --config-dir. "
    "Without the +, experiment= names MLflow's experiment. Our own files are chosen with recipe=.",
}


class Composed(NamedTuple):
    config: DictConfig
    files: dict[str, str]  # the text of the user's files and the reward's that went into it, by place


class Composer:
    """Composes one command's config. It leaves alone any Hydra app that is already running."""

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
        self.imported: set[str] = set()  # the user's packages that have been read afresh for its plans
        self._folders = sources.Folders(main_dir, self.user_dir)
        self._defaults: dict[str, DictConfig] = {}
        self._regime: str | None = None  # the latest choice, which the next job of a sweep is likely to share

    def __reduce__(self) -> tuple[Any, ...]:
        return Composer, (self.command, self.user_dir, self.main_dir, self.config_name)

    def compose(self, overrides: Sequence[str], mode: RunMode = RunMode.RUN) -> Composed:
        """Composes the config, with what its named files bring. `overrides` have been through `prepare`."""
        self._refuse_experiment_clash(overrides)
        try:
            return self._compose(overrides, mode)
        except NoSuchKey:  # the algorithm may have that key only in the regime that is yet to be chosen
            guess = self._regime
            self._compose([one for one in overrides if not key_of(one).startswith("algo.")], mode)
            if self._regime == guess:
                raise
            return self._compose(overrides, mode)

    def _compose(self, overrides: Sequence[str], mode: RunMode) -> Composed:
        if self.command == "autotune":  # for which it is the default, and gives way to the choice
            overrides = [one for one in overrides if one != "init=auto"]
        with explained():
            typed = named_files.typed(overrides)
            composed = self._load(self.config_name, overrides, typed, mode, self._regime)
            names = named_files.named_in(composed.config)
            if self.command == "autotune" and names.get("init") == "auto":
                names = self._with_start_chosen(overrides, names, mode)
            if names != typed:  # a YAML file names one
                composed = self._load(self.config_name, overrides, names, mode, self._regime)
            regime = composed.config.hydra.runtime.choices.get("regime")
            if regime and (chosen := regimes.choose(self.command, composed.config)) != regime:
                self._regime = chosen
                composed = self._load(self.config_name, overrides, names, mode, chosen)
        if "aircraft_file" in names and composed.config.hydra.runtime.choices["aircraft"] != FROM_FILE:
            raise ConfigError(
                "aircraft_file= and aircraft=, typed or in a recipe, both choose the aircraft. Leave one out."
            )
        return composed

    def with_launcher_defaults(self, overrides: Sequence[str]) -> list[str]:
        """The overrides, and our settings for their launcher. No defaults list can depend on that choice."""
        choices = self.compose(overrides, RunMode.MULTIRUN).config.hydra.runtime.choices
        group, name = "hydra/launcher_defaults", choices["hydra/launcher"]
        if group in choices and (CONF / group / f"{name}.yaml").exists():
            return [f"{group}={name}", *overrides]
        return list(overrides)

    def defaults(self, config: DictConfig, groups: Sequence[str]) -> DictConfig:
        """The command's own config, with the files that `config` names and its choice in these groups."""
        choices, names = config.hydra.runtime.choices, named_files.named_in(config)
        chosen = [f"{group}={choices[group]}" for group in groups if choices.get(group)]
        if (key := repr((chosen, names))) not in self._defaults:  # each job of a sweep asks the same
            self._defaults[key] = self._load(self.command, chosen, names, RunMode.RUN).config
        return self._defaults[key]

    def built_in(self, name: str) -> DictConfig:
        with self._as_the_only_app():
            return self.loader.load_configuration(name, [], RunMode.RUN)

    def run_hydra(self, task: Callable[[DictConfig], Any], arguments: Sequence[str]) -> None:
        """Calls `hydra.main`, for the flags that only show something. Its errors are raised, not printed."""
        typed, sys.argv = sys.argv, ["hoverpilot", *arguments]  # hydra.main reads nothing else
        try:
            with self._running(), environment(HYDRA_FULL_ERROR="1"), explained():
                hydra.main(str(self.main_dir), self.config_name, VERSION_BASE)(task)()
        finally:
            sys.argv = typed

    def run_job(self, task: Callable[[DictConfig], Any], config: DictConfig, folder: Path) -> None:
        """Runs one job with Hydra's callbacks. `hydra.main` would first compose the config twice more."""
        with self._running(), explained():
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
        """Restores the root logger afterwards, as Hydra replaces its handlers for a job."""
        root = logging.getLogger()
        handlers, level = root.handlers.copy(), root.level
        try:
            with self._as_the_only_app():
                yield
        finally:
            root.handlers = handlers
            root.setLevel(level)

    @property
    def loader(self) -> ConfigLoader:
        """A new loader each time, as a launcher replaces the ConfigStore that an old one would read."""
        with self._as_the_only_app():
            hydra.initialize_config_dir(str(self.main_dir), JobRuntime().get("name"), VERSION_BASE)
            return GlobalHydra.instance().config_loader()

    def _load(
        self, name: str, overrides: Sequence[str], names: Names, mode: RunMode, regime: str | None = None
    ) -> Composed:
        named_files.offer(self.command, as_text(named_files.read(self.command, names)), regime)
        self._folders.used.clear()
        with self._as_the_only_app():
            loader = self.loader
            applied = _with_first_choices(loader, overrides) if mode == RunMode.MULTIRUN else list(overrides)
            config = loader.load_configuration(name, applied, mode)
        if applied != list(overrides):
            with read_write(config.hydra):
                config.hydra.overrides.task = [
                    one for one in overrides if not key_of(one).startswith("hydra")
                ]
        files = {}
        for path, text in self._folders.used.items():
            if self.user_dir and path.is_relative_to(self.user_dir):
                files[path.relative_to(self.user_dir).as_posix()] = text
            elif path.is_relative_to(self.main_dir / "reward"):
                files[path.relative_to(self.main_dir).as_posix()] = text
        return Composed(config, files)

    def _with_start_chosen(self, overrides: Sequence[str], names: Names, mode: RunMode) -> Names:
        """For init=auto: the generalist if the other settings are its teacher's, and otherwise no policy."""
        with_it = names | {"init": GENERALIST}
        config = self._load(self.config_name, overrides, with_it, mode, "teacher").config
        with as_job(config):
            if named_files.suits_the_generalist(config):
                return with_it
        return names | {"init": None}

    def _refuse_experiment_clash(self, overrides: Sequence[str]) -> None:
        has_experiments = bool(self.user_dir and any(self.user_dir.glob("experiment/*.yaml")))
        if any(one.startswith("experiment=" if has_experiments else "+experiment=") for one in overrides):
            raise ConfigError(_EXPERIMENT_CLASH[has_experiments])

    @contextlib.contextmanager
    def _as_the_only_app(self) -> Iterator[None]:
        """A process has one Hydra app, so any other steps aside meanwhile."""
        for plugin in (sources.SearchPath, sources.Source):
            Plugins.instance().register(plugin)
        shared, base = GlobalHydra.instance(), hydra.version.getbase()
        running, token = shared.hydra, sources.current.set(self._folders)
        shared.clear()
        hydra.version.setbase(VERSION_BASE)
        try:
            yield
        finally:
            sources.current.reset(token)
            shared.hydra = running
            if base and hasattr(base, "major"):  # or else none was chosen
                hydra.version.VersionBase.instance().setbase(base)


def _with_first_choices(loader: ConfigLoader, overrides: Sequence[str]) -> list[str]:
    """The overrides, with each sweep over a group's files cut down to its first.

    Hydra would compose a sweep with the group's default file, and refuse a key that only the others have.
    """
    applied = []
    for override in OverridesParser.create(loader).parse_overrides(list(overrides)):
        if override.is_choice_sweep() and loader.get_group_options(override.key_or_group):
            applied.append(f"{override.get_key_element()}={next(iter(override.sweep_string_iterator()))}")
        else:
            applied.append(str(override.input_line))
    return applied


def project_conf() -> str | None:
    """The default --config-dir: `conf` in a project that `hoverpilot new` began, and otherwise None."""
    is_project = Path("pipelines/study.yaml").is_file() and Path("conf").is_dir()
    return "conf" if is_project and not Path("conf/train.yaml").is_file() else None


def as_tree(config: DictConfig, *, resolve: bool) -> Tree:
    """The job's part of the config, as plain data."""
    if not resolve:
        written: Any = OmegaConf.to_container(config)
        return {key: part for key, part in written.items() if key != "hydra"}
    with as_job(config):
        return {str(key): _resolved(config[key]) for key in config if key != "hydra"}


def _resolved(part: object) -> object:
    is_config = OmegaConf.is_config(part)
    return OmegaConf.to_container(part, resolve=True, throw_on_missing=True) if is_config else part


@contextlib.contextmanager
def as_job(config: DictConfig) -> Iterator[None]:
    """Makes `${hydra:...}` resolve as it will in the job of this config."""
    shared = HydraConfig.instance()
    before = shared.cfg
    shared.set_config(config)
    try:
        with explained():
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
