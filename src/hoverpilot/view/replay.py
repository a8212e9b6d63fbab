"""Plays recorded flights in the scene, one after another."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hoverpilot.flight.flight import Flight
from hoverpilot.task import RewardConfig, Step
from hoverpilot.view.scene import FRAME_S, Scene


def play(flights: Sequence[Flight], reward: RewardConfig, port: int, announce: Callable[[str], None]) -> None:
    """Until interrupted."""
    scene = Scene(reward, port)
    gui: Any = scene.server.gui
    names = [
        f"{n}: {one.duration_s:.0f} s, {one.termination_reason or 'cut short'}"
        for n, one in enumerate(flights, 1)
    ]
    chosen, playing = gui.add_dropdown("Flight", names), gui.add_checkbox("Playing", True)
    clock, speed = gui.add_slider("Time, s", 0.0, 1.0, 0.01, 0.0), gui.add_slider("Speed", 0.1, 4.0, 0.1, 1.0)
    announce(scene.url)
    try:
        while True:
            number = names.index(chosen.value)
            flight, steps = flights[number], Step.replay(flights[number])
            clock.value, clock.max = 0.0, max(round(flight.duration_s, 2), 0.01)
            scene.clear_trail()
            now_s, shown, before = 0.0, None, time.perf_counter()
            while chosen.value == names[number]:
                if clock.value != round(now_s, 2):  # the user has moved it
                    now_s = clock.value
                    scene.clear_trail()
                if (row := min(int(np.searchsorted(flight.elapsed_s, now_s)), len(flight) - 1)) != shown:
                    scene.show(steps[[row]])
                    shown = row
                wall_s = time.perf_counter()
                now_s, before = now_s + (wall_s - before) * speed.value * playing.value, wall_s
                if now_s > clock.max:
                    chosen.value = names[(number + 1) % len(names)]
                    break
                clock.value = round(now_s, 2)
                time.sleep(FRAME_S)
    finally:
        scene.server.stop()
