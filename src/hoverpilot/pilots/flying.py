"""Puts a pilot in the air: in an env, or at the sticks of a whole fleet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import gymnasium
import numpy as np

from hoverpilot.envs.base import HoverEnv, Info
from hoverpilot.envs.fleet import Fleet
from hoverpilot.envs.recording import as_flight, commands_of
from hoverpilot.errors import HoverPilotError
from hoverpilot.flight import Batch, FlightState
from hoverpilot.flight.flight import Flight
from hoverpilot.pilots import Pilot
from hoverpilot.task import Boundary, Step, compute_termination
from hoverpilot.task.termination import FAILURES

MAX_EMPTY_EPISODES = 20


def _fly(pilot: Pilot, step: Step, move: Callable[[Batch], tuple[Step, bool]]) -> Iterator[Step]:
    """Yields the start and each step after it, until `move` says that the episode is over."""
    pilot.reset()
    yield step
    over = False
    while not over:
        step, over = move(pilot.act(step))
        yield step


def fly_episode(env: gymnasium.Env, pilot: Pilot) -> Iterator[tuple[Step, Info]]:
    """Reset, then yield the start and each step with its `info`, until the episode ends."""
    hover, info = env.unwrapped, env.reset()[1]
    assert isinstance(hover, HoverEnv)

    def move(sticks: Batch) -> tuple[Step, bool]:
        nonlocal info
        *_, terminated, truncated, info = env.step(sticks[0])
        return hover.current, terminated or truncated

    for step in _fly(pilot, hover.current, move):
        yield step, info


def fly_fleet(pilot: Pilot, fleet: Fleet, boundaries: Sequence[Boundary] = ()) -> list[Flight]:
    """One episode for each aircraft of a fleet that has just started. Each may have a boundary of its own."""
    boundaries = boundaries or [fleet.task.env.boundary] * fleet.count
    rows_inside = {one: np.array([other == one for other in boundaries]) for one in set(boundaries)}
    count, like = fleet.count, as_flight([fleet.current[:1]])
    codes, lengths = np.full(count, -1), np.ones(count, dtype=int)

    def move(sticks: Batch) -> tuple[Step, bool]:
        fleet.advance(sticks)
        code, flying = np.full(count, -1), codes < 0
        for boundary, rows in rows_inside.items():
            code[rows] = compute_termination(fleet.current, boundary).code[rows]
        lengths[flying] += 1
        codes[flying] = code[flying]
        if len(fallen := np.flatnonzero(code >= 0)):
            fleet.twin.halt(fallen)
        return fleet.current, bool((codes >= 0).all() or fleet.timed_out[0])

    # Without the rest of each step, which is several times larger.
    kept = [(step.state[:], step.action, commands_of([step])) for step in _fly(pilot, fleet.current, move)]
    states, actions, commands = zip(*kept, strict=True)
    every_state, every_action = FlightState.concatenate(states), np.concatenate(actions)
    every_command = None if commands[0] is None else np.concatenate(commands)
    return [
        replace(
            like,
            states=every_state[np.arange(length) * count + row],
            actions=every_action[np.arange(length) * count + row],
            termination_reason=FAILURES[code] if code >= 0 else "time_limit",
            terminated=bool(code >= 0),
            commands=None if every_command is None else every_command[np.arange(length) * count + row],
        )
        for row, (code, length) in enumerate(zip(codes, lengths, strict=True))
    ]


def fly_for(env: gymnasium.Env, pilot: Pilot, seconds: float) -> Iterator[tuple[float, Info]]:
    """Fly episode after episode for `seconds` in the air, yielding the time so far and each `info`."""
    flown_s, empty = 0.0, 0
    while empty < MAX_EMPTY_EPISODES:
        before_s, began_s = flown_s, None
        for step, info in fly_episode(env, pilot):
            now_s = info["episode_lifecycle"].get("airborne_until_s", step.state.time_s.item())
            began_s = now_s if began_s is None else began_s
            flown_s = before_s + max(now_s - began_s, 0.0)
            yield flown_s, info
            if flown_s + step.dt * 0.99 > seconds:
                return
        empty = empty + 1 if flown_s == before_s else 0
    raise HoverPilotError(
        f"{empty} episodes in a row ended before their first step, the last by "
        f"`{info['termination_reason']}`. "
        "`hoverpilot doctor` checks the Link."
    )
