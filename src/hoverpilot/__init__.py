"""Teach an RC airplane to hover. Importing the package registers its Gymnasium envs."""

import importlib
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Until a command has set its own handler, Ctrl-C would print a traceback from the slow imports.
_program = sys.orig_argv[-len(sys.argv)].partition(".")[0] if sys.argv[0] == "-m" else Path(sys.argv[0]).stem
if _program == "hoverpilot" and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

import gymnasium  # noqa: E402

if TYPE_CHECKING:
    from hoverpilot.autopilot import Autopilot
    from hoverpilot.studies.study import Study

__all__ = ["Autopilot", "Study"]
_MODULES = {"Autopilot": "hoverpilot.autopilot", "Study": "hoverpilot.studies.study"}

gymnasium.register(
    "HoverPilot/RealFlight-v0", entry_point="hoverpilot.factory:make_realflight_env", nondeterministic=True
)
gymnasium.register(
    "HoverPilot/Twin-v0",
    entry_point="hoverpilot.factory:make_twin_env",
    vector_entry_point="hoverpilot.factory:make_twin_vector_env",
)


def __getattr__(name: str) -> Any:
    """Imports them only when asked, so that importing the package stays quick."""
    if name not in _MODULES:
        raise AttributeError(f"module 'hoverpilot' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)
