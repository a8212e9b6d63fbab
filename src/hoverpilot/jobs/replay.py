"""The job of `replay`: plays recorded flights in the browser."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from hoverpilot import view
from hoverpilot.common.validation import Port, is_under
from hoverpilot.envs.settings import EnvConfig
from hoverpilot.flight.logs import load_flights
from hoverpilot.plans.base import Plan, Unused
from hoverpilot.task import RewardConfig


@dataclass(frozen=True, kw_only=True)
class Replay(Plan):
    env: EnvConfig
    reward: RewardConfig
    flights: Path
    view_port: Port

    def unused(self) -> Unused:
        return {"out": "replay writes nothing", "env": "replay flies nothing", "env.boundary": None}


def run(plan: Replay) -> None:
    view.require_viser()
    from hoverpilot.view.replay import play  # viser is an extra

    flights = load_flights(plan.flights)
    if any(is_under(key, "env.boundary") for key in plan.typed):
        flights = [replace(flight, boundary=None) for flight in flights]
    with contextlib.suppress(KeyboardInterrupt):
        play(flights, plan.reward, plan.view_port, view.announce)
