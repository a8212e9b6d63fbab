"""The live view. It runs in a process of its own, so that no browser can hold up the control loop."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from multiprocessing import resource_tracker
from typing import Any, Self

from hoverpilot.errors import HoverPilotError
from hoverpilot.task import RewardConfig
from hoverpilot.view.messages import Frame, UserTarget

SEND_S = 1 / 30
START_S, GET_READY_S = 120.0, 2.0
Sticks = tuple[float, float, float, float]


class LiveView:
    """The loop only calls `show` and `user_target`. A thread does all the sending and receiving."""

    def __init__(
        self, reward: RewardConfig, port: int, can_roll: bool, by_hand: Sticks | None, step_s: float
    ) -> None:
        """With `by_hand`, its page is a transmitter too, whose keyboard begins at those sticks.

        `step_s` is the wall time to give each step, for a simulator that waits for us.
        """
        from hoverpilot.view.radio import BrowserRadio  # which needs the view's extra

        self.radio = BrowserRadio(by_hand) if by_hand else None
        self._step_s, self._due_at, self._flight = step_s, 0.0, 0
        self._latest: Frame | None = None
        self._asked: tuple[int, UserTarget | None] = (0, None)  # in which flight, and what
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        settings = theirs, reward, port, can_roll, self.radio.page if self.radio else ""
        self._process = context.Process(target=_serve, args=settings, daemon=True)
        self._over = threading.Event()
        with _ctrl_c_held_back():
            self._process.start()
        theirs.close()
        try:
            self.url = self._pipe.recv() if self._pipe.poll(START_S) else None
        except EOFError:
            self.url = None
        except KeyboardInterrupt:
            self._process.kill()
            raise
        if self.url is None:
            self._process.kill()
            raise HoverPilotError("The view did not start. Leave out view=true to fly without it.")
        if self.radio:
            self.radio.let_in(self.url)
        threading.Thread(target=self._exchange, daemon=True).start()

    def show(self, frame: Frame, *, is_coached: bool = False) -> None:
        """With no coach to take over, a person's flight waits as it begins, and while they are away."""
        self._latest = frame
        if self.radio and not is_coached:
            while self.radio.is_away:
                time.sleep(SEND_S)
            if frame.flight != self._flight:
                self._flight, self._latest = frame.flight, replace(frame, warning="Get ready")
                time.sleep(GET_READY_S)
        now = time.perf_counter()
        self._due_at = max(self._due_at + self._step_s, now - self._step_s)  # it never races to catch up
        time.sleep(max(self._due_at - now, 0))

    def user_target(self, flight: int) -> UserTarget | None:
        asked_in, target = self._asked
        return target if asked_in == flight else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._process.kill()
        self._process.join()
        if self.radio:
            self.radio.close()

    def _exchange(self) -> None:
        sent = None
        with contextlib.suppress(EOFError, OSError):  # the flight goes on without it
            while not self._over.wait(SEND_S):
                if (latest := self._latest) is not sent and latest:
                    fresh = latest.step[:]  # which has nothing cached to send
                    self._pipe.send(replace(latest, step=fresh))
                    sent = latest
                while self._pipe.poll():
                    self._asked = self._pipe.recv()


@contextlib.contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A child inherits this, so Ctrl-C prints no traceback while it starts. Our own is only delayed."""
    if os.name == "nt":
        yield
        return
    resource_tracker.ensure_running()  # whose start would let Ctrl-C through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Any, reward: RewardConfig, port: int, can_roll: bool, radio_page: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends with the flight
    from hoverpilot.view.scene import Scene
    from hoverpilot.view.steering import Steering

    if hasattr(os, "nice"):
        os.nice(10)  # before the server's threads start, as on Linux it reaches only later ones
    scene = Scene(reward, port)
    if radio_page:
        scene.add_radio(radio_page)
    steering, shown = Steering(scene, reward.boundary, can_roll), 0
    with contextlib.suppress(EOFError, OSError):
        pipe.send(scene.url)
        while True:
            frame = pipe.recv()
            if pipe.poll():  # behind, so skip to the newest
                continue
            if frame.flight != shown:
                scene.set_trail([])
            scene.show(frame.step, frame.caption, frame.warning, frame.coachs_sticks)
            shown = frame.flight
            pipe.send((shown, steering.update(frame)))
