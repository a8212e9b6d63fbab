"""A run's curves, as points and as curves.json."""

from pathlib import Path

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_json

Point = tuple[str, float, int]  # key, value, step


def write_curves(out: Path, points: list[Point]) -> None:
    curves: dict[str, dict[str, list[float]]] = {}
    for key, value, step in points:
        curve = curves.setdefault(key, {"step": [], "value": []})
        curve["step"].append(step)
        curve["value"].append(value)
    write_json(out / run_folder.CURVES, curves)


def read_points(out: Path) -> list[Point]:
    curves = read_json(out / run_folder.CURVES) if (out / run_folder.CURVES).is_file() else {}
    return [
        (key, value, step)
        for key, curve in curves.items()
        for step, value in zip(curve["step"], curve["value"], strict=True)
    ]
