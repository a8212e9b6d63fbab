"""Keeps the disk and the console out of a control loop: the aircraft does not wait for either."""

import contextlib
import logging
import queue
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from logging.handlers import QueueHandler, QueueListener
from typing import Self, TypeVar

T = TypeVar("T")


class Background:
    """Does jobs in order, on a thread of its own. A job's error is raised by a later `do`, or by `close`."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "hoverpilot-background")
        self._jobs: deque[Future[object]] = deque()

    def do(self, job: Callable[[], object]) -> None:
        self._jobs.append(self._thread.submit(job))
        while self._jobs and self._jobs[0].done():
            self._jobs.popleft().result()

    def close(self) -> None:
        """Wait for every job."""
        while self._jobs:
            self._jobs.popleft().result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def uninterrupted(work: Callable[[], T]) -> T:
    """Does `work` to its end. A Ctrl-C meanwhile is raised afterwards, as it reaches only the main thread."""
    with ThreadPoolExecutor(1, "hoverpilot-uninterrupted") as thread:
        thread.submit(bool)  # starts the thread, which is not waited for if Ctrl-C comes as it starts
        return thread.submit(work).result()


@contextlib.contextmanager
def logging_in_background() -> Iterator[None]:
    """Our messages wait in a queue. A Windows console stops taking any while text in it is selected."""
    logger, waiting = logging.getLogger("hoverpilot"), queue.SimpleQueue[logging.LogRecord]()
    handlers = logger.handlers
    listener = QueueListener(waiting, *handlers, respect_handler_level=True)
    listener.start()
    logger.handlers = [QueueHandler(waiting)] if handlers else []
    try:
        yield
    finally:
        logger.handlers = handlers
        listener.stop()
