"""Makes an env or an emulator from overrides. Gymnasium's entry points are here."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode, VectorEnv

from hoverpilot import config
from hoverpilot.emulator import Emulator, LinkServer
from hoverpilot.envs.base import METADATA
from hoverpilot.envs.realflight import Client, RealFlightEnv
from hoverpilot.envs.twin import TwinEnv, TwinVectorEnv
from hoverpilot.errors import ConfigError
from hoverpilot.jobs.simulators import make_physics
from hoverpilot.link import RFLinkClient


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
