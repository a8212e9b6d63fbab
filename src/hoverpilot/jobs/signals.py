"""The commands' signal handlers. Every stop signal unwinds the stack as Ctrl-C does."""

import _thread
import contextlib
import functools
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from hoverpilot.link.exits import STOP_SIGNALS

POLL_S = 0.2
_job_running = threading.Lock()


class Terminated(KeyboardInterrupt):
    """A stop by SIGTERM, a closed terminal or Ctrl-Break."""


def exit_status(stop: KeyboardInterrupt) -> int:
    return 128 + (signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT)


def unwind_on_stop() -> None:
    def stop(number: int, _: object) -> None:
        raise _exception_for(number)

    _handle(stop)


@contextlib.contextmanager
def stopping_jobs(marker: Path, advice: str, *, in_workers: bool) -> Iterator[None]:
    """Handles stop signals while jobs run, so that the jobs can save.

    An interrupted launcher would kill its workers, so with workers the first signal only creates `marker`.
    """
    stops: list[KeyboardInterrupt] = []

    def stop(number: int, _: object) -> None:
        stops.append(_exception_for(number, advice))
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
def as_worker(marker: Path, parent_pid: int | None) -> Iterator[None]:
    """Stops a worker's job on a signal, when `marker` appears, or when the process `parent_pid` dies.

    Only the first stop counts: a terminal signals the worker too, which must not cut its saving short.
    """
    over = threading.Event()

    def stop(*_: object) -> None:
        if not over.is_set():
            over.set()
            raise Terminated

    def watch() -> None:
        while not over.wait(POLL_S):
            if marker.exists():
                _thread.interrupt_main(signal.SIGTERM)

    _handle(stop)  # never restored, so that a worker between jobs survives Ctrl-C
    with _job_running:
        try:
            if parent_pid:
                _end_with(parent_pid)
            if marker.exists():
                stop()
            threading.Thread(target=watch, daemon=True).start()
            yield
        finally:
            over.set()


@functools.cache
def _end_with(parent_pid: int) -> None:
    """Ends this worker when its parent dies. Otherwise it would hold its memory for minutes."""

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_S)
        _thread.interrupt_main(signal.SIGTERM)
        with _job_running:  # waits until the job has saved
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _exception_for(number: int, *message: str) -> KeyboardInterrupt:
    return KeyboardInterrupt(*message) if number == signal.SIGINT else Terminated(*message)


def _handle(handler: Callable[[int, Any], None]) -> dict[int, Any]:
    """Sets a handler for each stop signal, and returns the old ones. An ignored signal stays ignored."""
    heeded = [one for one in (signal.SIGINT, *STOP_SIGNALS) if signal.getsignal(one) != signal.SIG_IGN]
    return {number: signal.signal(number, handler) for number in heeded}
