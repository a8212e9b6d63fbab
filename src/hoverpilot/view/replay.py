"""Plays recorded flights in the scene."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hoverpilot.common.validation import parse
from hoverpilot.errors import ConfigError
from hoverpilot.flight import Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.task import Boundary, RewardConfig, Step, compute_reward
from hoverpilot.view.scene import FRAME_S, TRAIL_POINTS, Scene, place_of

_WHO = {
    "exam": "the exam holds the sticks",
    "pilot": "the pilot flies",
    "person": "the person flies",
    "coach": "the coach flies",
    "both": "the person and the coach share it",
}


def play(flights: Sequence[Flight], reward: RewardConfig, port: int, announce: Callable[[str], None]) -> None:
    """Until interrupted. A flight that recorded no boundary is shown in that of `reward`."""
    scene = Scene(reward, port)
    try:
        player = _Player(scene, flights, reward)
        announce(scene.url)
        while True:
            player.show()
            time.sleep(FRAME_S)
    finally:
        scene.server.stop()


def steps_of(flight: Flight) -> Step:
    """Its last step fails if the flight did, whatever boundary it is scored in."""
    lost = flight.states.lost_components.copy()
    lost[-1] |= flight.terminated
    return Step.replay(replace(flight, states=replace(flight.states, lost_components=lost)))


def named(flights: Sequence[Flight]) -> dict[str, Flight]:
    """By their numbers, and by their folders too if they come from several."""
    top = os.path.commonpath([str(flight.folder) for flight in flights])
    names: dict[str, Flight] = {}
    for flight in flights:
        place = Path(str(flight.folder)).relative_to(top) / str(flight.number)
        exam = f"{flight.exam}, " if flight.exam else ""
        ending = flight.termination_reason or "cut short"
        name = f"{place.as_posix()}: {exam}{flight.duration_s:.0f} s, {ending}"
        names[f"{name} ({len(names)})" if name in names else name] = flight
    return names


def caption(flight: Flight, row: int, earned: Batch | None) -> str:
    """`earned` is the reward of each row."""
    parts = [f"At {flight.elapsed_s[row]:.1f} s"]
    if earned is not None:
        parts.append(f"return {earned[1 : row + 1].sum():z,.0f}")
    if flight.flown_by and (who := _WHO.get(flight.flown_by[min(max(row, 1), len(flight) - 1)])):
        parts.append(who)
    if row == len(flight) - 1 and flight.termination_reason:
        parts.append(f"ended by {flight.termination_reason}")
    return ", ".join(parts)


class _Player:
    def __init__(self, scene: Scene, flights: Sequence[Flight], reward: RewardConfig) -> None:
        self._scene, self._reward = scene, reward
        self._flights = named(flights)
        gui: Any = scene.server.gui
        self._chosen = gui.add_dropdown("Flight", list(self._flights))
        self._playing = gui.add_checkbox("Playing", True)
        self._clock = gui.add_slider("Time, s", 0.0, 1.0, 0.01, 0.0)
        self._speed = gui.add_slider("Speed", 0.1, 4.0, 0.1, 1.0)
        self._begin()

    def _begin(self) -> None:
        self._name = self._chosen.value
        flight = self._flight = self._flights[self._name]
        self._steps = steps_of(flight)
        boundary = parse(Boundary, flight.boundary) if flight.boundary else self._reward.boundary
        reward = replace(self._reward, boundary=boundary)
        self._scene.score_by(reward)
        self._earned: Batch | None = None
        with contextlib.suppress(ConfigError):  # the scene shows a broken term's error
            self._earned = compute_reward(self._steps, reward).reward
        self._clock.value, self._clock.max = 0.0, max(round(flight.duration_s, 2), 0.01)
        self._now_s, self._shown, self._wall_s = 0.0, (-1, False), time.perf_counter()
        self._playing.value = True

    def show(self) -> None:
        if self._chosen.value != self._name or (self._playing.value and self._now_s >= self._clock.max):
            self._begin()
        if self._clock.value != round(self._now_s, 2):  # the user has moved it
            self._now_s = self._clock.value
        before_s, self._wall_s = self._wall_s, time.perf_counter()
        passed_s = (self._wall_s - before_s) * max(self._speed.value, 0) * self._playing.value
        self._now_s = float(np.clip(self._now_s + passed_s, 0, self._clock.max))
        self._clock.value, flight = round(self._now_s, 2), self._flight
        at_end = self._now_s >= self._clock.max
        if at_end:
            self._playing.value = False
        row = len(flight) - 1 if at_end else int(np.searchsorted(flight.elapsed_s[:-1], self._now_s))
        if (row, at_end) != self._shown:
            self._shown = row, at_end
            self._scene.set_trail(place_of(self._steps)[max(row - TRAIL_POINTS, 0) : row])
            self._scene.show(self._steps[[row]], caption(flight, row, self._earned))
