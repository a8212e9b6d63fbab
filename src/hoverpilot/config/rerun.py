"""`rerun=`: a stored plan becomes configs that Hydra can compose, so that any override goes on top."""

import logging
import re
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser

from hoverpilot.common import modules, run_folder, user_code
from hoverpilot.errors import ConfigError
from hoverpilot.study import records
from hoverpilot.study.tracking import fetch_sources

log = logging.getLogger(__name__)
NAME = "rerun"
_WHOLE = (
    "reward",
    "algo",
    "simulator",
    "aircraft",
    "exam",
    "scorecard",
    "pid",
    "routine",
)  # groups, to replace and not merge
_NOT_AGAIN = ("out", "resume", "rerun", "overrides", "aircraft_file")  # the plan holds the aircraft itself


def with_stored_plan(overrides: list[str]) -> list[str]:
    asked = [one for one in overrides if records.key_of(one) == NAME and one != "rerun=null"]
    if not asked:
        return overrides
    (parsed,) = OverridesParser.create().parse_overrides(asked[-1:])
    if parsed.is_sweep_override():
        raise ConfigError("rerun= takes one run. Sweep over other keys on top of it.")
    plan, typed = _stored(str(parsed.value())), {records.key_of(one) for one in overrides}
    if (
        "simulator" in typed
        and "algo" not in typed
        and f"simulator={plan['simulator']['name']}" not in overrides
    ):
        raise ConfigError("The run's algo was set up for its own simulator. With another, give algo= too.")
    plan["reward"].pop("boundary", None)
    for key in (*_NOT_AGAIN, "steps") if typed & {"algo", "algo.steps"} else _NOT_AGAIN:
        plan.pop(key, None)
    for part in [part for part in ("observation", "boundary", "readiness") if f"env.{part}" in typed]:
        del plan["env"][part]
    if "env.observation" in typed:
        plan.pop("body_axes", None)
    if routine := plan["env"].pop("routine", None):
        plan["routine"] = routine
    store, groups = ConfigStore.instance(), [group for group in _WHOLE if group in plan]
    for group in groups:
        store.store(NAME, _as_text(plan.pop(group)), group, package=group)
    defaults = ["_self_", *({f"override /{group}": NAME} for group in groups)]
    store.store(NAME, {"defaults": defaults, **_as_text(plan)}, "stored", package="_global_")
    return [f"+stored={NAME}", *overrides]


def _stored(run: str) -> records.Tree:
    if Path(run).is_dir():
        folder, source = Path(run), Path(run, run_folder.SOURCE)
    elif fetched := fetch_sources(run):
        folder, source = fetched
    else:
        raise ConfigError(
            f"rerun={run} is neither a run's folder, nor the id of a training run in MLflow's store."
        )
    with user_code.reading(None):
        plan = records.read_plan(folder)
        try:
            user_code.require_importable(plan["algo"]["learner"])
            for name in records.functions(plan):
                user_code.find(name)
        except ValueError as error:
            raise ConfigError(
                f"rerun={run}: {error}\nThe run's copy of its code is in {source}. Read it, and to run that "
                f"add --config-dir {source}"
            ) from None
    for name, path in modules.files(records.functions(plan)).items():
        if (source / name).is_file() and (source / name).read_bytes() != path.read_bytes():
            log.warning("%s has changed since that run. --config-dir %s has it as it was.", path, source)
    return plan


def _as_text(value: Any) -> Any:
    """A stored string is never an interpolation."""
    if isinstance(value, dict):
        return {key: _as_text(one) for key, one in value.items()}
    if isinstance(value, list):
        return [*map(_as_text, value)]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value
