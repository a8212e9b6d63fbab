"""Checks `resume=`. Overrides go on top of the stored plan, and may change only keys marked MAY_CHANGE."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from hoverpilot.common import run_folder
from hoverpilot.common.marks import MAY_CHANGE, marked
from hoverpilot.common.validation import Tree, is_under
from hoverpilot.errors import ConfigError
from hoverpilot.plans import keys, migrations, records
from hoverpilot.plans.training import TrainingPlan

P = TypeVar("P", bound=TrainingPlan)


def require_same_run(plan: Any) -> None:
    """Raises unless the plan has the config, the code and the weights of the run that it resumes."""
    folder = plan.resume
    if plan.out.resolve() != folder.resolve():
        raise ConfigError(
            "resume= continues a run in its own folder, so out= cannot apply. Copy the folder first."
        )
    require_same_settings(plan, stored := _stored(plan))
    require_same_code(stored, folder)
    run_folder.require_resumable(folder)
    if not run_folder.has_its_weights(folder):
        raise ConfigError(
            f"The weights in {folder} are not this run's. `train init={folder}` starts from them."
        )


def require_no_less(plan: Any, *names: str) -> None:
    """Raises if any of these keys is smaller than it was."""
    stored = _stored(plan)
    for name in names:
        before, now = stored.get(name, 0), getattr(plan, name)
        if before == "auto" and now != "auto":
            raise ConfigError(f"resume={plan.resume} has {name}=auto, so a number would leave runs out.")
        if now != "auto" and now < before:
            raise ConfigError(f"resume={plan.resume} has {name}={before}, which can only grow.")


def require_more(plan: Any, *names: str) -> None:
    """Raises if the run has finished, and none of these keys has grown."""
    done = _stored(plan)
    if run_folder.finished(plan.resume) and all(getattr(plan, name) <= done[name] for name in names):
        name = names[0]
        raise ConfigError(
            f"resume={plan.resume} has finished its {done[name]} {name}. Give a larger {name}= to go on."
        )


def with_history(plan: P) -> P:
    """The plan, marked as extended if it goes on from work in its folder that was given fewer steps."""
    file = run_folder.plan_file(plan.command)
    stored = records.read_plan(plan.out, file) if (plan.out / file).is_file() else {"steps": plan.steps}
    first = stored.get("extended_from") or stored["steps"]
    return replace(plan, extended_from=first if 0 < first < plan.steps else None)


def require_same_settings(plan: Any, stored: Tree) -> None:
    kind: Any = type(plan)
    may_change, before = marked(kind, MAY_CHANGE), kind.from_tree(stored | {"out": plan.out})
    for key in keys.differing([before.to_tree(), plan.to_tree()]):
        if not is_under(key, *may_change):
            allowed = [one for one in may_change if one not in ("overrides", "extended_from", "algo.steps")]
            raise ConfigError(
                f"resume= continues a run with its own config, so a change to {key} cannot apply. Only "
                f"these can change: {', '.join(allowed)}. For that change, begin again without resume=."
            )


def require_same_code(stored: Tree, folder: Path) -> None:
    source = migrations.source_of(folder)
    if edited := records.edited_code(stored, source):
        raise ConfigError(
            f"{edited[0]} has changed since this run began, which makes it another design. To go on with the "
            f"code as it was, use --config-dir {source}; to use the new code, begin again without resume=."
        )


def _stored(plan: Any) -> Tree:
    return records.read_plan(plan.resume, run_folder.plan_file(plan.command))
