"""Reads back the plan that a run stored, as plain data, so that none of the code that it names runs."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from hoverpilot.common import run_folder, user_code
from hoverpilot.common.files import SAFE_LOADER, require_small_yaml
from hoverpilot.common.validation import parse, plain
from hoverpilot.errors import FormatError
from hoverpilot.learning.algorithm import Algorithm

Tree = dict[str, Any]
_UNUSED: list[tuple[str, object]] = [
    *[("transmitter", []), ("routine", None), ("max_error_rms_m", None), ("spin_settle_s", 0)],
    *[("cold", 0), ("cold_room_m", 0.64), ("windy", None)],
]


def read_plan(folder: Path, name: str = run_folder.CONFIG) -> Tree:
    try:
        require_small_yaml(folder / name)
        plan = yaml.load((folder / name).read_bytes(), SAFE_LOADER)
        conditions(plan)
        if plan["algo"]["fitted"]:  # release 1c1a4a4 stored its presets, and not what they made of the rest
            with user_code.reading(folder):
                plan["algo"] = plain(
                    parse(Algorithm, plan["algo"], folder / name).settled(
                        over_link=plan["simulator"]["name"] != "twin",
                        on_a_fit=bool(plan["aircraft"]["uncertainty"]),
                        was_set=lambda key: names_any(plan["overrides"], key),
                    )
                )
            plan["episodes"] = plan["episodes"] or usual_episodes(plan["simulator"]["name"] != "twin")
    except (OSError, yaml.YAMLError, KeyError, TypeError) as error:
        raise FormatError(f"Cannot read {folder / name}: {error!r}") from None
    return plan


def usual_episodes(over_link: bool) -> int:
    return 10 if over_link else 100


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~").partition("@")[0].replace("/", ".")


def names_any(overrides: Sequence[str], *keys: str) -> bool:
    """Whether an override sets one of `keys`, or something under one."""
    return any(f"{key_of(given)}.".startswith(f"{key}.") for given in overrides for key in keys)


def place(plan: Tree) -> str:
    """Names an exam's scores."""
    return f"{plan['simulator']['name']}/{plan['exam']['name']}"


def conditions(plan: Tree) -> Tree:
    """The part of a plan that decides how hard its exam was."""
    flown = "aircraft" if plan["simulator"]["name"] == "twin" else "simulator"
    draws = {} if plan.get("draws", "exam") == "exam" else {"draws": plan["draws"]}
    # Keys that a release lacked count only where they are used, so that its results still compare.
    return {"exam": _without_unused(plan["exam"]), flown: _without_unused(plan[flown]), **draws}


def _without_unused(part: Tree) -> Tree:
    kept = {key: value for key, value in part.items() if (key, value) not in _UNUSED}
    return {key: _without_unused(value) if key == "conditions" else value for key, value in kept.items()}


def own_exams(plan: Tree) -> dict[str, Tree]:
    """The conditions of each exam that follows training, by its place."""
    each = [plan | {"exam": exam} for exam in (plan["exam"], *plan.get("scorecard", {}).values())]
    return {place(one): conditions(one) for one in each}


def places(where: str, conditions: Tree) -> list[str]:
    """Ever more exact names for an exam's scores: plain, with its aircraft, and with a digest of it all."""
    simulator, _, exam = where.partition("/")
    link = conditions.get("simulator", {})
    flown = conditions.get("aircraft") or link.get(f"{link.get('physics')}_airframe") or {}
    aircraft = re.sub(r"[^\w-]", "_", flown.get("name") or Path(link.get("airframe") or "other").stem)
    digest = hashlib.sha256(json.dumps(conditions, sort_keys=True).encode()).hexdigest()[:6]
    return [where, f"{simulator}/{aircraft}/{exam}", f"{simulator}/{aircraft}-{digest}/{exam}"]


def functions(plan: Tree) -> list[str]:
    """The user's own terms and features."""
    terms = plan.get("reward", {}).get("terms", {}).values()
    features = plan.get("env", {}).get("observation", {}).get("features", [])
    return sorted({name for part in (*terms, *features) if "." in (name := part.get("function") or "")})
