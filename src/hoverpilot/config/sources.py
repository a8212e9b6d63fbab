"""Where Hydra finds our conf/ and the user's folder."""

import functools
import pickle
from contextvars import ContextVar
from pathlib import Path

import hydra.conf
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf

PACKAGE = Path(__file__).resolve().parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
# The main folder and the user's, while a Composer is at work.
folders: ContextVar[tuple[Path, Path | None] | None] = ContextVar("folders", default=None)


class Folders(SearchPathPlugin):
    """Hydra would put --config-dir after the built-ins, which would then hide a file of the same name."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        main_dir, user_dir = folders.get() or (None, None)
        if main_dir == CONF:
            search_path.prepend("hydra", f"{ParsedOnce.scheme()}://{Path(hydra.conf.__file__).parent}")
            search_path.prepend("hoverpilot", f"{ParsedOnce.scheme()}://{CONF}")
        if user_dir:
            search_path.prepend("command-line", f"file://{user_dir}")


class ParsedOnce(ConfigSource):
    """Our conf/ and Hydra's. A command composes many times, and Hydra would parse every file each time."""

    @staticmethod
    def scheme() -> str:
        return "hoverpilot"

    def load_config(self, config_path: str) -> ConfigResult:
        text = self._file(config_path).read_text("utf-8")
        config = pickle.loads(_parsed(text))
        return ConfigResult(self.provider, self.full_path(), config, self._get_header_dict(text))

    def is_config(self, config_path: str) -> bool:
        return self._file(config_path).is_file()

    def is_group(self, config_path: str) -> bool:
        return Path(self.path, config_path).is_dir()

    def available(self) -> bool:
        return True

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        """Hydra's own source for the same folder lists them."""
        return []

    def _file(self, config_path: str) -> Path:
        return Path(self.path, f"{config_path.removesuffix('.yaml')}.yaml")


@functools.cache
def _parsed(text: str) -> bytes:
    """Hydra changes what it loads, and unpickling is the quickest way to copy it."""
    return pickle.dumps(OmegaConf.create(text))
