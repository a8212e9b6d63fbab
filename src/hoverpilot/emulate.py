"""Serve RealFlight Link on loopback, with the Hover Trainer's life cycle, until Ctrl-C.

  hoverpilot emulate
  hoverpilot emulate port=18084 simulator.physics=jsbsim simulator.airframe=giant
  hoverpilot emulate simulator.clock=lockstep simulator.quirks.reset_aircraft=ignored

Any Link client can fly it. host=0.0.0.0 opens it to the network, with no authentication.
"""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from hoverpilot import cli, factory
from hoverpilot.common.validation import Port, Seed
from hoverpilot.emulator import Emulator, LinkServer
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.study.plans import EmulatedSimulator, Plan, Unused, unused_in


@dataclass(frozen=True, kw_only=True)
class Emulate(Plan):
    simulator: EmulatedSimulator
    aircraft: Aircraft
    aircraft_file: Path | None
    host: str
    port: Port
    seed: Seed

    def unused(self) -> Unused:
        unused: Unused = {"out": "emulate writes nothing", "simulator.timeout_s": "only a client times out"}
        return unused_in(self.simulator) | unused | {"simulator.channels": "only a client sends them"}


def run(plan: Emulate) -> None:
    simulator = plan.simulator
    server = LinkServer(Emulator(factory.make_physics(simulator), simulator, plan.seed), plan.host, plan.port)
    with contextlib.suppress(KeyboardInterrupt):
        how = f"{simulator.physics}, {simulator.clock}"
        print(f"Emulating RealFlight Link on {server.host}:{server.port} ({how}). Ctrl-C stops it.")
        server.serve()


COMMAND = cli.Command(Emulate, run)

if __name__ == "__main__":
    cli.main("emulate")
