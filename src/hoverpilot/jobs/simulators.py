"""Opens the simulator that a plan names: the twin, our emulator or RealFlight."""

import contextlib
from collections.abc import Callable, Iterator

from hoverpilot.common.background import logging_in_background
from hoverpilot.emulator import Emulator, LinkServer
from hoverpilot.emulator.direct import DirectClient, needs_a_socket
from hoverpilot.emulator.settings import Hold
from hoverpilot.envs.base import HoverEnv
from hoverpilot.envs.realflight import Client, RealFlightEnv
from hoverpilot.envs.settings import Task
from hoverpilot.envs.twin import TwinEnv
from hoverpilot.link import RFLinkClient
from hoverpilot.physics.conditions import Conditions
from hoverpilot.physics.custom import CustomPhysics
from hoverpilot.physics.jsbsim.model import JsbsimPhysics
from hoverpilot.physics.single import Physics, TwinPhysics
from hoverpilot.plans.base import EmulatedSimulator, RealFlightSimulator, Simulator, TwinSimulator

Radio = Callable[[], Hold]  # a person at the emulator's transmitter


def make_physics(simulator: EmulatedSimulator) -> Physics:
    if simulator.has_custom_physics:
        return CustomPhysics(simulator.physics)
    if simulator.jsbsim_airframe is not None:
        return JsbsimPhysics(simulator.jsbsim_airframe)
    assert simulator.twin_airframe is not None
    return TwinPhysics(simulator.twin_airframe.parameters, simulator.quirks.enabled_controls)


@contextlib.contextmanager
def open_link(
    simulator: EmulatedSimulator | RealFlightSimulator,
    seed: int,
    conditions: Conditions,
    radio: Radio | None = None,
) -> Iterator[tuple[RFLinkClient, Physics | None]]:
    """A client, and the physics behind it if they are ours. The transmitter is given back on the way out."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(logging_in_background())
        physics: Physics | None = None
        if isinstance(simulator, EmulatedSimulator):
            emulator, physics = _make_emulator(simulator, seed, conditions, radio)
            server = stack.enter_context(LinkServer(emulator))
            host, port = server.host, server.port
        else:
            host, port = simulator.host, simulator.port
        client = RFLinkClient(host, port, simulator.timeout_s, simulator.channels)
        stack.callback(client.close)
        yield client, physics


@contextlib.contextmanager
def open_client(
    simulator: EmulatedSimulator | RealFlightSimulator,
    seed: int,
    conditions: Conditions,
    radio: Radio | None = None,
) -> Iterator[tuple[Client, Physics | None]]:
    """Like `open_link`, but it reaches the emulator with no socket where that makes no difference."""
    if isinstance(simulator, EmulatedSimulator) and not needs_a_socket(simulator):
        emulator, physics = _make_emulator(simulator, seed, conditions, radio)
        yield DirectClient(emulator, simulator.channels), physics
    else:
        with open_link(simulator, seed, conditions, radio) as opened:
            yield opened


def _make_emulator(
    simulator: EmulatedSimulator, seed: int, conditions: Conditions, radio: Radio | None
) -> tuple[Emulator, Physics]:
    physics = make_physics(simulator)
    return Emulator(
        physics, simulator, seed, conditions.disturbance, catch=conditions.catch, radio=radio
    ), physics


@contextlib.contextmanager
def open_env(simulator: Simulator, task: Task, seed: int, radio: Radio | None = None) -> Iterator[HoverEnv]:
    if isinstance(simulator, TwinSimulator):
        env = TwinEnv(task)
        env.reset(seed=seed)
        yield env
    else:
        with open_link(simulator, seed, task.env.conditions, radio) as (client, _):
            yield RealFlightEnv(task, lambda: client)
