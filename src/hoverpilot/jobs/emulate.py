"""The job of `emulate`: makes a Link server."""

from dataclasses import dataclass
from pathlib import Path

from hoverpilot.common.validation import Port, Seed
from hoverpilot.emulator import Emulator, LinkServer
from hoverpilot.jobs.simulators import make_physics
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.plans.base import EmulatedSimulator, Plan, Unused, unused_in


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


def make_server(plan: Emulate) -> LinkServer:
    emulator = Emulator(make_physics(plan.simulator), plan.simulator, plan.seed)
    return LinkServer(emulator, plan.host, plan.port)
