"""Reads the YAML that users write, and says in few words what Hydra and OmegaConf find wrong with it."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import (
    ConfigAttributeError,
    ConfigKeyError,
    MissingMandatoryValue,
    OmegaConfBaseException,
)

from hoverpilot.common.files import require_small_yaml
from hoverpilot.errors import ConfigError, HoverPilotError


class NoSuchKey(ConfigError):
    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = str(key)


def read_yaml(path: Path) -> Any:
    try:
        require_small_yaml(path)
        with path.open(encoding="utf-8") as file:
            return OmegaConf.to_container(OmegaConf.load(file))
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = ". YAML takes spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        raise ConfigError(f"{path}{where}: {error.problem}{hint}.") from None
    except (OSError, yaml.YAMLError, OmegaConfBaseException) as error:
        raise ConfigError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


@contextlib.contextmanager
def explained(files: Iterable[Path]) -> Iterator[None]:
    """`files` are those that may be at fault."""
    try:
        yield
    except HoverPilotError:
        raise
    except RecursionError:
        raise ConfigError("A value is nested too deeply, or a config includes itself.") from None
    except MissingMandatoryValue as error:
        raise ConfigError(f"{error.full_key}= is required. --help shows an example.") from None
    except MissingConfigException as error:
        if "submitit" in str(error.missing_cfg_file):
            raise ConfigError(
                'This launcher needs the slurm extra: pip install ".[slurm]" in the checkout.'
            ) from None
        options = [option for option in error.options or () if not option.startswith("_")]
        choices = f" Choose from: {', '.join(options)}." if options else ""
        advice = choices or " Is its folder the --config-dir?"
        raise ConfigError(f"There is no {error.missing_cfg_file}.{advice}") from None
    except (UnicodeDecodeError, yaml.YAMLError) as error:
        for path in files:
            read_yaml(path)  # raises, naming the file
        raise ConfigError(str(error)) from None
    except (HydraException, OmegaConfBaseException, ValueError, OSError) as error:
        cause = error.__cause__
        if re.search("Cannot merge (List|Dict)Config with|incompatible container", f"{error} {cause}"):
            raise ConfigError(
                f"{error}\nA list cannot go on top of named entries. To add a feature to an "
                "observation, name it: `features: {mine: {function: my_features.mine}}`. A file that lists "
                "its features must inherit nothing."
            ) from None
        if isinstance(cause, ConfigAttributeError | ConfigKeyError):  # Hydra always advises a +
            key = cause.full_key
            raise NoSuchKey(f"There is no key {key}. Check its spelling.", key) from None
        raise ConfigError(f"{error}\n{cause or ''}".strip()) from None
