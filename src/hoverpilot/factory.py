"""Builds what a plan names: envs and the emulator. Gymnasium's entry points are here."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode, VectorEnv

from hoverpilot import config
from hoverpilot.common.background import logging_in_background
from hoverpilot.emulator import Emulator, LinkServer
from hoverpilot.emulator.settings import Hold
from hoverpilot.envs.base import METADATA, HoverEnv
from hoverpilot.envs.realflight import Client, RealFlightEnv
from hoverpilot.envs.settings import Task
from hoverpilot.envs.twin import TwinEnv, TwinVectorEnv
from hoverpilot.errors import ConfigError
from hoverpilot.link import RFLinkClient
from hoverpilot.physics.conditions import Conditions
from hoverpilot.physics.jsbsim.model import JsbsimPhysics
from hoverpilot.physics.single import Physics, TwinPhysics
from hoverpilot.study.plans import EmulatedSimulator, RealFlightSimulator, Simulator, TwinSimulator

Radio = Callable[[], Hold]  # a person at the emulator's transmitter


def make_realflight_env(
    host: str | None = None,
    port: int | None = None,
    client_factory: Callable[[], Client] | None = None,
    overrides: Sequence[str] = (),
    config_dir: Path | str | None = None,
    render_mode: str | None = None,
    channels: Mapping[str, float | str] | None = None,
) -> RealFlightEnv:
    if client_factory and channels:
        raise ConfigError("channels= is for our own client. Give them to the one that client_factory makes.")
    task = config.load_task(overrides, config_dir)
    make_client = client_factory or (lambda: RFLinkClient(host, port, channels=channels or {}))
    return RealFlightEnv(task, make_client, render_mode)


def make_twin_env(
    overrides: Sequence[str] = (), config_dir: Path | str | None = None, render_mode: str | None = None
) -> TwinEnv:
    return TwinEnv(config.load_task(overrides, config_dir), render_mode)


def make_twin_vector_env(
    num_envs: int = 1,
    overrides: Sequence[str] = (),
    config_dir: Path | str | None = None,
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
) -> VectorEnv:
    if render_mode in ("human", "rgb_array_list"):  # for which Gymnasium wraps each single env
        settings: dict[str, Any] = {
            "overrides": overrides,
            "config_dir": config_dir,
            "render_mode": render_mode,
        }
        modes = {"autoreset_mode": autoreset_mode}
        return gymnasium.make_vec("HoverPilot/Twin-v0", num_envs, "sync", modes, **settings)
    return TwinVectorEnv(config.load_task(overrides, config_dir), num_envs, render_mode, autoreset_mode)


for _entry_point in (make_realflight_env, make_twin_env):
    vars(_entry_point)["metadata"] = METADATA  # where gymnasium.make looks for the render modes


def make_emulator(overrides: Sequence[str] = (), **options: Any) -> LinkServer:
    """An emulator on a free loopback port, set up as `emulate` would. Use it in a `with`."""
    plan = config.load_plan("emulate", overrides)
    return LinkServer(Emulator(make_physics(plan.simulator), plan.simulator, plan.seed, **options))


def make_physics(simulator: EmulatedSimulator) -> Physics:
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
        physics = None
        if isinstance(simulator, EmulatedSimulator):
            physics = make_physics(simulator)
            disturbance, catch = conditions.disturbance, conditions.catch
            emulator = Emulator(physics, simulator, seed, disturbance, catch=catch, radio=radio)
            server = stack.enter_context(LinkServer(emulator))
            host, port = server.host, server.port
        else:
            host, port = simulator.host, simulator.port
        client = RFLinkClient(host, port, simulator.timeout_s, simulator.channels)
        stack.callback(client.close)
        yield client, physics


@contextlib.contextmanager
def open_env(simulator: Simulator, task: Task, seed: int, radio: Radio | None = None) -> Iterator[HoverEnv]:
    if isinstance(simulator, TwinSimulator):
        env = TwinEnv(task)
        env.reset(seed=seed)
        yield env
    else:
        with open_link(simulator, seed, task.env.conditions, radio) as (client, _):
            yield RealFlightEnv(task, lambda: client)
