"""Runs a function as a whole program: sets up its threads and its log, and gives its exit status."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path

import threadpoolctl

from hoverpilot.errors import ConfigError, HoverPilotError, NotPassed
from hoverpilot.jobs import signals


def guarded(work: Callable[[], object]) -> int:
    """Does the work, and returns the exit status. An error that a user can act on becomes a short message."""
    prepare_process()
    signals.unwind_on_stop()
    try:
        work()
    except BrokenPipeError:  # as under `| head`
        return 1
    except NotPassed as verdict:
        print(verdict)
        return 1
    except (HoverPilotError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR"):
            raise
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, ConfigError) else 1
    except KeyboardInterrupt as stop:
        print("Stopped.", *stop.args, file=sys.stderr)
        return signals.exit_status(stop)
    return 0


def prepare_process() -> None:
    # Python would keep scanning all that PyTorch and MLflow import, which adds 12% to the default run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Our matrices are small: threads would only fight over the cores. Child processes inherit this.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    threadpoolctl.threadpool_limits(1, "blas")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    logger = logging.getLogger("hoverpilot")
    if not logger.handlers:
        logger.addHandler(_ToStderr())
        logger.setLevel(logging.INFO)
    if str(Path.cwd()) not in sys.path:  # as `python -m` has it, for the user's terms
        sys.path.append(str(Path.cwd()))


class _ToStderr(logging.Handler):
    """Prints each record to whatever `sys.stderr` is at the time, as a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        level = "warning: " if record.levelno >= logging.WARNING else ""
        print(level + record.getMessage(), file=sys.stderr)
