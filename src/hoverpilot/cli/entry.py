"""Runs a command line: shows what was asked for, or runs one job, or a sweep."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path

import yaml
from hydra.types import RunMode
from omegaconf import DictConfig

from hoverpilot.cli import arguments, sweep, terminal
from hoverpilot.cli.command import Command
from hoverpilot.cli.hydra_app import App, as_job
from hoverpilot.cli.process import guarded
from hoverpilot.common import run_folder
from hoverpilot.common.environment import environment
from hoverpilot.config.compose import CONF, Composer, literal, quote


def run(command: Command, words: Sequence[str]) -> int:
    """Returns the exit status."""
    return guarded(lambda: _run(command, arguments.parse(command, words)))


def _run(command: Command, options: argparse.Namespace) -> None:
    main_dir = Path(options.config_path).resolve() if options.config_path else CONF
    app = App(command, Composer(options.config_dir, main_dir), options.config_name)
    if flags := arguments.showing(options):
        return _show(app, flags, options)
    overrides = quote(options.overrides, sweep=options.multirun)
    composed = app.composer.compose(app.config_name, overrides, RunMode.MULTIRUN)
    with as_job(composed):
        sweeping = options.multirun or composed.hydra.mode == RunMode.MULTIRUN
        resume = composed.get("resume")
        out = Path(str(resume or composed.get("out") or composed.hydra["sweep" if sweeping else "run"].dir))
    if resume and (out / run_folder.SWEEP).is_file():
        sweep.resume(app, out, overrides)
    elif sweeping:
        sweep.launch(app, composed, out, quote(options.overrides, sweep=True))
    else:
        with command.claim(out, resuming=bool(resume)):
            _run_one(app, out, overrides, options, has_callbacks=bool(composed.hydra.callbacks))


def _run_one(
    app: App, out: Path, overrides: list[str], options: argparse.Namespace, *, has_callbacks: bool
) -> None:
    failures: list[Exception] = []

    def task(config: DictConfig) -> float | None:
        try:
            plan = app.plan(config, out)
            cost = app.run(plan)
        except Exception as error:
            failures.append(error)
            if has_callbacks:  # they are told of it, at the price of a line from Hydra before ours
                raise
            return None
        if app.command.next_command:
            own = ["--config-dir", options.config_dir] if options.config_dir else []
            terminal.suggest(*app.command.next_command(plan), *own)
        return cost

    try:
        app.call(task, [*overrides, f"hydra.run.dir={literal(out if app.command.writes else '.')}"])
    finally:
        if failures:
            raise failures[0]


def _show(app: App, flags: list[str], options: argparse.Namespace) -> None:
    if options.shell_completion:  # Hydra expects the overrides straight after the program's name
        line = re.sub(
            rf"^.*?\b{app.command.name}(\.py)?(?=\s|$)", "hoverpilot", os.environ.get("COMP_LINE", "")
        )
        with environment(COMP_LINE=line):
            return app.call(print, [*flags, *options.overrides])
    overrides = quote(options.overrides)
    composed = app.composer.compose(app.config_name, overrides)
    if options.cfg != arguments.RESOLVED:
        return app.call(print, [*flags, *overrides])
    with as_job(composed):
        tree = app.composer.request_of(app.command.name, composed, composed.hydra).tree
    del tree["overrides"]
    print(yaml.safe_dump(tree, sort_keys=False, allow_unicode=True))
