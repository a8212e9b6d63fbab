"""Turns a sweep's overrides, such as reward=a,b seed=0,1, into a checked plan for each combination."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, open_dict

from hoverpilot.common import limits
from hoverpilot.common.validation import key_of
from hoverpilot.config.checking import build_plan, compose_for
from hoverpilot.config.compose import Composer, as_job
from hoverpilot.config.overrides import as_the_user_typed
from hoverpilot.config.yaml_files import explained
from hoverpilot.errors import ConfigError
from hoverpilot.plans.base import P

_NO_SWEEPER = "A sweep is a grid of listed values. To look for better weights, use `hoverpilot search`."


def plans(kind: type[P], composer: Composer, config: DictConfig, overrides: Sequence[str]) -> list[P]:
    """The plans in the order of Hydra's own grid, each in the folder that hydra.sweep gives it."""
    if (sweeper := config.hydra.runtime.choices["hydra/sweeper"]) != "basic":
        raise ConfigError(f"hydra/sweeper={sweeper} cannot be used. {_NO_SWEEPER}")
    axes = _axes(composer, config, overrides)
    swept = [column for column, axis in enumerate(axes) if len(axis) > 1 and key_of(axis[0]) != "seed"]
    found = []
    for number, job in enumerate(itertools.product(*axes)):
        plan = _plan(kind, composer, job, number)
        words = tuple(as_the_user_typed(job[column]) for column in swept)
        found.append(replace(plan, swept=words or plan.swept))
    if len({plan.out for plan in found}) < len(found):
        raise ConfigError("hydra.sweep.subdir gives two jobs one folder. Add ${hydra.job.num} to it.")
    return found


def _plan(kind: type[P], composer: Composer, overrides: Sequence[str], number: int) -> P:
    composed = compose_for(kind, composer, overrides)
    config = composed.config
    with open_dict(config):
        config.hydra.job.num = config.hydra.job.id = number
        config.hydra.runtime.output_dir = "${hydra.sweep.dir}/${hydra.sweep.subdir}"
    with as_job(config):
        out = Path(config.hydra.runtime.output_dir)
    return replace(build_plan(kind, composer, composed, out), out=out)


def _axes(composer: Composer, config: DictConfig, overrides: Sequence[str]) -> list[list[str]]:
    """For each key, an override for each of its values."""
    params = config.hydra.sweeper.get("params") or {}
    lines = [*(f"{key}={value}" for key, value in params.items()), *overrides]
    with explained():
        parsed = OverridesParser.create(composer.loader).parse_overrides(lines)
        axes = {override.get_key_element(): _axis(override) for override in parsed}
    limits.require_jobs(math.prod(map(len, axes.values())))
    return list(axes.values())


def _axis(override: Any) -> list[str]:
    if not override.is_sweep_override():
        return [str(override.input_line)]
    span = override.value()
    if override.is_range_sweep():
        limits.require_jobs(abs(span.stop - span.start) / (abs(span.step) or 1))
    if not override.is_discrete_sweep():
        raise ConfigError(f"{override.input_line} is not a list of values. {_NO_SWEEPER}")
    return [f"{override.get_key_element()}={value}" for value in override.sweep_string_iterator()]
