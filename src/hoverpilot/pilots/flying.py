"""Puts a pilot in an env."""

from collections.abc import Iterator
from typing import Any

import gymnasium

from hoverpilot.envs.base import HoverEnv
from hoverpilot.envs.recording import RecordFlights
from hoverpilot.errors import HoverPilotError
from hoverpilot.pilots import Pilot
from hoverpilot.pilots.policy import Policy
from hoverpilot.task import Step

MAX_EMPTY_EPISODES = 20


def fly_episode(env: gymnasium.Env, pilot: Pilot) -> Iterator[tuple[Step, dict[str, Any]]]:
    """Reset, then yield the start and each step with its `info`, until the episode ends."""
    hover = env.unwrapped
    assert isinstance(hover, HoverEnv)
    predict = None  # saves observing twice, where the env's observation is the policy's own
    if (
        isinstance(pilot, Policy)
        and isinstance(env, HoverEnv | RecordFlights)  # another wrapper may change the observation
        and pilot.description.observation == hover.task.env.observation
    ):
        predict = pilot.predict
    observation, info = env.reset()
    pilot.reset()
    yield hover.current, info
    while not info.get("termination_reason"):
        action = predict(observation) if predict else pilot.act(hover.current)[0]
        observation, _, _, _, info = env.step(action)
        yield hover.current, info


def fly_for(env: gymnasium.Env, pilot: Pilot, seconds: float) -> Iterator[tuple[float, dict[str, Any]]]:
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
