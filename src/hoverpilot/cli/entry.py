"""Runs a command line: shows what was asked for, or runs one job, or a sweep."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from hydra.types import RunMode
from omegaconf import DictConfig

from hoverpilot.cli import arguments, sweep, terminal
from hoverpilot.cli.command import Command
from hoverpilot.cli.hydra_app import App, as_job
from hoverpilot.cli.launcher import Launcher, with_preset
from hoverpilot.cli.process import guarded
from hoverpilot.common import run_folder
from hoverpilot.common.environment import environment
from hoverpilot.config.compose import CONF, Composer
from hoverpilot.config.quoting import literal
from hoverpilot.errors import ConfigError


def run(command: Command, words: Sequence[str]) -> int:
    """Returns the exit status."""
    return guarded(lambda: _run(command, arguments.parse(command, words)))


def _run(command: Command, options: argparse.Namespace) -> None:
    main_dir = Path(options.config_path).resolve() if options.config_path else CONF
    app = App(command, Composer(options.config_dir, main_dir), options.config_name)
    if flags := arguments.showing(options):
        return _show(app, flags, options)
    overrides = app.composer.prepared(options.overrides, sweep=options.multirun)
    composed = app.composer.compose(app.config_name, overrides, RunMode.MULTIRUN)
    with as_job(composed):
        sweeping = options.multirun or composed.hydra.mode == RunMode.MULTIRUN
        resume = composed.get("resume")
        out = Path(str(resume or composed.get("out") or composed.hydra["sweep" if sweeping else "run"].dir))
    if resume and (out / run_folder.SWEEP).is_file():
        sweep.resume(app, out, overrides)
    elif sweeping and command.launches:
        raise ConfigError(f"{command.name} launches its own jobs, so it cannot be swept. Leave out -m.")
    elif sweeping:
        sweep.launch(app, composed, out, app.composer.prepared(options.overrides, sweep=True))
    else:
        with command.claim(out, resuming=bool(resume)):
            _run_one(app, composed, out, overrides, options)


def _run_one(
    app: App, composed: DictConfig, out: Path, overrides: list[str], options: argparse.Namespace
) -> None:
    failures, plans = list[Exception](), list[Any]()

    def task(config: DictConfig) -> float | None:
        try:
            plans.append(plan := app.plan(config, out))
            launcher = Launcher(app, composed, plan.out.resolve(), overrides)
            return app.run(plan, launcher) if app.command.launches else app.run(plan)
        except Exception as error:
            failures.append(error)
            if composed.hydra.callbacks:  # they are told of it, at the price of a line from Hydra before ours
                raise
            return None

    try:
        app.call(task, [*overrides, f"hydra.run.dir={literal(out if app.command.writes else '.')}"])
    finally:
        if failures:
            raise failures[0]
    if app.command.next_command:
        words = app.command.next_command(plans[0])
        if options.config_dir and "--config-dir" not in words:
            words += ["--config-dir", options.config_dir]
        terminal.suggest(*words)


def _show(app: App, flags: list[str], options: argparse.Namespace) -> None:
    if options.shell_completion:  # Hydra expects the overrides straight after the program's name
        line = re.sub(
            rf"^.*?\b{app.command.name}(\.py)?(?=\s|$)", "hoverpilot", os.environ.get("COMP_LINE", "")
        )
        with environment(COMP_LINE=line):
            return app.call(print, [*flags, *options.overrides])
    overrides = app.composer.prepared(options.overrides)
    composed = app.composer.compose(app.config_name, overrides)
    if options.cfg != arguments.RESOLVED:
        return app.call(print, [*flags, *with_preset(composed, overrides)])
    with as_job(composed):
        tree = app.composer.request_of(app.command.name, composed, composed.hydra).tree
    del tree["overrides"]
    print(yaml.safe_dump(tree, sort_keys=False, allow_unicode=True))
