"""Serve RealFlight Link on loopback, with the Hover Trainer's life cycle, until Ctrl-C.

  hoverpilot emulate
  hoverpilot emulate port=18084 simulator.physics=jsbsim simulator.airframe=giant
  hoverpilot emulate simulator.clock=lockstep simulator.quirks.reset_aircraft=ignored

Any Link client can fly it. host=0.0.0.0 opens it to the network, with no authentication.
"""

import contextlib

from hoverpilot import cli
from hoverpilot.jobs.emulate import Emulate, make_server


def run(plan: Emulate) -> None:
    server = make_server(plan)
    with contextlib.suppress(KeyboardInterrupt):
        how = f"{plan.simulator.physics}, {plan.simulator.clock}"
        print(f"Emulating RealFlight Link on {server.host}:{server.port} ({how}). Ctrl-C stops it.")
        server.serve()


COMMAND = cli.Command(Emulate, run)


if __name__ == "__main__":
    cli.main("emulate")
