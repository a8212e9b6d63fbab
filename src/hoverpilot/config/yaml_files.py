"""Reads the YAML that users write, and says in few words what Hydra and OmegaConf find wrong with it."""

import contextlib
import io
import re
from collections.abc import Iterator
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

_OLD_RESOLVERS = {
    "preset": "Write the twin's value. A value for another regime goes in a file of its own, such as "
    "algo/tuned/sac_link.yaml; docs/training.md shows how, under Regimes.",
    "if": "Write one plain value, and put the other in a second file or a recipe.",
    "is": "Write true or false.",
    "file_name": "Write the name, or leave the key out to inherit the file's name.",
    "begins_classic": "Write null.",
}


class NoSuchKey(ConfigError):
    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = str(key)


def read_yaml(path: Path) -> Any:
    """A YAML file as plain data, with nothing in it resolved."""
    return OmegaConf.to_container(parse_yaml(read_text(path), path))


def read_text(path: Path) -> str:
    try:
        require_small_yaml(path)
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}") from None


def parse_yaml(text: str, path: Path) -> Any:
    try:
        return OmegaConf.load(io.StringIO(text))
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = ". YAML takes spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        if "\N{NO-BREAK SPACE}" in text:  # which looks like any other
            hint += ". It holds a no-break space, as text from a web page may. Type a plain space there"
        raise ConfigError(f"{path}{where}: {error.problem}{hint}.") from None
    except (OSError, yaml.YAMLError, OmegaConfBaseException) as error:
        raise ConfigError(f"Cannot read {path}: {error}") from None


def refuse_old_resolvers(text: str, source: object) -> None:
    """Says what to write in place of `${preset:...}` and its kin, unless the user has registered them."""
    for name, advice in _OLD_RESOLVERS.items():
        if re.search(rf"^[^#\n]*(?<!\\)\$\{{{name}:", text, re.M) and not OmegaConf.has_resolver(name):
            raise ConfigError(f"{source} uses ${{{name}:...}}, which HoverPilot no longer has. {advice}")


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Turns the errors of Hydra and OmegaConf into short messages."""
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
