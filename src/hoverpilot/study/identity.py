"""What makes two runs one design, and whose scores a run's folder holds.

Runs are one design if all that shapes learning is equal but the seed: the config, the source of the user's
functions, and the design of the policy that they began from. A run is its design, its seed and its weights.
"""

import json
from pathlib import Path
from typing import Any

from hoverpilot.common import modules, run_folder
from hoverpilot.common.files import read_json
from hoverpilot.common.validation import Tree, flatten, is_under
from hoverpilot.study import records

DOES_NOT_SHAPE_LEARNING = (
    *("seed", "out", "resume", "rerun", "overrides", "experiment", "aircraft_file", "algo.steps", "pid"),
    *("scorecard", "episodes", "draws", "schedule.curve_points", "schedule.checkpoint_every_s"),
    "routine_features",  # which are counted in the observation
)


def design_of(folder: Path, plan: Tree) -> dict[str, Any]:
    """The settings that make a run's design, by dotted key."""
    settings = flatten(plan)
    features = settings["env.observation.features"]
    observed = [feature["function"] for feature in features]
    added = [feature for feature in plan["routine_features"] if feature["function"] not in observed]
    settings["env.observation.features"] = features + added
    if plan["schedule"]["keep"] == "best":  # the scorecard then chooses the policy
        settings["schedule.kept_by"] = sorted(records.final_exams(plan))
    settings["init"] = run_folder.record(folder).get("init_design", plan["init"])
    settings["ramp_steps"] = run_folder.record(folder).get(
        "ramp_steps"
    )  # training on does not stretch a ramp
    settings["code"] = code_of(folder)
    return {key: value for key, value in settings.items() if not is_under(key, *DOES_NOT_SHAPE_LEARNING)}


def key_of(design: dict[str, Any]) -> str:
    """Equal for one design, whether a number was stored as 1 or 1.0, and a key as null or not at all."""
    given = {key: value for key, value in design.items() if value is not None}
    return json.dumps(json.loads(json.dumps(given), parse_int=float), sort_keys=True)


def code_of(folder: Path) -> str | None:
    """A digest of the user's Python that a run or an evaluation kept. Comments and layout do not count."""
    source = folder / run_folder.SOURCE
    files = {path.relative_to(source).as_posix(): path.read_bytes() for path in source.rglob("*.py")}
    return records.digest({name: modules.meaning(text) for name, text in files.items()}) if files else None


def describe_init(policy: Path) -> str:
    """The same for every seed of one design. A policy that no run of ours made is a design of its own."""
    if not (policy / run_folder.CONFIG).is_file() or not has_its_weights(policy):
        return f"policy-{run_folder.fingerprint(policy)[:6]}"
    return run_folder.record(policy).get("design") or _describe(policy)


def record_weights(folder: Path, steps: int) -> None:
    """Say whose scores the folder holds. This record goes with the policy into MLflow."""
    checksum = run_folder.fingerprint(folder)
    run_folder.update_record(folder, design=_describe(folder), policy_sha256=checksum, steps=steps)


def steps_trained(folder: Path) -> int:
    record = (
        read_json(folder / run_folder.METRICS) if run_folder.finished(folder) else run_folder.record(folder)
    )
    return record.get("steps", 0)


def has_its_weights(folder: Path) -> bool:
    """False if the weights in a run's folder are not those that the run was examined with."""
    examined = run_folder.record(folder).get("policy_sha256")
    return examined is None or examined == run_folder.fingerprint(folder)


def _describe(folder: Path) -> str:
    plan = records.read_plan(folder)
    return f"{plan['name'] or plan['reward']['name']}-{records.digest(key_of(design_of(folder, plan)))}"
