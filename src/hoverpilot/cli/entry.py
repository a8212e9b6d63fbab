"""Reads a command line with Hydra's parser, and then shows the config, runs one job, or runs a sweep."""

import argparse
import contextlib
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from hydra._internal.utils import get_args_parser
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from omegaconf import DictConfig

from hoverpilot import tracking
from hoverpilot.cli import command as commands
from hoverpilot.cli import sweep
from hoverpilot.common import run_folder, shell
from hoverpilot.common.environment import environment
from hoverpilot.config import named_files
from hoverpilot.config.checking import build_plan, compose_for
from hoverpilot.config.compose import Composed, Composer, as_job, project_conf
from hoverpilot.config.overrides import prepare
from hoverpilot.config.sources import CONF
from hoverpilot.errors import ConfigError
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.jobs.process import guarded

_GROUPS_IN_HELP = (
    *("recipe", "search", "reward", "algo", "regime", "simulator", "aircraft", "exam", "routine"),
    *("env/observation", "env/boundary", "env/readiness"),
)
_OPTIONS = """
Any key in conf/ can be set as key=value. out=DIR chooses where results go.
  -m, --multirun          run every combination of key=a,b,c
  -cd, --config-dir DIR   your own configs, laid out as conf/ is
  --cfg job --resolve     print the config that would run, and stop
  --hydra-help            Hydra's other flags"""


def main(name: str) -> None:
    sys.exit(run(name, sys.argv[1:]))


def run(name: str, words: Sequence[str]) -> int:
    """Runs a command, and returns its exit status."""
    return guarded(lambda: _run(name, _with_cfg_spelt_out(list(words))))


def _run(name: str, words: list[str]) -> None:
    parser = get_args_parser()
    parser.prog = f"hoverpilot {name}"
    options = parser.parse_intermixed_args(words)
    if options.help:
        return _show_help(name)
    if options.experimental_rerun:
        raise ConfigError("--experimental-rerun loads a pickle. Use rerun=DIR.")
    main_dir = Path(options.config_path).resolve() if options.config_path else CONF
    composer = Composer(name, options.config_dir or project_conf(), main_dir, options.config_name)
    if options.cfg or options.info or options.resolve or options.hydra_help or options.shell_completion:
        return _show(composer, options, [word for word in words if word not in options.overrides])
    overrides = prepare(options.overrides, sweep=options.multirun)
    resumed = named_files.typed(overrides).get("resume")
    if name == "train" and resumed and ((out := Path(resumed).expanduser()) / run_folder.SWEEP).is_file():
        overrides = sweep.resuming(out, overrides)
        return sweep.run(composer, composer.compose(overrides, RunMode.MULTIRUN).config, out, overrides)
    composed = compose_for(commands.load(name).plan, composer, overrides, RunMode.MULTIRUN)
    config = composed.config
    sweeping = options.multirun or config.hydra.mode == RunMode.MULTIRUN
    sweeping |= name == "train" and bool(config.get("seeds"))
    with as_job(config):
        folder = config.get("out") or config.get("resume") or config.hydra["sweep" if sweeping else "run"].dir
    out = Path(str(folder)).expanduser()
    with _same_store_after_chdir(config):
        if sweeping and config.get("resume"):
            raise ConfigError("resume= continues one run, or all of one sweep. Give that folder, without -m.")
        if sweeping:
            sweep.run(composer, config, out, prepare(options.overrides, sweep=True))
        else:
            _run_one(composer, composed, out, overrides)


def _run_one(composer: Composer, composed: Composed, out: Path, overrides: list[str]) -> None:
    command, config = commands.load(composer.command), composed.config
    if any(one.is_sweep_override() for one in OverridesParser.create().parse_overrides(overrides)):
        composer.compose(overrides)  # which refuses a list of values to sweep
    plan = build_plan(command.plan, composer, composed, out)
    more = [Launcher.chosen_in(composer, overrides, plan.out)] if plan.launches else []

    with command.claim(plan.out, [] if config.get("resume") else plan.WRITES):
        composer.run_job(lambda _: command.run(plan, *more), config, plan.out if plan.WRITES else Path())
    if words := command.next_command and command.next_command(plan):
        if composer.config_dir and "--config-dir" not in words:
            words += ["--config-dir", str(composer.config_dir)]
        print("Next:", shell.hoverpilot(*words))


def _same_store_after_chdir(config: DictConfig) -> contextlib.AbstractContextManager[None]:
    moves = config.hydra.job.chdir
    return environment(MLFLOW_TRACKING_URI=tracking.store_uri()) if moves else contextlib.nullcontext()


def _show(composer: Composer, options: argparse.Namespace, flags: list[str]) -> None:
    if options.shell_completion:  # Hydra expects the overrides straight after the program's name
        typed = os.environ.get("COMP_LINE", "")
        line = re.sub(rf"^.*?\b{composer.command}(\.py)?(?=\s|$)", "hoverpilot", typed)
        with environment(COMP_LINE=line):
            return composer.run_hydra(print, [*flags, *options.overrides])
    overrides = prepare(options.overrides, sweep=options.multirun)
    composer.run_hydra(print, [*composer.with_launcher_defaults(overrides), *flags])


def _show_help(name: str) -> None:
    text = commands.help_of(name)
    print(f"usage: hoverpilot {name} [key=value ...] [options]\n\n{text}")
    for group in _GROUPS_IN_HELP:
        if f"{group}=" in text:
            options = {path.stem for path in (CONF / group).glob("*.yaml")}
            print(f"  {group}: {', '.join(sorted(options))}")
    print(_OPTIONS)


def _with_cfg_spelt_out(words: list[str]) -> list[str]:
    """A bare --cfg is short for --cfg job --resolve."""
    for index, word in enumerate(words):
        if word in ("--cfg", "-c") and words[index + 1 : index + 2] not in (["job"], ["hydra"], ["all"]):
            return [*words[:index], "--cfg=job", "--resolve", *words[index + 1 :]]
    return words
