"""One job of a sweep, perhaps on another machine, and how Ctrl-C reaches it with time to save."""

import _thread
import contextlib
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from hoverpilot.cli.hydra_app import App
from hoverpilot.cli.process import Terminated, prepare_process
from hoverpilot.common import user_code
from hoverpilot.common.files import write_atomic
from hoverpilot.errors import HoverPilotError
from hoverpilot.link.exits import STOP_SIGNALS

ERROR, STOP = "error.txt", ".stop"
POLL_S = 0.2


class JobFailed(HoverPilotError):
    """Plain enough to cross from a worker, which the job's own error may not be."""


@dataclass(frozen=True)
class Job:
    app: App
    sweep: Path
    parent_pid: int
    work: Callable[[DictConfig, Path], float | None]  # given the job's config and folder
    announced: bool = True

    def __call__(self, config: DictConfig) -> float | None:
        hydra = HydraConfig.get()
        out = Path((self.announced and config.get("resume")) or hydra.runtime.output_dir)
        typed = " ".join(hydra.overrides.task)
        in_worker, outcome = os.getpid() != self.parent_pid, "failed"
        try:
            with contextlib.ExitStack() as stack:
                if in_worker:
                    self._set_up_worker(stack, out)
                cost = self.work(config, out)
            outcome = "finished"
            return cost
        except KeyboardInterrupt:
            outcome = "stopped"
            if not in_worker:
                raise
            if (self.sweep / STOP).exists():
                return None
            write_atomic(out / ERROR, f"{typed} ({out}): it was told to stop.")
            raise JobFailed("stopped") from None
        except Exception as error:
            said = str(error) if isinstance(error, HoverPilotError) else repr(error)
            write_atomic(out / ERROR, f"{typed} ({out}): {said}\n\n{traceback.format_exc()}")
            raise JobFailed(said) from None
        finally:
            if self.announced:
                print(f"Job {hydra.job.num} {outcome}: {typed}", file=sys.stderr)

    def _set_up_worker(self, stack: contextlib.ExitStack, out: Path) -> None:
        with contextlib.chdir(HydraConfig.get().runtime.cwd):
            prepare_process()
        if self.app.composer.main_dir.is_relative_to(self.sweep):  # the frozen copy of the user's modules
            user_code.trust(self.app.composer.main_dir, first=True)
        stack.enter_context(_stopped_once_by(self.sweep / STOP))
        # Side by side, progress bars would garble each other.
        stack.enter_context(
            contextlib.redirect_stdout(stack.enter_context((out / "job.log").open("a", encoding="utf-8")))
        )


def summary(folder: Path) -> str:
    return (folder / ERROR).read_text("utf-8").partition("\n\nTraceback")[0]


@contextlib.contextmanager
def stopping_all(sweep: Path, advice: str, *, in_workers: bool) -> Iterator[None]:
    """An interrupted launcher kills its workers. So the first signal only leaves them a file to find."""
    marker, stops = sweep / STOP, list[KeyboardInterrupt]()

    def stop(number: int, _: object) -> None:
        stops.append(KeyboardInterrupt(advice) if number == signal.SIGINT else Terminated(advice))
        if len(stops) > 1 or not in_workers:
            raise stops[0]
        marker.touch()
        os.write(2, b"Waiting for the jobs to save. Ctrl-C again does not wait.\n")

    marker.unlink(missing_ok=True)
    before = _handle(stop)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if stops:
            raise stops[0]


@contextlib.contextmanager
def _stopped_once_by(marker: Path) -> Iterator[None]:
    """A terminal signals the worker too, and a second interrupt must not cut its saving short."""
    over, parent = threading.Event(), os.getppid()

    def stop(*_: object) -> None:
        if not over.is_set():
            over.set()
            raise Terminated

    def watch() -> None:
        while not over.wait(POLL_S):
            if marker.exists() or os.getppid() != parent:
                _thread.interrupt_main(signal.SIGTERM)

    _handle(stop)  # and it stays, so that a worker between jobs outlives Ctrl-C
    try:
        if marker.exists():
            stop()
        threading.Thread(target=watch, daemon=True).start()
        yield
    finally:
        over.set()


def _handle(handler: Callable[[int, Any], None]) -> dict[int, Any]:
    """Returns the handlers that it replaced. A signal that was ignored, as under nohup, stays so."""
    heeded = [
        number for number in (signal.SIGINT, *STOP_SIGNALS) if signal.getsignal(number) != signal.SIG_IGN
    ]
    return {number: signal.signal(number, handler) for number in heeded}
