"""`resume=`: overrides go on top of the stored plan, and may change only the keys that are marked so."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from hoverpilot.common import modules, run_folder
from hoverpilot.common.marks import MAY_CHANGE, marked
from hoverpilot.common.validation import Tree, flatten, is_under, with_changes
from hoverpilot.config import named_files, policies
from hoverpilot.config.overrides import key_of
from hoverpilot.errors import ConfigError
from hoverpilot.study import keys, records


def require_same_run(plan: Any) -> None:
    """The same config, code and weights."""
    folder = plan.resume
    if plan.out.resolve() != folder.resolve():
        raise ConfigError(
            "resume= continues a run in its own folder, so out= cannot apply. Copy the folder first."
        )
    _require_same_settings(plan, stored := _stored(plan))
    _require_same_code(stored, folder)
    run_folder.require_resumable(folder)
    if not run_folder.has_its_weights(folder):
        raise ConfigError(
            f"The weights in {folder} are not this run's. `train init={folder}` starts from them."
        )


def require_no_less(plan: Any, *names: str) -> None:
    stored = _stored(plan)
    for name in names:
        before, now = stored.get(name, 0), getattr(plan, name)
        if before == "auto" and now != "auto":
            raise ConfigError(f"resume={plan.resume} has {name}=auto, so a number would leave runs out.")
        if now != "auto" and now < before:
            raise ConfigError(f"resume={plan.resume} has {name}={before}, which can only grow.")


def require_more(plan: Any, *names: str) -> None:
    """A run that has finished goes on only if one of these keys has grown."""
    done = _stored(plan)
    if run_folder.finished(plan.resume) and all(getattr(plan, name) <= done[name] for name in names):
        name = names[0]
        raise ConfigError(
            f"resume={plan.resume} has finished its {done[name]} {name}. Give a larger {name}= to go on."
        )


def runs_of_sweep(asked: Any) -> list[Any]:
    """The plans that a sweep has saved, with the changes that were typed. `asked` is the first of them."""
    kind: Any = type(asked)
    sweep = asked.resume.resolve()
    listed = records.read_list(sweep)
    first = next(iter(listed.values()))
    _require_same_settings(replace(asked, seed=first["seed"]), first)
    typed = [key_of(one).replace("algo.steps", "steps") for one in asked.overrides]
    changes = {
        key: value
        for key, value in flatten(asked.to_tree()).items()
        if is_under(key, *typed) and is_under(key, *marked(kind, MAY_CHANGE))
    }
    plans = []
    for folder, stored in listed.items():
        kept = folder if (folder / run_folder.SOURCE).is_dir() else sweep
        named_files.require_code(stored, kept)
        _require_same_code(stored, kept)
        earlier = {"earlier_steps": [*stored.get("earlier_steps", ()), stored["steps"]]}
        plan = kind.from_tree(with_changes(stored, changes) | earlier | {"out": folder, "resume": folder})
        its_yaml = {place: text for place, text in records.kept_sources(kept).items() if ".yaml" in place}
        plan = with_init_design(plan)
        plans.append(replace(plan, sources=its_yaml | modules.sources(records.code_names(stored))))
    return plans


def with_init_design(plan: Any) -> Any:
    """Release 7020eef saved it only with a run that had begun."""
    folder = policies.folder(plan.init) if plan.init and not plan.init_design else None
    return replace(plan, init_design=records.design_of(folder)) if folder and folder.is_dir() else plan


def _require_same_settings(plan: Any, stored: Tree) -> None:
    kind: Any = type(plan)
    may_change, before = marked(kind, MAY_CHANGE), kind.from_tree(stored | {"out": plan.out})
    for key in keys.differing([before.to_tree(), plan.to_tree()]):
        if not is_under(key, *may_change):
            allowed = [one for one in may_change if one not in ("overrides", "earlier_steps", "algo.steps")]
            raise ConfigError(
                f"resume= continues a run with its own config, so a change to {key} cannot apply. Only "
                f"these can change: {', '.join(allowed)}. For that change, begin again without resume=."
            )


def _require_same_code(stored: Tree, folder: Path) -> None:
    source = run_folder.source_of(folder)
    if edited := records.edited_code(stored, source):
        raise ConfigError(
            f"{edited[0]} has changed since this run began, which makes it another design. To go on with the "
            f"code as it was, use --config-dir {source}; to use the new code, begin again without resume=."
        )


def _stored(plan: Any) -> Tree:
    return records.read_plan(plan.resume, run_folder.plan_file(plan.command))
