"""From conf/ and overrides to a plan: `compose` asks Hydra, and `resolve` fills in the rest and checks it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hoverpilot.config.compose import Composer
from hoverpilot.config.plans import BY_COMMAND
from hoverpilot.config.resolve import resolve, resolve_task
from hoverpilot.envs.settings import Task
from hoverpilot.errors import ConfigError

__all__ = ["load_plan", "load_task"]


def load_task(overrides: Sequence[str] = (), config_dir: Path | str | None = None) -> Task:
    """The env, reward and aircraft that `gymnasium.make` would use."""
    return resolve_task(Composer(config_dir).request("gym", _listed(overrides)))


def load_plan(command: str, overrides: Sequence[str] = (), config_dir: Path | str | None = None) -> Any:
    """What `hoverpilot <command> <overrides>` would run."""
    return resolve(BY_COMMAND[command], Composer(config_dir).request(command, _listed(overrides)))


def _listed(overrides: Sequence[str]) -> Sequence[str]:
    if isinstance(overrides, str):
        raise ConfigError(f"overrides is a list, such as [{overrides!r}].")
    return overrides
