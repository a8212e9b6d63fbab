"""What a run leaves in its out= folder."""

from collections.abc import Iterable
from pathlib import Path

from hoverpilot.files import read_json

CONFIG = "config.yaml"
CHECKPOINT = "checkpoint.safetensors"
CURVES = "curves.json"
METRICS = "metrics.json"  # written last, so it marks a finished run
RUN = "run.json"
AUDIT = "audit.json"
FLIGHTS = "flights"

Curves = dict[str, dict[str, list[float]]]


def as_curves(points: Iterable[tuple[str, float, int]]) -> Curves:
    curves: Curves = {}
    for key, value, step in points:
        curve = curves.setdefault(key, {"step": [], "value": []})
        curve["step"].append(step)
        curve["value"].append(value)
    return curves


def mlflow_run_id(folder: Path) -> str | None:
    return read_json(folder / RUN)["mlflow_run_id"] if (folder / RUN).is_file() else None
