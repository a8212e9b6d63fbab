"""A sweep: every job is checked first, conf/ is frozen, Hydra launches them, and failures are listed."""

import contextlib
import functools
import itertools
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from omegaconf import DictConfig, open_dict

from hoverpilot.cli import sweep_job
from hoverpilot.cli.hydra_app import App, as_job
from hoverpilot.cli.launcher import Launcher
from hoverpilot.common import limits, run_folder
from hoverpilot.common.files import write_atomic
from hoverpilot.config import plans
from hoverpilot.config.compose import Composer
from hoverpilot.config.quoting import literal
from hoverpilot.config.yaml_files import explained, read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.study.records import key_of

FROZEN, RESUMED = "conf", ".resumed"
_TOO_MANY = f"A sweep has from 1 job to the limit of {limits.JOBS:,}."


def launch(app: App, composed: DictConfig, out: Path, overrides: Sequence[str]) -> None:
    out = out.resolve()
    overrides = [*(one for one in overrides if key_of(one) != "out"), f"hydra.sweep.dir={literal(out)}"]
    with app.command.claim(out, also=[run_folder.SWEEP, FROZEN]):
        jobs = _check_jobs(app, composed, overrides)
        if any(getattr(job, "resume", None) for job in jobs):
            raise ConfigError("resume= continues one run, or all of one sweep. Give that folder, without -m.")
        # Hydra reads conf/ again for each job, so the jobs get a copy that no edit can reach.
        own = [] if app.composer.user_dir is None else app.composer.user_dir.glob("*.py")
        files = app.composer.files(overrides) | {Path(path.name): path for path in own}
        for place, path in files.items():
            write_atomic(out / FROZEN / place, path.read_bytes())
        if _resumes(app) and _is_grid(composed) and "job.id" not in str(composed.hydra.sweep):
            for job in jobs:  # so that resume= finds the jobs that never began
                job.save()
        frozen = replace(app, composer=Composer(app.composer.user_dir, out / FROZEN))
        _launch(frozen, composed, out, overrides, jobs)


def resume(app: App, out: Path, overrides: Sequence[str]) -> None:
    """Each job goes on from its own stored plan. The sweep's Hydra config names code, so it is not used."""
    if not _resumes(app):
        raise ConfigError(f"resume={out} is a sweep. Only `train` resumes a whole one: name one of its jobs.")
    out, stored = out.resolve(), read_yaml(out / run_folder.SWEEP)["hydra"]
    began = [*stored["overrides"]["task"], *stored["overrides"]["hydra"]]
    repeated = [one for one in overrides if one in began and not key_of(one).startswith("hydra")]
    overrides = [one for one in overrides if one not in repeated and key_of(one) not in ("resume", "out")]
    if "hydra.launcher" not in map(key_of, overrides):
        if (launcher := stored["runtime"]["choices"]["hydra/launcher"]) not in ("basic", "joblib"):
            raise ConfigError(
                f"This sweep ran on hydra/launcher={launcher}. Give that again with its keys, or another."
            )
        overrides.append(f"hydra/launcher={launcher}")
    longer = "steps" in map(key_of, overrides)
    folders = run_folder.containing(out, app.command.plan.FILE)
    folders = [one for one in folders if not {FROZEN, ".hydra"} & {*one.relative_to(out).parts}]
    if not (folders := [folder for folder in folders if longer or not run_folder.finished(folder)]):
        raise ConfigError(f"resume={out} has no unfinished job. Give a larger steps= to go on.")
    overrides += [f"resume={','.join(map(literal, folders))}", f"hydra.sweep.dir={literal(out / RESUMED)}"]
    overrides += ["hydra/sweeper=basic", "hydra.sweeper.params=null"]
    with app.command.claim(out, resuming=True):
        composed = app.composer.compose(app.config_name, overrides, RunMode.MULTIRUN)
        _launch(app, composed, out, overrides, _check_jobs(app, composed, overrides))


def _launch(app: App, composed: DictConfig, out: Path, overrides: Sequence[str], jobs: Sequence[Any]) -> None:
    launcher, around = Launcher(app, composed, out, overrides), app.command.around_sweep
    print(f"{len(jobs)} jobs, in {out}" if _is_grid(composed) else f"The jobs are in {out}")
    with around(jobs[0], out) if around else contextlib.nullcontext({}) as changes:
        job = sweep_job.Job(app, out, os.getpid(), functools.partial(_run_job, app, changes))
        advice = f"Each job is saved; continue with resume={out}" if _resumes(app) else ""
        launcher.launch(job, [], len(jobs) if _is_grid(composed) else None, advice)
    launcher.raise_failures(len(jobs), resumable=_resumes(app))


def _run_job(app: App, changes: dict[str, Any], config: DictConfig, out: Path) -> float | None:
    plan = replace(app.plan(config, out), **changes)
    with app.command.claim(out, resuming=bool(config.get("resume")), but=getattr(plan, "FILE", "")):
        return app.run(plan)


def _check_jobs(app: App, composed: DictConfig, overrides: Sequence[str]) -> list[Any]:
    jobs = []
    for number, own in enumerate(_grid(app, composed, overrides)):
        config = app.composer.compose(app.config_name, own)
        with open_dict(config):
            config.hydra.job.num = config.hydra.job.id = number
            config.hydra.runtime.output_dir = "${hydra.sweep.dir}/${hydra.sweep.subdir}"
        with as_job(config):
            out = Path(config.hydra.runtime.output_dir)
            jobs.append(app.plan(config, out))
    if len({job.out for job in jobs}) < len(jobs):
        raise ConfigError("hydra.sweep.subdir gives two jobs one folder. Add ${hydra.job.num} to it.")
    launcher = composed.hydra.runtime.choices["hydra/launcher"]
    if launcher != "basic" and any(
        isinstance(getattr(job, "simulator", None), plans.RealFlightSimulator) for job in jobs
    ):
        raise ConfigError(
            f"hydra/launcher={launcher} runs jobs at once, and RealFlight has one aircraft. Leave it out."
        )
    return jobs


def _grid(app: App, composed: DictConfig, overrides: Sequence[str]) -> list[list[str]]:
    """Each job's overrides, as Hydra's basic sweeper gives them. Another sweeper chooses as it goes."""
    params = composed.hydra.sweeper.get("params") if _is_grid(composed) else None
    axes: dict[str, list[str]] = {}
    count = 1
    with explained(()):
        lines = [*(f"{key}={value}" for key, value in (params or {}).items()), *overrides]
        for one in OverridesParser.create(app.composer.loader).parse_overrides(lines):
            key = one.get_key_element()
            if not one.is_sweep_override():
                axes[key] = [str(one.input_line)]
            elif _is_grid(composed):
                span: Any = one.value()
                if one.is_range_sweep() and abs(span.stop - span.start) > abs(span.step) * limits.JOBS:
                    raise ConfigError(_TOO_MANY)
                if not one.is_discrete_sweep():
                    raise ConfigError(
                        f"{one.input_line} needs another hydra/sweeper, as it is not a list of values."
                    )
                axes[key] = [
                    f"{key}={value}"
                    for value in itertools.islice(one.sweep_string_iterator(), limits.JOBS + 1)
                ]
    for values in axes.values():
        if not 0 < (count := count * len(values)) <= limits.JOBS:
            raise ConfigError(_TOO_MANY)
    return [list(job) for job in itertools.product(*axes.values())]


def _is_grid(composed: DictConfig) -> bool:
    return composed.hydra.runtime.choices["hydra/sweeper"] == "basic"


def _resumes(app: App) -> bool:
    return app.command.plan is plans.Train
