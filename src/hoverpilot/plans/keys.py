"""A plan's two keys, derived from the marks on its dataclass. They read plain data, and run no user's code.

Runs with one training key are one design, in which a seed counts once. Scores with one exam key may be ranked
or pooled.
"""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path

from hoverpilot.common import modules
from hoverpilot.common.marks import NOT_EXAM, NOT_TRAINING, marked
from hoverpilot.common.validation import Tree, flatten
from hoverpilot.plans.training import TrainingPlan


def training(plan: Tree, sources: Mapping[str, bytes], kind: type = TrainingPlan) -> Tree:
    """The training key: every setting that shapes learning but the seed, by dotted key.

    For a plan that does not train, the key covers all that shapes its result.
    """
    key = flatten(without(plan, marked(kind, NOT_TRAINING)))
    if plan.get("init_design"):
        key["init"] = plan["init_design"]
    if plan.get("flights_sha256"):
        key["flights"] = key.pop("flights_sha256")[:8]
    if key.get("schedule.keep") == "best":  # the scorecard then chooses the policy
        key["schedule.kept_by"] = digest(final_exams(plan))
    return key | {"code": code(sources)}


def exam(plan: Tree) -> Tree:
    """The exam key: every setting that shapes the task of `exam`, in a training or an evaluation plan."""
    shared = {one.name: plan[one.name] for one in fields(TrainingPlan) if one.name in plan}
    ignored = [*marked(TrainingPlan, NOT_EXAM), "exam.skip"]
    if plan["simulator"]["name"] != "twin":  # which flies an aircraft of its own
        ignored.append("aircraft")
    return {"draws": "exam"} | without(shared, ignored)


def code(sources: Mapping[str, bytes]) -> str | None:
    """A digest of the user's Python, in which comments and layout do not count."""
    python = {place: modules.meaning(text) for place, text in sources.items() if place.endswith(".py")}
    return digest(python) if python else None


def without(tree: Tree, dotted_keys: Sequence[str], prefix: str = "") -> Tree:
    return {
        name: without(value, dotted_keys, f"{prefix}{name}.") if isinstance(value, dict) else value
        for name, value in tree.items()
        if f"{prefix}{name}" not in dotted_keys
    }


def spelling(key: Tree) -> str:
    """A key as text, which is the same for 1 and 1.0, and for a setting that is null or absent."""
    given = {name: value for name, value in flatten(key).items() if value is not None}
    return json.dumps(json.loads(json.dumps(given), parse_int=float), sort_keys=True)


def digest(key: Tree) -> str:
    """A checksum of a key that is short enough for a name."""
    return hashlib.sha256(spelling(key).encode()).hexdigest()[:6]


def differing(keys: Sequence[Tree]) -> list[str]:
    """The dotted names of the settings that are not the same in all."""
    flat = [flatten(key) for key in keys]
    names = dict.fromkeys(name for key in flat for name in key)
    return [name for name in names if any(key.get(name) != flat[0].get(name) for key in flat)]


def place(plan: Tree) -> str:
    """The name under which an exam's scores go, such as twin/calm."""
    return f"{plan['simulator']['name']}/{plan['exam']['name']}"


def places(key: Tree) -> list[str]:
    """Three ever more exact names for an exam's scores: plain, with its aircraft, and with a digest."""
    simulator, name = key["simulator"], key["exam"]["name"]
    flown = key.get("aircraft") or simulator.get(f"{simulator.get('physics')}_airframe") or {}
    aircraft = re.sub(r"[^\w-]", "_", flown.get("name") or Path(simulator.get("airframe") or "other").stem)
    where = f"{simulator['name']}/{aircraft}"
    return [place(key), f"{where}/{name}", f"{where}-{digest(key)}/{name}"]


def final_exams(plan: Tree) -> dict[str, Tree]:
    """The key of each exam that follows training, by its place."""
    if plan.get("episodes") == 0:
        return {}
    listed = [one for one in plan.get("scorecard", {}).values() if not one.get("skip")]
    each = [exam(plan | {"exam": one}) for one in (*listed, plan["exam"])]
    return {place(key): key for key in each}
