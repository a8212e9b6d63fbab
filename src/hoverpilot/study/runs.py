"""What a run leaves in its out= folder."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hoverpilot.files import read_json, write_json
from hoverpilot.pilots.policy import WEIGHTS

CONFIG = "config.yaml"
CHECKPOINT = "checkpoint.safetensors"
CURVES = "curves.json"
METRICS = "metrics.json"  # written last, so it marks a finished run
RUN = "run.json"
EXAM = "exam.json"  # in an `evaluate` output: whose scores these are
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


def unfinish(folder: Path) -> None:
    """A run that goes on will sit its exam again, so the last one no longer describes its policy."""
    (folder / METRICS).unlink(missing_ok=True)
    shutil.rmtree(folder / FLIGHTS, ignore_errors=True)


def trained_steps(folder: Path) -> int:
    return read_json(folder / METRICS).get("steps", 0) if (folder / METRICS).is_file() else 0


def fingerprint(folder: Path) -> str:
    """Identifies a policy wherever its folder is moved."""
    return hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()


def note_exam(folder: Path, policy: Path | None, where: str, config: dict[str, Any]) -> None:
    write_json(
        folder / EXAM,
        {"policy_sha256": policy and fingerprint(policy), "where": where, "sitting": sitting(config)},
    )


def sitting(config: dict[str, Any]) -> dict[str, Any]:
    """The part of a config that decides how hard its exam was."""
    flown = "aircraft" if config["simulator"]["name"] == "twin" else "simulator"
    return {"exam": config["exam"], flown: config[flown]}
