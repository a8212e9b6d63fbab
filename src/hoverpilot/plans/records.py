"""Reads back what a run stored, as plain data, so that none of the code that it names runs."""

import re
from pathlib import Path

import yaml

from hoverpilot.common import modules, run_folder
from hoverpilot.common.files import read_json, require_small_yaml
from hoverpilot.common.validation import Tree, flatten, is_under
from hoverpilot.errors import FormatError
from hoverpilot.plans import keys, migrations


def read_plan(folder: Path, name: str = run_folder.CONFIG) -> Tree:
    """The plan that is stored in a folder, in today's form."""
    try:
        require_small_yaml(folder / name)
        plan = yaml.load((folder / name).read_bytes(), yaml.CSafeLoader)
        if "algo" in plan or name == run_folder.CONFIG:
            keys.final_exams(migrations.current_plan(plan, run_folder.record(folder)))
    except (OSError, yaml.YAMLError, KeyError, TypeError, AttributeError) as error:
        raise FormatError(f"Cannot read {folder / name}: {error!r}") from None
    return plan


def evaluation_plan(folder: Path) -> Tree:
    """The plan of an `evaluate` output. It is empty for the first release, which saved none."""
    name = run_folder.plan_file("evaluate")
    return read_plan(folder, name) if (folder / name).is_file() else {}


def exam_record(folder: Path) -> Tree:
    """The exam.json of an `evaluate` output, in today's form."""
    return migrations.current_exam_record(read_json(folder / run_folder.EXAM), evaluation_plan(folder))


def kept_code(folder: Path, plan: Tree) -> dict[str, bytes]:
    """The user's Python that a run began with, by place. Other files in its source/ do not count."""
    return modules.sources(code_names(plan), folder / run_folder.SOURCE)


def kept_sources(folder: Path, plan: Tree) -> dict[str, bytes]:
    """The user's Python and the YAML that a run began with, by place."""
    source = folder / run_folder.SOURCE
    designs = {
        path.relative_to(source).as_posix(): path.read_bytes() for path in source.glob("conf/**/*.yaml")
    }
    return designs | kept_code(folder, plan)


def training_key(folder: Path, plan: Tree) -> Tree:
    return keys.training(plan, kept_code(folder, plan))


def design_of(policy: Path) -> str:
    """A name that every seed of one design shares. A policy from elsewhere is a design of its own."""
    if not (policy / run_folder.CONFIG).is_file() or not run_folder.has_its_weights(policy):
        return f"policy-{run_folder.fingerprint(policy)[:6]}"
    if design := run_folder.record(policy).get("design"):  # a policy in MLflow comes without its sources
        return design
    plan = read_plan(policy)
    digest = keys.digest(training_key(policy, plan))
    return f"{plan['name'] or plan['reward']['name']}-{digest}"


def functions(plan: Tree) -> list[str]:
    """The names of the user's terms, features, endings and exam limits. The plan need not be checked yet."""
    settings, names = flatten(plan), []
    for key, value in settings.items():
        if key.endswith(".function") and ".params." not in key:
            names.append(value)
        elif key in ("env.observation.features", "routine_features") and isinstance(value, list):
            names += [feature.get("function") for feature in value if isinstance(feature, dict)]
        elif ".at_most." in key and is_under(key, "exam", "scorecard"):
            names.append(key.partition(".at_most.")[2])
    return sorted({name for name in names if isinstance(name, str) and "." in name})


def makers(plan: Tree) -> list[str]:
    """The names of the user's functions that make a pilot or a simulator."""
    names = [str(plan.get("policy")), str(plan.get("simulator", {}).get("physics"))]
    return [name for name in names if re.fullmatch(r"[\w.]{2,}:\w+", name)]


def code_names(plan: Tree) -> list[str]:
    """Every name that may be of the user's Python."""
    learner = plan.get("algo", {}).get("learner")
    return [*functions(plan), *([str(learner)] if learner else []), *makers(plan)]


def edited_code(plan: Tree, source: Path) -> list[Path]:
    """The user's modules that differ from the copies in a run's `source` folder."""
    now = modules.sources(code_names(plan))
    files = modules.files(code_names(plan))
    kept = {place: (source / place).read_bytes() for place in files if (source / place).is_file()}
    return [files[place] for place in kept if modules.meaning(kept[place]) != modules.meaning(now[place])]
