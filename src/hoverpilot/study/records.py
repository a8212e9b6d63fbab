"""Reads back the plan that a run stored, as plain data, so that none of the code that it names runs."""

import hashlib
import json
import re
from pathlib import Path

import yaml

from hoverpilot import stored
from hoverpilot.common import modules, run_folder
from hoverpilot.common.files import require_small_yaml
from hoverpilot.common.validation import Tree
from hoverpilot.errors import FormatError


def read_plan(folder: Path, name: str = run_folder.CONFIG) -> Tree:
    try:
        require_small_yaml(folder / name)
        plan = stored.current_plan(yaml.load((folder / name).read_bytes(), yaml.CSafeLoader))
        conditions(plan)
    except (OSError, yaml.YAMLError, KeyError, TypeError, AttributeError) as error:
        raise FormatError(f"Cannot read {folder / name}: {error!r}") from None
    return plan


def place(plan: Tree) -> str:
    """Names an exam's scores."""
    return f"{plan['simulator']['name']}/{plan['exam']['name']}"


def conditions(plan: Tree) -> Tree:
    """The part of a plan that decides how hard its exam was."""
    flown = "aircraft" if plan["simulator"]["name"] == "twin" else "simulator"
    draws = {} if plan.get("draws", "exam") == "exam" else {"draws": plan["draws"]}
    exam = {key: value for key, value in plan["exam"].items() if key != "skip"}
    return {"exam": stored.comparable(exam), flown: stored.comparable(plan[flown]), **draws}


def final_exams(plan: Tree) -> dict[str, Tree]:
    """The conditions of each exam that follows training, by its place."""
    listed = [exam for exam in plan.get("scorecard", {}).values() if not exam.get("skip")]
    each = [plan | {"exam": exam} for exam in (*listed, plan["exam"])]
    return {place(one): conditions(one) for one in each}


def places(where: str, conditions: Tree) -> list[str]:
    """Ever more exact names for an exam's scores: plain, with its aircraft, and with a digest of it all."""
    simulator, _, exam = where.partition("/")
    link = conditions.get("simulator", {})
    flown = conditions.get("aircraft") or link.get(f"{link.get('physics')}_airframe") or {}
    aircraft = re.sub(r"[^\w-]", "_", flown.get("name") or Path(link.get("airframe") or "other").stem)
    return [where, f"{simulator}/{aircraft}/{exam}", f"{simulator}/{aircraft}-{digest(conditions)}/{exam}"]


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:6]


def functions(plan: Tree) -> list[str]:
    """The user's terms, features, endings and exam limits."""
    terms = plan.get("reward", {}).get("terms", {}).values()
    features = plan.get("env", {}).get("observation", {}).get("features", [])
    endings = plan.get("env", {}).get("terminations", {}).values()
    names = [
        part.get("function") or ""
        for part in (*terms, *features, *endings, *plan.get("routine_features", ()))
    ]
    for exam in (plan.get("exam", {}), *plan.get("scorecard", {}).values()):
        names += exam.get("at_most", {})
    return sorted({name for name in names if "." in name})


def code_names(plan: Tree) -> list[str]:
    """All that may be the user's Python: terms, features, a learner's class and a pilot."""
    learner, pilot = plan.get("algo", {}).get("learner"), str(plan.get("policy"))
    return [*functions(plan), *filter(None, [learner]), *re.findall(r"^[\w.]{2,}:\w+$", pilot)]


def edited_code(plan: Tree, source: Path) -> list[Path]:
    """The user's modules that differ from the copies in a run's `source` folder."""
    now = modules.sources(code_names(plan))
    return [
        path
        for place, path in modules.files(code_names(plan)).items()
        if (source / place).is_file()
        and modules.meaning((source / place).read_bytes()) != modules.meaning(now[place])
    ]
