"""Teach an RC airplane to hover. Importing the package registers its Gymnasium envs."""

from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from hoverpilot.autopilot import Autopilot

__all__ = ["Autopilot"]

gymnasium.register(
    "HoverPilot/RealFlight-v0", entry_point="hoverpilot.factory:make_realflight_env", nondeterministic=True
)
gymnasium.register(
    "HoverPilot/Twin-v0",
    entry_point="hoverpilot.factory:make_twin_env",
    vector_entry_point="hoverpilot.factory:make_twin_vector_env",
)


def __getattr__(name: str) -> Any:
    if name != "Autopilot":
        raise AttributeError(f"module 'hoverpilot' has no attribute {name!r}")
    from hoverpilot.autopilot import Autopilot  # only now, so that importing the package stays quick

    return Autopilot
