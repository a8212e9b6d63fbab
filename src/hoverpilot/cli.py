"""Runs a command: composes its config, checks it, and turns errors into short messages."""

import argparse
import gc
import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import threadpoolctl
import yaml

from hoverpilot import config, terminal
from hoverpilot.errors import ConfigError, HoverPilotError
from hoverpilot.link import exits

COMMANDS = (
    "train",
    "evaluate",
    "collect",
    "identify",
    "autotune",
    "audit",
    "compare",
    "fly",
    "doctor",
    "emulate",
)
_SHARED_HELP = """
Any key in conf/ can be set as key=value. out=DIR chooses where results go."""


class Terminated(KeyboardInterrupt):
    """SIGTERM, a closed terminal or Ctrl-Break, which unwind as Ctrl-C does."""


def main(command: str | None = None) -> NoReturn:
    """`hoverpilot <command> ...`, or with `command` given, `python -m hoverpilot.<command> ...`."""
    arguments = sys.argv[1:]
    if command is None:
        if not arguments or arguments[0] not in COMMANDS:
            _list_commands(arguments[0] if arguments else "--help")
        command, *arguments = arguments
    sys.exit(run(command, arguments))


def run(command: str, arguments: Sequence[str]) -> int:
    """Run a command as its command line would, and return the exit status."""
    options = _parser(command).parse_intermixed_args(arguments)
    return guarded(_dispatch, command, options)


def guarded(work: Any, *arguments: Any) -> int:
    """Call `work` as a whole program."""
    prepare_process()
    try:
        return work(*arguments) or 0
    except BrokenPipeError:  # as under `| head`
        return 1
    except (HoverPilotError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR"):
            raise
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, ConfigError) else 1
    except KeyboardInterrupt as stop:
        print("Stopped.", *stop.args, file=sys.stderr)
        return 128 + (signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT)


def prepare_process() -> None:
    def terminate(*_: object) -> None:
        raise Terminated

    signal.signal(signal.SIGTERM, terminate)  # even over a launcher's own handler
    exits.handle_stops(terminate)
    gc.set_threshold(100_000)  # the default spends seconds scanning what PyTorch and MLflow import
    # Our matrices are small: threads would only fight over the cores. Child processes inherit this.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    threadpoolctl.threadpool_limits(1, "blas")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    logger = logging.getLogger("hoverpilot")
    if not logger.handlers:
        logger.addHandler(_ToStderr())
        logger.setLevel(logging.INFO)
    if str(Path.cwd()) not in sys.path:  # as `python -m` has it, for the user's own terms
        sys.path.append(str(Path.cwd()))


def load(command: str) -> ModuleType:
    """A command's module has `Config`, `WRITES` and `run`, and may have `check` and `next_command`."""
    return importlib.import_module(f"hoverpilot.{command}")


def checked(command: str, tree: config.Tree) -> Any:
    module = load(command)
    settings = config.build(module.Config, tree)
    return module.check(settings) if hasattr(module, "check") else settings


def run_job(
    command: str, settings: Any, default_out: Path, config_dir: str | None = None, **extras: Any
) -> int:
    module = load(command)
    out = settings.out or default_out
    if out.exists() and not out.is_dir():
        raise ConfigError(f"out={out} is a file, not a folder.")
    if getattr(settings, "resume", None) is None and (
        taken := [name for name in module.WRITES if (out / name).exists()]
    ):
        advice = f", or continue it with resume={out}" if hasattr(settings, "resume") else ""
        raise ConfigError(
            f"out={out} already holds {taken[0]}. Choose another folder, or delete that one{advice}."
        )
    status = module.run(settings, out, **extras) or 0
    if hasattr(module, "next_command"):
        options = ["--config-dir", config_dir] if config_dir else []
        terminal.suggest(*module.next_command(settings, out), *options)
    return status


def _dispatch(command: str, options: argparse.Namespace) -> int:
    if options.cfg and "job" in options.overrides:  # Hydra's own spelling is `--cfg job`
        options.overrides.remove("job")
    if loose := [given for given in options.overrides if "=" not in given and not given.startswith("~")]:
        raise ConfigError(
            f"{loose[0]!r} is not key=value. Put no spaces around =, and quote a value that has some."
        )
    composer = config.Composer(options.config_dir)
    if options.multirun or "hydra.mode=MULTIRUN" in options.overrides:
        from hoverpilot import sweep

        return sweep.launch(command, composer, options.overrides)
    composed = composer.compose(command, options.overrides)
    tree = composer.resolve(composed, composed.hydra)
    if options.cfg:
        print(
            yaml.safe_dump(
                {k: v for k, v in tree.items() if k != "overrides"}, sort_keys=False, allow_unicode=True
            )
        )
        return 0
    return run_job(command, checked(command, tree), Path(composed.hydra.run.dir), options.config_dir)


def _parser(command: str) -> argparse.ArgumentParser:
    description = str(load(command).__doc__)
    groups = [
        group
        for group in (
            "reward",
            "algo",
            "simulator",
            "aircraft",
            "exam",
            "env/observation",
            "env/boundary",
            "env/readiness",
        )
        if f"{group}=" in description
    ]
    choices = "".join(
        f"\n  {group}: {', '.join(sorted(p.stem for p in (config.CONF / group).glob('*.yaml')))}"
        for group in groups
    )
    parser = argparse.ArgumentParser(
        prog=f"hoverpilot {command}",
        description=description + (f"\nBuilt-in choices:{choices}\n" if groups else "") + _SHARED_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    parser.add_argument("-m", "--multirun", action="store_true", help="run every combination of key=a,b,c")
    parser.add_argument("-cd", "--config-dir", metavar="DIR", help="your own configs, laid out as conf/ is")
    parser.add_argument("-c", "--cfg", action="store_true", help="print the config and stop")
    parser.add_argument("--resolve", action="store_true", help=argparse.SUPPRESS)  # --cfg always does
    return parser


def _list_commands(asked: str) -> NoReturn:
    lines = [f"  {name:<9} {str(load(name).__doc__).splitlines()[0]}" for name in COMMANDS]
    usage = "\n".join(
        ["usage: hoverpilot <command> [key=value ...]", "", *lines, "", "Each command has a --help."]
    )
    if asked in ("-h", "--help"):
        print(usage)
        sys.exit(0)
    print(f"error: there is no command {asked!r}.\n\n{usage}", file=sys.stderr)
    sys.exit(2)


class _ToStderr(logging.Handler):
    """Looks `sys.stderr` up each time, as a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        print("warning: " * (record.levelno >= logging.WARNING) + record.getMessage(), file=sys.stderr)
