"""Reads back what a run stored, as plain data, so that none of the code that it names runs."""

import re
from pathlib import Path

import yaml

from hoverpilot import stored
from hoverpilot.common import modules, run_folder
from hoverpilot.common.files import read_json, require_small_yaml, write_json
from hoverpilot.common.validation import Tree
from hoverpilot.errors import ConfigError, FormatError
from hoverpilot.study import keys


def read_plan(folder: Path, name: str = run_folder.CONFIG) -> Tree:
    try:
        require_small_yaml(folder / name)
        plan = yaml.load((folder / name).read_bytes(), yaml.CSafeLoader)
        if "algo" in plan or name == run_folder.CONFIG:
            keys.final_exams(stored.current_plan(plan, run_folder.record(folder)))
    except (OSError, yaml.YAMLError, KeyError, TypeError, AttributeError) as error:
        raise FormatError(f"Cannot read {folder / name}: {error!r}") from None
    return plan


def save_list(study: Path, plans: dict[Path, Tree]) -> None:
    """The runs that a study wants, by their folders."""
    write_json(study / run_folder.PLANS, {one.relative_to(study).as_posix(): plans[one] for one in plans})


def read_list(study: Path) -> dict[Path, Tree]:
    """With any other training run that is in the folder, such as one that was copied there."""
    listed = read_json(study / run_folder.PLANS) if (study / run_folder.PLANS).is_file() else {}
    plans = {study / name: stored.current_plan(plan, {}) for name, plan in listed.items()}
    if outside := [folder for folder in plans if not folder.resolve().is_relative_to(study.resolve())]:
        raise FormatError(f"{study / run_folder.PLANS} lists {outside[0]}, which is outside its folder.")
    others = [one for one in run_folder.containing(study, run_folder.CONFIG) if one not in plans]
    return plans | {folder: read_plan(folder) for folder in others}


def finished_runs(study: Path) -> list[Path]:
    if found := [one for one in run_folder.containing(study, run_folder.CONFIG) if run_folder.finished(one)]:
        return found
    raise ConfigError(f"runs={study} holds no finished training run.")


def kept_sources(folder: Path) -> dict[str, bytes]:
    """The YAML and the user's Python that it began with, by place."""
    source = folder / run_folder.SOURCE
    kept = [path for path in source.rglob("*") if path.suffix in (".py", ".yaml")]
    return {path.relative_to(source).as_posix(): path.read_bytes() for path in kept}


def design_of(policy: Path) -> str:
    """The same for every seed of one design. A policy that no run of ours made is a design of its own."""
    if not (policy / run_folder.CONFIG).is_file() or not run_folder.has_its_weights(policy):
        return f"policy-{run_folder.fingerprint(policy)[:6]}"
    if design := run_folder.record(policy).get("design"):  # a policy in MLflow comes without its sources
        return design
    plan = read_plan(policy)
    digest = keys.digest(keys.training(plan, kept_sources(policy)))
    return f"{plan['name'] or plan['reward']['name']}-{digest}"


def functions(plan: Tree) -> list[str]:
    """The user's terms, features, endings and exam limits."""
    terms = plan.get("reward", {}).get("terms", {}).values()
    features = plan.get("env", {}).get("observation", {}).get("features", [])
    endings = plan.get("env", {}).get("terminations", {}).values()
    parts = *terms, *features, *endings, *plan.get("routine_features", ())
    names = [part.get("function") or "" for part in parts]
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
    files = modules.files(code_names(plan))
    kept = {place: (source / place).read_bytes() for place in files if (source / place).is_file()}
    return [files[place] for place in kept if modules.meaning(kept[place]) != modules.meaning(now[place])]
