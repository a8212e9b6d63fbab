"""Turns a sweep's overrides, such as reward=a,b seed=0,1, into a checked plan for each combination."""

import itertools
import math
import pickle
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, OmegaConf, open_dict

from hoverpilot.common import limits
from hoverpilot.common.validation import is_under, key_of
from hoverpilot.config.checking import build_plan, compose_for
from hoverpilot.config.compose import Composed, Composer, as_job
from hoverpilot.config.overrides import PATH_KEYS, as_the_user_typed
from hoverpilot.config.yaml_files import explained
from hoverpilot.errors import ConfigError
from hoverpilot.plans.base import P, Plan

_NUMBER = re.compile(r"\+*[\w.]+=-?[\d.]+(e-?\d+)?")
_NO_SWEEPER = "A sweep is a grid of listed values. To look for better weights, use `hoverpilot search`."


def plans(kind: type[P], composer: Composer, config: DictConfig, overrides: Sequence[str]) -> list[P]:
    """The plans in the order of Hydra's own grid, each in the folder that hydra.sweep gives it."""
    if (sweeper := config.hydra.runtime.choices["hydra/sweeper"]) != "basic":
        raise ConfigError(f"hydra/sweeper={sweeper} cannot be used. {_NO_SWEEPER}")
    axes = _axes(composer, config, overrides)
    swept = [column for column, axis in enumerate(axes) if len(axis) > 1 and key_of(axis[0]) != "seed"]
    found, jobs = [], _Jobs(kind, composer)
    for number, job in enumerate(itertools.product(*axes)):
        plan = _plan(kind, composer, jobs.compose(job), number)
        words = tuple(as_the_user_typed(job[column]) for column in swept)
        found.append(replace(plan, swept=words or plan.swept))
    if len({plan.out for plan in found}) < len(found):
        raise ConfigError("hydra.sweep.subdir gives two jobs one folder. Add ${hydra.job.num} to it.")
    return found


class _Jobs:
    """Composes each job's config. That is slow, so jobs that differ only in numbers share the work."""

    def __init__(self, kind: type[Plan], composer: Composer) -> None:
        self._kind, self._composer = kind, composer
        self._firsts: dict[tuple[str, ...], tuple[Sequence[str], bytes]] = {}

    def compose(self, job: Sequence[str]) -> Composed:
        if self._composer.command == "autotune":  # whose numbers choose the policy that it starts from
            return compose_for(self._kind, self._composer, job)
        shape = tuple(key_of(one) if _only_sets_a_number(one, job) else one for one in job)
        if shape not in self._firsts:
            self._firsts[shape] = job, pickle.dumps(compose_for(self._kind, self._composer, job))
        first, pickled = self._firsts[shape]
        composed: Composed = pickle.loads(pickled)
        hydra = composed.config.hydra
        for old, new in zip(first, job, strict=True):
            if old != new:
                key, (number,) = key_of(new), OverridesParser.create().parse_overrides([new])
                if key in hydra.runtime.choices or hydra.job.config.override_dirname.kv_sep != "=":
                    return compose_for(self._kind, self._composer, job)
                OmegaConf.update(composed.config, key, number.value())
                hydra.overrides.task = [new if one == old else one for one in hydra.overrides.task]
                hydra.job.override_dirname = re.sub(
                    rf"(?<![\w.]){re.escape(old)}", new, hydra.job.override_dirname, count=1
                )
        return composed


def _only_sets_a_number(override: str, job: Sequence[str]) -> bool:
    """Whether it sets a number in the job's own config, which no other override touches."""
    key = key_of(override)
    if not _NUMBER.fullmatch(override) or is_under(key, "hydra", *PATH_KEYS):
        return False
    above = [one for one in job if one != override and is_under(key, key_of(one))]
    return not any(key_of(one) == key or "{" in one for one in above)


def _plan(kind: type[P], composer: Composer, composed: Composed, number: int) -> P:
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
