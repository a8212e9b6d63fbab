"""Play recorded flights in the browser, until Ctrl-C.

  hoverpilot replay flights=DIR
  hoverpilot replay flights=DIR reward=smooth     show what another design would have paid

It needs the view extra: pip install ".[view]" in the checkout.
"""

import contextlib
import sys

from hoverpilot import cli, view
from hoverpilot.config import plans


def run(plan: plans.Replay) -> None:
    from hoverpilot.flight.logs import load_flights

    view.require_viser()
    flights = load_flights(plan.flights)
    from hoverpilot.view.replay import play

    with contextlib.suppress(KeyboardInterrupt):
        play(flights, plan.reward, plan.view_port, view.announce)


COMMAND = cli.Command("replay", __doc__, run, writes=())

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))
