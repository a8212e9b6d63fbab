"""Puts a pilot in an env."""

from collections.abc import Iterator
from typing import Any

import gymnasium

from hoverpilot.envs.base import HoverEnv
from hoverpilot.pilots import Pilot
from hoverpilot.task import Step


def fly_episode(env: gymnasium.Env, pilot: Pilot) -> Iterator[tuple[Step, dict[str, Any]]]:
    """Reset, then yield the start and each step with its `info`, until the episode ends."""
    hover = env.unwrapped
    assert isinstance(hover, HoverEnv)
    _, info = env.reset()
    pilot.reset()
    yield hover.current, info
    while not info.get("termination_reason"):
        *_, info = env.step(pilot.act(hover.current)[0])
        yield hover.current, info
