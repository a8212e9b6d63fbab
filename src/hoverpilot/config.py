"""From Hydra overrides to checked dataclasses."""

import contextlib
import math
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from hoverpilot.envs.settings import Task
from hoverpilot.errors import ConfigError
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.airframe import AIRFRAMES, Airframe
from hoverpilot.values import flatten, parse, plain

T = TypeVar("T")
Tree = dict[str, Any]

PACKAGE = Path(__file__).resolve().parent
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
_TEXT_KEYS = (
    "out",
    "policy",
    "init",
    "resume",
    "flights",
    "runs",
    "aircraft_file",
    "name",
    "experiment",
    "simulator.airframe",
)


def load_task(overrides: Sequence[str] = (), config_dir: Path | str | None = None) -> Task:
    """The env, reward and aircraft that `gymnasium.make` would use."""
    if isinstance(overrides, str):
        raise ConfigError(f"overrides is a list, such as [{overrides!r}].")
    tree = Composer(config_dir).tree("gym", overrides)
    del tree["overrides"]
    tree = _complete(tree)
    del tree["aircraft_file"]
    return parse(Task, tree)


def build(schema: type[T], tree: Tree) -> T:
    """Check a composed config, reading the aircraft file if it names one."""
    try:
        return parse(schema, _complete(tree))
    except ConfigError as error:
        # Name keys as the user types them: not by the union's tag, nor by our copy of the boundary.
        lines = re.sub(
            r"\bsimulator\.(twin|emulator|realflight)\b(?!_)", "simulator", str(error)
        ).splitlines()
        raise ConfigError(
            "\n".join(line for line in lines if not line.startswith("reward.boundary"))
        ) from None


class Composer:
    """Composes from conf/ and the user's own folder. It leaves a running Hydra app's state alone."""

    def __init__(self, config_dir: Path | str | None = None, built_in: Path = CONF) -> None:
        if version.getbase() is None:
            version.setbase("1.3")
        setup_globals()
        self.built_in = built_in
        self.user_dir = None if config_dir is None else Path(config_dir).resolve()
        if self.user_dir is not None:
            _refuse_hidden_files(self.user_dir, built_in)
            if str(self.user_dir) not in sys.path:  # for the Python terms that a design names
                sys.path.append(str(self.user_dir))

    def search_path(self) -> ConfigSearchPath:
        path = create_config_search_path(str(self.built_in))
        if self.user_dir is not None:
            path.prepend("user", f"file://{self.user_dir}", anchor=SearchPathQuery(provider="schema"))
        return path

    def compose(self, name: str, overrides: Sequence[str], *, sweep: bool = False) -> DictConfig:
        mode = RunMode.MULTIRUN if sweep else RunMode.RUN
        with self.explained():
            return ConfigLoaderImpl(self.search_path()).load_configuration(
                name, quote(overrides, sweep=sweep), mode
            )

    def tree(self, name: str, overrides: Sequence[str]) -> Tree:
        """Plain data, with no times or absolute paths that the user did not put there."""
        composed = self.compose(name, overrides)
        return self.resolve(composed, composed.hydra)

    def resolve(self, composed: DictConfig, hydra: Any) -> Tree:
        job = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
        with self.explained():
            tree: Any = OmegaConf.to_container(job, resolve=True, throw_on_missing=True)
        tree["overrides"] = OmegaConf.to_container(hydra.overrides.task)
        if isinstance(tree.get("reward"), dict):
            tree["reward"] = {"name": hydra.runtime.choices.reward, **tree["reward"]}
        simulator = tree.get("simulator")
        if isinstance(simulator, dict) and simulator.get("physics") in ("twin", "jsbsim"):
            simulator[f"{simulator['physics']}_airframe"] = self._airframe(
                simulator["physics"], simulator.get("airframe")
            )
        return tree

    def _airframe(self, physics: str, name: object) -> Tree:
        folder = self.built_in / "aircraft" if physics == "twin" else AIRFRAMES
        name = str(name or ("trainer" if physics == "twin" else "sport"))
        known = sorted(path.stem for path in folder.glob("*.yaml"))
        if name in known and physics == "twin":
            return self.tree("gym", [f"aircraft={name}"])["aircraft"]
        path = folder / f"{name}.yaml" if name in known else Path(name)
        if not path.is_file():
            raise ConfigError(
                f"simulator.airframe: {name!r} is not a file, nor one of {physics}'s: {', '.join(known)}."
            )
        return plain(parse(Aircraft if physics == "twin" else Airframe, read_yaml(path), path))

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the errors of Hydra, OmegaConf and YAML into short ones."""
        try:
            yield
        except MissingMandatoryValue as error:
            raise ConfigError(f"{error.full_key}= is required. --help shows an example.") from None
        except MissingConfigException as error:
            if "submitit" in str(error.missing_cfg_file):
                raise ConfigError(
                    'This launcher needs the slurm extra: pip install ".[slurm]" in the checkout.'
                ) from None
            choices = f" Choose from: {', '.join(error.options)}." if error.options else ""
            raise ConfigError(f"There is no {error.missing_cfg_file}.{choices}") from None
        except (UnicodeDecodeError, yaml.YAMLError) as error:
            for folder in filter(None, (self.user_dir, self.built_in)):
                for path in sorted(folder.rglob("*.yaml")):
                    read_yaml(path)  # raises, naming the file
            raise ConfigError(str(error)) from None
        except (HydraException, OmegaConfBaseException, ValueError, OSError) as error:
            if ambiguous := re.match(r"Ambiguous value for argument '(.*)'", str(error)):
                raise ConfigError(
                    f"{ambiguous[1]} has a comma. To sweep, add -m (--multirun); "
                    "a list is [a,b], and a number takes a decimal point."
                ) from None
            causes = [
                str(cause).strip().splitlines() for cause in (error, error.__cause__) if str(cause or "")
            ]
            # Hydra's advice to append with + is wrong here: the schema refuses unknown keys too.
            lines = [
                line for cause in causes for line in cause[:2] if not re.match(r"To append|See http|\s", line)
            ]
            raise ConfigError(
                re.sub(r"Key '(.*)' is not in struct", r"There is no key '\1'.", " ".join(lines))
            ) from None


def quote(overrides: Sequence[str], *, sweep: bool = False) -> list[str]:
    """Quote paths, names and non-ASCII values, which Hydra's grammar would otherwise interpret or refuse."""
    quoted = []
    for override in overrides:
        key, equals, value = override.partition("=")
        is_text = key in _TEXT_KEYS or not value.isascii()
        if equals and is_text and value not in ("", "null") and value[0] not in "'\"":
            parts = value.split(",") if sweep and key != "out" else [value]
            value = ",".join(
                QuotedString(part.replace("${", r"\${"), Quote.single).with_quotes() for part in parts
            )
        quoted.append(key + equals + value)
    return quoted


def read_yaml(path: Path) -> Any:
    try:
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


def _complete(tree: Tree) -> Tree:
    tree = dict(tree)
    for key, value in flatten(tree).items():  # also where the schema takes anything, as in algo.params
        if isinstance(value, float) and not math.isfinite(value):
            raise ConfigError(f"{key}: should be a finite number, not {value}")
    if path := tree.get("aircraft_file"):
        tree["aircraft"] = plain(parse(Aircraft, read_yaml(Path(str(path))), path))
    if isinstance(tree.get("reward"), dict) and isinstance(tree.get("env"), dict):
        boundary = tree["env"].get("boundary")
        if tree["reward"].get("boundary", boundary) != boundary:
            raise ConfigError("A reward has no boundary of its own: set env.boundary.")
        tree["reward"] = tree["reward"] | {"boundary": boundary}
    return tree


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
