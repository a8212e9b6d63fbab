"""Lets Hydra read our conf/ and the user's folder, and checks each file as it is read."""

import pickle
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

import hydra.conf
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig

from hoverpilot.config.yaml_files import parse_yaml, read_text, refuse_old_resolvers

PACKAGE = Path(__file__).resolve().parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
HYDRAS_CONF = Path(hydra.conf.__file__).parent


@dataclass
class Folders:
    """The folders of one Composer. A command composes many times, and each file is read only once."""

    main: Path
    user: Path | None
    used: dict[Path, str] = field(default_factory=dict)  # the text of each file of the latest composition
    _parsed: dict[Path, tuple[str, bytes]] = field(default_factory=dict)

    def load(self, file: Path) -> tuple[str, DictConfig]:
        if file not in self._parsed:
            text = read_text(file)
            refuse_old_resolvers(text, file)
            self._parsed[file] = text, pickle.dumps(parse_yaml(text, file))
        text, config = self._parsed[file]
        self.used[file] = text
        return text, pickle.loads(config)  # Hydra changes what it loads, and this is the quickest copy


# Hydra builds its plugins itself, so they find the Composer that is at work through this.
current: ContextVar[Folders | None] = ContextVar("folders", default=None)


class SearchPath(SearchPathPlugin):
    """Puts the user's folder first. Hydra would put it last, where a built-in file hides its namesake."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if folders := current.get():
            for folder in filter(None, (HYDRAS_CONF, folders.main, folders.user)):
                search_path.prepend("hoverpilot", f"{Source.scheme()}://{folder}")


class Source(ConfigSource):
    """One folder of YAML files, read through `Folders`."""

    @staticmethod
    def scheme() -> str:
        return "hoverpilot"

    def load_config(self, config_path: str) -> ConfigResult:
        folders = current.get()
        assert folders
        text, config = folders.load(self._file(config_path))
        return ConfigResult(self.provider, self.full_path(), config, self._get_header_dict(text))

    def is_config(self, config_path: str) -> bool:
        return self._file(config_path).is_file()

    def is_group(self, config_path: str) -> bool:
        return Path(self.path, config_path).is_dir()

    def available(self) -> bool:
        return True

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        paths = [path for path in Path(self.path, config_path).iterdir() if path.name[0] not in "._"]
        groups = [path.name for path in paths if path.is_dir()]
        configs = [path.stem for path in paths if path.suffix == ".yaml"]
        by_filter = {ObjectType.GROUP: groups, ObjectType.CONFIG: configs, None: groups + configs}
        return sorted(by_filter[results_filter])

    def _file(self, config_path: str) -> Path:
        return Path(self.path, f"{config_path.removesuffix('.yaml')}.yaml")
