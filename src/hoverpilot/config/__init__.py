"""Turns conf/ and a list of overrides into a plan. Hydra composes the config, and a dataclass checks it."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hoverpilot.config.checking import build_plan, compose_for
from hoverpilot.config.compose import Composer
from hoverpilot.config.overrides import prepare
from hoverpilot.envs.settings import Task
from hoverpilot.plans.base import Gym, P

__all__ = ["load_plan", "load_task"]


def load_task(overrides: Sequence[str] = (), config_dir: Path | str | None = None) -> Task:
    """The env, reward and aircraft that `gymnasium.make` would use."""
    return load(Gym, Composer("gym", config_dir), overrides).task


def load_plan(command: str, overrides: Sequence[str] = (), config_dir: Path | str | None = None) -> Any:
    """The plan that `hoverpilot <command> <overrides>` would run."""
    kind = importlib.import_module(f"hoverpilot.{command}").COMMAND.plan
    return load(kind, Composer(command, config_dir), overrides)


def load(kind: type[P], composer: Composer, overrides: Sequence[str]) -> P:
    return build_plan(kind, composer, compose_for(kind, composer, prepare(overrides)))
