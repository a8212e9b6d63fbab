"""Serve RealFlight Link on loopback, with the Hover Trainer's life cycle, until Ctrl-C.

  hoverpilot emulate
  hoverpilot emulate port=18084 simulator.physics=jsbsim simulator.airframe=giant
  hoverpilot emulate simulator.clock=lockstep simulator.quirks.reset_aircraft=ignored

Any Link client can fly it. host=0.0.0.0 opens it to the network, with no authentication.
"""

import contextlib
import sys

from hoverpilot import cli, factory
from hoverpilot.config import plans
from hoverpilot.emulator import Emulator, LinkServer


def run(plan: plans.Emulate) -> None:
    simulator = plan.simulator
    server = LinkServer(Emulator(factory.make_physics(simulator), simulator, plan.seed), plan.host, plan.port)
    with contextlib.suppress(KeyboardInterrupt):
        print(
            f"Emulating RealFlight Link on {server.host}:{server.port} ({simulator.physics}, "
            f"{simulator.clock}). Ctrl-C stops it."
        )
        server.serve()


COMMAND = cli.Command("emulate", __doc__, run, writes=())

if __name__ == "__main__":
    sys.exit(cli.run(COMMAND, sys.argv[1:]))
