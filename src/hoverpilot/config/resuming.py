"""`resume=`: overrides go on top of the stored plan, and may change only a few of its keys."""

from typing import Any

from hoverpilot.common import run_folder
from hoverpilot.common.validation import Tree, flatten, is_under
from hoverpilot.errors import ConfigError
from hoverpilot.study import identity, records

_MAY_CHANGE = ("overrides", "algo.steps", "env.readiness", "simulator.host", "simulator.port", "margin")


def require_same_run(plan: Any, may_grow: str) -> None:
    """The same config, code and weights. `may_grow` is the key that extends it."""
    folder = plan.resume
    if plan.out.resolve() != folder.resolve():
        raise ConfigError(
            "resume= continues a run in its own folder, so out= cannot apply. Copy the folder first."
        )
    stored = _stored(plan)
    before = flatten(type(plan).from_tree(stored | {"out": folder}).to_tree())
    now = flatten(plan.to_tree())
    for key in now | before:
        if now.get(key) != before.get(key) and not is_under(key, may_grow, *_MAY_CHANGE):
            raise ConfigError(
                f"resume= continues a run with its own config, so a change to {key} cannot apply. Only "
                f"{may_grow}=, env.readiness and RealFlight's address can; `train init=` starts a new run."
            )
    source = folder / run_folder.SOURCE
    if edited := records.edited_code(stored, source):
        raise ConfigError(
            f"{edited[0]} has changed since this run began, which makes it another design. To go on with the "
            f"code as it was, use --config-dir {source}; to use the new code, start a run with init={folder}."
        )
    run_folder.require_resumable(folder)
    if not identity.has_its_weights(folder):
        raise ConfigError(
            f"The weights in {folder} are not this run's. `train init={folder}` starts from them."
        )


def require_more(plan: Any, key: str) -> None:
    """A run that has finished goes on only if `key` has grown."""
    done = _stored(plan)[key]
    if run_folder.finished(plan.resume) and getattr(plan, key) <= done:
        raise ConfigError(
            f"resume={plan.resume} has finished its {done} {key}. Give a larger {key}= to go on."
        )


def _stored(plan: Any) -> Tree:
    return records.read_plan(plan.resume, run_folder.plan_file(plan.command))
