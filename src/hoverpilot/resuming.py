"""`resume=`: a run goes on with the config that it stored, and only a few keys may change."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from hoverpilot import config, schema
from hoverpilot.errors import ConfigError
from hoverpilot.values import parse

Settings = TypeVar("Settings", bound=schema.Train)


def stored(asked: Settings, file: Path, own_keys: Sequence[str]) -> Settings:
    """The settings in `file`. The caller applies `own_keys`; any other change is applied here, or refused."""
    folder = file.parent
    if not file.is_file():
        raise ConfigError(f"resume={folder} holds no {file.name}, so no such run began there.")
    settings = parse(type(asked), config.read_yaml(file), file)
    allowed = ["resume", *own_keys, "env.readiness", *["out"] * (asked.out == folder)]
    if asked.simulator.name == settings.simulator.name == "realflight":  # it may have moved
        allowed.append("simulator")
        settings = replace(settings, simulator=asked.simulator)
    for given in asked.overrides:
        if given not in settings.overrides and not replace(asked, overrides=(given,)).was_given(*allowed):
            raise ConfigError(
                f"resume= continues a run in its own folder with its own config, so {given} cannot apply. "
                f"Only {'=, '.join(own_keys)}=, env.readiness and RealFlight's address can; "
                "`train init=` starts a new run from a policy."
            )
    if asked.was_given("env.readiness"):
        settings = replace(settings, env=replace(settings.env, readiness=asked.env.readiness))
    return replace(settings, out=folder, resume=folder)
