"""Serve RealFlight Link on loopback, with the Hover Trainer's life cycle, until Ctrl-C.

  hoverpilot emulate
  hoverpilot emulate port=18084 simulator.physics=jsbsim simulator.airframe=giant
  hoverpilot emulate simulator.clock=lockstep simulator.quirks.reset_aircraft=ignored

Any Link client can fly it. host=0.0.0.0 opens it to the network, with no authentication.
"""

import contextlib
from pathlib import Path

from hoverpilot import cli, factory, schema
from hoverpilot.emulator import Emulator, LinkServer

Config = schema.Emulate
WRITES = ()


def run(settings: Config, out: Path) -> None:
    simulator = settings.simulator
    server = LinkServer(
        Emulator(factory.make_physics(simulator), simulator, settings.seed), settings.host, settings.port
    )
    with contextlib.suppress(KeyboardInterrupt):
        print(
            f"Emulating RealFlight Link on {server.host}:{server.port} ({simulator.physics}, "
            f"{simulator.clock}). Ctrl-C stops it."
        )
        server.serve()


if __name__ == "__main__":
    cli.main("emulate")
