"""All of MLflow. A store that is out of reach at the start is an error; one that fails later only warns."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hoverpilot.tracking.mirror import (
        log_exam,
        log_results,
        log_scorecard,
        log_start,
        log_study,
        run_name,
        run_tags,
    )
    from hoverpilot.tracking.models import fetch_model
    from hoverpilot.tracking.run import Run
    from hoverpilot.tracking.store import store_uri
    from hoverpilot.tracking.tracker import Tracker, fetch_sources

__all__ = [
    "Run",
    "Tracker",
    "fetch_model",
    "fetch_sources",
    "log_exam",
    "log_results",
    "log_scorecard",
    "log_start",
    "log_study",
    "run_name",
    "run_tags",
    "store_uri",
]
_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    # With MLflow's own values, a server that is down blocks for four minutes. One that is slow gets a minute.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "60",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}


def __getattr__(name: str) -> Any:
    """MLflow is imported at first use. It takes 1.3 s, which `fly` and a mistyped key need not wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    for variable, value in _ENVIRONMENT.items():
        os.environ.setdefault(variable, value)
    modules = [importlib.import_module(f"{__name__}.{part}") for part in ("tracker", "models", "mirror")]
    return next(getattr(module, name) for module in modules if hasattr(module, name))
