"""A sweep: every job is checked first, conf/ is frozen, Hydra launches the jobs, and failures are listed."""

import contextlib
import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, open_dict

from hoverpilot.cli import command as commands
from hoverpilot.cli.launcher import Job, Launcher, with_launcher_defaults
from hoverpilot.common import limits, run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.config.checking import as_job, build_plan
from hoverpilot.config.compose import Composer
from hoverpilot.config.overrides import as_typed, key_of, literal
from hoverpilot.config.plans import Plan
from hoverpilot.config.yaml_files import explained
from hoverpilot.errors import ConfigError

FROZEN = "conf"
TOO_MANY = f"A sweep has from 1 job to the limit of {limits.JOBS:,}."


def run(composer: Composer, config: DictConfig, out: Path, overrides: Sequence[str]) -> None:
    command, out = commands.load(composer.command), out.resolve()
    if command.launches:
        raise ConfigError(f"{composer.command} launches its own jobs, so it cannot be swept. Leave out -m.")
    overrides = [*(one for one in overrides if key_of(one) != "out"), f"hydra.sweep.dir={literal(out)}"]
    is_grid, resumable = _is_grid(config), composer.command == "train"
    with command.claim(out, [*command.plan.WRITES, run_folder.SWEEP, FROZEN]):
        plans = [
            _plan(composer, job, number) for number, job in enumerate(_grid(composer, config, overrides))
        ]
        launcher = Launcher.chosen_in(composer, overrides, out)
        check_together(plans, launcher)
        if any(getattr(plan, "resume", None) for plan in plans):
            raise ConfigError("resume= continues one run, or all of one sweep. Give that folder, without -m.")
        frozen = _freeze(composer, overrides, plans, out / FROZEN)
        launcher = replace(launcher, code_dirs=(*launcher.code_dirs, frozen.main_dir))
        if resumable and is_grid and "job.id" not in str(config.hydra.sweep):
            for plan in plans:  # so that resume= finds the jobs that never began
                plan.save()
                plan.save_sources()
        print(f"{len(plans)} jobs, in {out}" if is_grid else f"The jobs are in {out}")
        advice = f"Each job is saved; continue with resume={out}" if resumable else ""
        with around(command, plans[0], out) as changes:

            def task(_: DictConfig) -> float | None:
                job = HydraConfig.get()
                work = functools.partial(_run_job, frozen, job, changes)
                return launcher.run_job(Job(" ".join(job.overrides.task), Path(job.runtime.output_dir), work))

            arguments = with_launcher_defaults(config, overrides)
            launcher.launch(frozen, task, arguments, len(plans) if is_grid else None, advice)
        launcher.raise_failures(len(plans), advice)


def job_of(plan: Plan) -> Job:
    return Job(str(plan.out), plan.out, functools.partial(commands.execute, plan))


def _run_job(composer: Composer, job: Any, changes: dict[str, Any]) -> float | None:
    """The job is composed again, as each may name files of its own."""
    with contextlib.chdir(job.runtime.cwd):
        overrides = [*as_typed(job.overrides.hydra), *as_typed(job.overrides.task)]
        plan = _plan(composer, overrides, job.job.num, Path(job.runtime.output_dir))
    return commands.execute(replace(plan, **changes))


def _plan(composer: Composer, overrides: Sequence[str], number: int, out: Path | None = None) -> Plan:
    config = composer.compose(overrides)
    with open_dict(config):
        config.hydra.job.num = config.hydra.job.id = number
        config.hydra.runtime.output_dir = "${hydra.sweep.dir}/${hydra.sweep.subdir}"
    with as_job(config):
        out = out or Path(config.hydra.runtime.output_dir)
    return build_plan(commands.load(composer.command).plan, composer, config, out)


def check_together(plans: Sequence[Any], launcher: Launcher) -> None:
    if len({plan.out for plan in plans}) < len(plans):
        raise ConfigError("hydra.sweep.subdir gives two jobs one folder. Add ${hydra.job.num} to it.")
    simulators = {plan.simulator.name for plan in plans if hasattr(plan, "simulator")}
    if launcher.has_workers and "realflight" in simulators:
        raise ConfigError(
            f"hydra/launcher={launcher.name} runs jobs at once, but RealFlight has one aircraft. "
            "Add hydra/launcher=basic."
        )


def _freeze(composer: Composer, overrides: Sequence[str], plans: Sequence[Plan], folder: Path) -> Composer:
    """Hydra reads conf/ again for each job, so the jobs get a copy that no edit can reach."""
    scripts = composer.user_dir.glob("*.py") if composer.user_dir else ()
    paths = composer.files(overrides) | {Path(path.name): path for path in scripts}
    files = {place.as_posix(): path.read_bytes() for place, path in paths.items()}
    files |= {place: text for plan in plans for place, text in plan.sources.items() if place.endswith(".py")}
    for place, content in files.items():
        write_atomic(folder / place, content)
    return Composer(composer.command, composer.user_dir, folder, composer.config_name)


def around(command: commands.Command, first: Plan, out: Path) -> contextlib.AbstractContextManager[Any]:
    return command.around_sweep(first, out) if command.around_sweep else contextlib.nullcontext({})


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
                axes[override.get_key_element()] = axis(override)
    jobs = list(itertools.islice(itertools.product(*axes.values()), limits.JOBS + 1))
    if not 0 < len(jobs) <= limits.JOBS:
        raise ConfigError(TOO_MANY)
    return [list(job) for job in jobs]


def axis(override: Any) -> list[str]:
    span = override.value()
    if override.is_range_sweep() and abs(span.stop - span.start) > abs(span.step) * limits.JOBS:
        raise ConfigError(TOO_MANY)
    if not override.is_discrete_sweep():
        raise ConfigError(
            f"{override.input_line} needs another hydra/sweeper, as it is not a list of values."
        )
    return [f"{override.get_key_element()}={value}" for value in override.sweep_string_iterator()]


def _is_grid(config: DictConfig) -> bool:
    return config.hydra.runtime.choices["hydra/sweeper"] == "basic"
