"""Play recorded flights in the browser, until Ctrl-C.

  hoverpilot replay flights=DIR                    or one flight's file
  hoverpilot replay flights=DIR reward=smooth     show what another design would have paid

It needs the view extra: pip install ".[view]" in the checkout.
"""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from hoverpilot import cli, view
from hoverpilot.common.validation import Port, is_under
from hoverpilot.config.overrides import key_of
from hoverpilot.envs.settings import EnvConfig
from hoverpilot.flight.logs import load_flights
from hoverpilot.study.plans import Plan, Unused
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
    if any(is_under(key_of(override), "env/boundary", "env.boundary") for override in plan.overrides):
        flights = [replace(flight, boundary=None) for flight in flights]
    with contextlib.suppress(KeyboardInterrupt):
        play(flights, plan.reward, plan.view_port, view.announce)


COMMAND = cli.Command(Replay, run)

if __name__ == "__main__":
    cli.main("replay")
