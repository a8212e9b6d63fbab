"""`-m`: checks every job first, freezes conf/, launches through Hydra, and ends with a summary."""

import contextlib
import functools
import os
import shutil
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig

from hoverpilot import cli, config
from hoverpilot.errors import ConfigError, HoverPilotError

FROZEN = "conf"


@dataclass(frozen=True)
class Outcome:
    overrides: tuple[str, ...]
    out: Path
    error: str | None


def launch(command: str, composer: config.Composer, overrides: Sequence[str]) -> int:
    outs = [given for given in overrides if given.startswith("out=")]
    overrides = config.quote([given for given in overrides if given not in outs], sweep=True)
    hydra = composer.compose(command, overrides, sweep=True).hydra
    out = Path((composer.compose(command, outs).out if outs else None) or hydra.sweep.dir).resolve()
    if (out / "multirun.yaml").exists() or (out / FROZEN).exists():
        raise ConfigError(f"out={out} already holds a sweep or a {FROZEN} folder. Choose another.")
    jobs = _check_jobs(command, composer, overrides)
    launcher = hydra.runtime.choices["hydra/launcher"]
    if launcher != "basic" and any(
        getattr(getattr(job, "simulator", None), "name", "") == "realflight" for job in jobs
    ):
        raise ConfigError(
            f"hydra/launcher={launcher} runs jobs at once, and RealFlight has one aircraft. Leave it out."
        )

    # Hydra reads conf/ again for each job, so the jobs get a copy that no edit can reach.
    frozen = out / FROZEN
    for source in filter(None, (composer.user_dir, composer.built_in)):
        for path in [*source.rglob("*.yaml"), *source.glob("*.py")]:
            if out not in path.parents:
                (frozen / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, frozen / path.relative_to(source))
    overrides.append(f"hydra.sweep.dir={config.quote([f'out={out}'])[0].removeprefix('out=')}")
    if (frozen / "launcher" / f"{launcher}.yaml").exists():
        overrides.insert(0, f"+launcher={launcher}")

    print(f"{len(jobs)} jobs, in {out}")
    module = cli.load(command)
    with module.sweeping(jobs, out) if hasattr(module, "sweeping") else contextlib.nullcontext({}) as extras:
        job = functools.partial(_job, command, frozen, composer.user_dir, os.getpid(), extras)
        try:
            app = Hydra.create_main_hydra2("hoverpilot", config.Composer(built_in=frozen).search_path())
            batches = app.multirun(command, job, overrides, with_log_configuration=False)
        except RuntimeError as error:  # submitit's, when there is no Slurm or it loses a job
            raise HoverPilotError(f"hydra/launcher={launcher} failed: {error}") from None
        finally:
            GlobalHydra.instance().clear()
    outcomes: list[Outcome] = [result.return_value for batch in batches for result in batch]
    failed = [outcome for outcome in outcomes if outcome.error]
    for outcome in failed:
        print(f"Failed: {' '.join(outcome.overrides)} ({outcome.out}): {outcome.error}", file=sys.stderr)
    return 1 if failed else 0


def _check_jobs(command: str, composer: config.Composer, overrides: Sequence[str]) -> list[object]:
    with composer.explained():
        (jobs,) = BasicSweeper.split_arguments(
            OverridesParser.create().parse_overrides(list(overrides)), None
        )
    checked = [cli.checked(command, composer.tree(command, job)) for job in jobs]
    if any(getattr(settings, "resume", None) for settings in checked):
        raise ConfigError("resume= continues one run. Leave out -m.")
    return checked


def _job(
    command: str,
    frozen: Path,
    user_dir: Path | None,
    parent_pid: int,
    extras: dict[str, Any],
    composed: DictConfig,
) -> Outcome:
    """Runs in a worker, perhaps on another machine. It reports a failure, and never raises one."""
    hydra = HydraConfig.get()
    out = Path(hydra.runtime.output_dir)
    given = tuple(text for text in hydra.overrides.task if not text.startswith("+launcher="))
    cli.prepare_process()
    sys.path += [str(folder) for folder in (frozen, user_dir) if folder and str(folder) not in sys.path]
    with contextlib.ExitStack() as stack:
        if os.getpid() != parent_pid:  # side by side, progress bars would garble each other
            stack.enter_context(
                contextlib.redirect_stdout(stack.enter_context((out / "job.log").open("w", encoding="utf-8")))
            )
        try:
            tree = config.Composer(built_in=frozen).resolve(composed, hydra)
            status = cli.run_job(command, replace(cli.checked(command, tree), overrides=given), out, **extras)
            error = f"exit status {status}" if status else None
        except Exception as failure:
            (out / "error.txt").write_text(traceback.format_exc(), encoding="utf-8")
            error = str(failure) if isinstance(failure, HoverPilotError) else f"{failure!r}; see error.txt"
    print(f"Job {hydra.job.num} {'failed' if error else 'finished'}: {' '.join(given)}", file=sys.stderr)
    return Outcome(given, out, error)
