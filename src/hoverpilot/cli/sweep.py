"""Turns Hydra's grid of overrides into checked plans, before any job starts."""

import contextlib
import itertools
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, open_dict

from hoverpilot import engine
from hoverpilot.cli import command as commands
from hoverpilot.common import limits, run_folder
from hoverpilot.common.validation import is_under
from hoverpilot.config.checking import build_plan, compose_for
from hoverpilot.config.compose import Composer, as_job
from hoverpilot.config.overrides import as_typed, key_of, literal
from hoverpilot.config.yaml_files import explained, read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.study.plans import Plan

_CAN_BE_NEW = ("seed", "seeds", "max_runs", "simulator.host", "simulator.port", "env.readiness.timeout_s")


def run(composer: Composer, config: DictConfig, out: Path, overrides: Sequence[str]) -> None:
    command, out = commands.load(composer.command), out.resolve()
    if config.get("out") and Path(config.out).expanduser().resolve() != out:
        raise ConfigError("resume= continues a sweep in its own folder, so out= cannot apply.")
    overrides = [*(one for one in overrides if key_of(one) != "out"), f"hydra.sweep.dir={literal(out)}"]
    is_new, is_grid = not config.get("resume"), _is_grid(config)
    with command.claim(out, [*command.plan.WRITES, run_folder.SWEEP, run_folder.PLANS] * is_new):
        grid = _grid(composer, config, overrides)
        plans = [_plan(composer, job, number) for number, job in enumerate(grid)]
        if plans[0].launches:
            raise ConfigError(
                f"{composer.command} launches its own jobs, so it cannot be swept. Leave out -m."
            )
        if config.get("seeds") and not is_grid:
            raise ConfigError("seeds= needs Hydra's own grid, and not another hydra/sweeper.")
        if len({plan.out for plan in plans}) < len(plans):
            raise ConfigError("hydra.sweep.subdir gives two jobs one folder. Add ${hydra.job.num} to it.")
        launcher = engine.Launcher.chosen_in(composer, overrides, out).suited_to(plans)
        if is_new:
            launcher.save()
        if not is_grid:
            task = partial(_run_chosen_job, composer, launcher.worker())
            return composer.run_hydra(task, ["--multirun", *composer.with_launcher_defaults(overrides)])
        callbacks = Callbacks(launcher.config)
        callbacks.on_multirun_start(launcher.config, config_name=composer.config_name)
        if command.sweep:
            command.sweep(plans, launcher)
        else:
            engine.run(plans, command.run, launcher)
        callbacks.on_multirun_end(launcher.config, config_name=composer.config_name)


def resuming(sweep: Path, overrides: Sequence[str]) -> list[str]:
    """The overrides that are new, and the sweep's launcher. Its other Hydra settings may name code."""
    began = read_yaml(sweep / run_folder.SWEEP)["hydra"]
    again = [one for one in began["overrides"]["task"] if not is_under(key_of(one), *_CAN_BE_NEW)]
    overrides = [one for one in overrides if one not in again]
    if "hydra.launcher" in map(key_of, overrides):
        return overrides
    if (name := began["runtime"]["choices"]["hydra/launcher"]) not in ("basic", "joblib"):
        raise ConfigError(f"This sweep ran on hydra/launcher={name}. Give that again, or another.")
    return [*overrides, f"hydra/launcher={name}"]


def _run_chosen_job(composer: Composer, worker: Any, _: DictConfig) -> float | None:
    """A sweeper other than the grid chooses each job as it goes, so each is checked as it starts."""
    job = HydraConfig.get()
    overrides, folder = as_typed(job.overrides.task), Path(job.runtime.output_dir)

    def work() -> float | None:
        with contextlib.chdir(job.runtime.cwd):
            plan = _plan(composer, [*as_typed(job.overrides.hydra), *overrides], job.job.num, folder)
        return engine.run_alone(commands.load(composer.command).run, plan)

    return worker.run(" ".join(overrides), folder, work)


def _plan(composer: Composer, overrides: Sequence[str], number: int, out: Path | None = None) -> Plan:
    kind = commands.load(composer.command).plan
    config = compose_for(kind, composer, overrides)
    with open_dict(config):
        config.hydra.job.num = config.hydra.job.id = number
        config.hydra.runtime.output_dir = "${hydra.sweep.dir}/${hydra.sweep.subdir}"
    with as_job(config):
        out = out or Path(config.hydra.runtime.output_dir)
    return build_plan(kind, composer, config, out)


def _grid(composer: Composer, config: DictConfig, overrides: Sequence[str]) -> list[list[str]]:
    """Each job's overrides, as Hydra's basic sweeper gives them. Another sweeper chooses as it goes."""
    params = config.hydra.sweeper.get("params") if _is_grid(config) else None
    lines = [*(f"{key}={value}" for key, value in (params or {}).items()), *overrides]
    axes: dict[str, list[str]] = {}
    with explained(()):
        for override in OverridesParser.create(composer.loader).parse_overrides(lines):
            if not override.is_sweep_override():
                axes[override.get_key_element()] = [str(override.input_line)]
            elif _is_grid(config):
                axes[override.get_key_element()] = _axis(override)
    limits.require_jobs(math.prod(map(len, axes.values())))
    return [list(job) for job in itertools.product(*axes.values())]


def _axis(override: Any) -> list[str]:
    span = override.value()
    if override.is_range_sweep():
        limits.require_jobs(abs(span.stop - span.start) / (abs(span.step) or 1))
    if not override.is_discrete_sweep():
        raise ConfigError(
            f"{override.input_line} needs another hydra/sweeper, as it is not a list of values."
        )
    return [f"{override.get_key_element()}={value}" for value in override.sweep_string_iterator()]


def _is_grid(config: DictConfig) -> bool:
    return config.hydra.runtime.choices["hydra/sweeper"] == "basic"
