"""The live view. It runs in a process of its own, so that no browser can hold up the control loop."""

import contextlib
import multiprocessing
import os
import signal
import threading
from dataclasses import dataclass
from typing import Any, Self

from hoverpilot.errors import HoverPilotError
from hoverpilot.flight import Batch
from hoverpilot.task import RewardConfig, Step

SEND_S = 1 / 30
START_S = 120.0
MOST_SPIN_DEG_S = 240
_SWAP = [1, 0, 2]  # between north, east and up, and the scene's own east, north and up


@dataclass(frozen=True)
class UserTarget:
    """What the user has set."""

    goal: Batch  # north and east of the boundary's centre, and height
    spin_deg_s: float


class LiveView:
    """The loop only stores `latest` and reads `user_target`. A thread does all the sending and receiving."""

    def __init__(self, reward: RewardConfig, port: int, can_roll: bool) -> None:
        self.latest: tuple[int, Step] | None = None  # the flight's number, and its step
        self.user_target: UserTarget | None = None
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, reward, port, can_roll), daemon=True)
        self._process.start()
        theirs.close()
        self._over = threading.Event()
        try:
            self.url = self._pipe.recv() if self._pipe.poll(START_S) else None
        except EOFError:
            self.url = None
        if self.url is None:
            self._process.kill()
            raise HoverPilotError("The view did not start. Leave out view=true to fly without it.")
        threading.Thread(target=self._exchange, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._process.kill()
        self._process.join()

    def _exchange(self) -> None:
        sent = None
        with contextlib.suppress(EOFError, OSError):  # the flight goes on without it
            while not self._over.wait(SEND_S):
                if (latest := self.latest) is not sent and latest:
                    self._pipe.send((latest[0], latest[1][:]))  # a fresh step has nothing cached to send
                    sent = latest
                while self._pipe.poll():
                    self.user_target = self._pipe.recv()


def _serve(pipe: Any, reward: RewardConfig, port: int, can_roll: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends with the flight
    from hoverpilot.view.scene import Scene, target_of

    if hasattr(os, "nice"):
        os.nice(10)  # before the server's threads start, as on Linux it reaches only later ones
    scene, touched = Scene(reward, port), threading.Event()
    handle = scene.server.scene.add_transform_controls(
        "/handle", 0.6, disable_rotations=True, depth_test=False
    )
    hint = (
        "Positive is to the right" if can_roll else "This policy cannot roll: train one with routine=random"
    )
    spin = scene.server.gui.add_slider(
        "Roll, °/s", -MOST_SPIN_DEG_S, MOST_SPIN_DEG_S, 10, 0, disabled=not can_roll, hint=hint
    )
    handle.on_update(lambda _: touched.set())
    spin.on_update(lambda _: touched.set())
    pipe.send(scene.url)
    shown = 0
    with contextlib.suppress(EOFError, OSError):
        while True:
            flight, step = pipe.recv()
            if pipe.poll():  # behind, so skip to the newest
                continue
            if flight != shown:
                scene.clear_trail()
            scene.show(step)
            shown = flight
            if touched.is_set():
                pipe.send(UserTarget(handle.position[_SWAP], spin.value * can_roll))
            else:
                handle.position = target_of(step)[_SWAP]
