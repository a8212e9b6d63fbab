"""What the files that a config names bring to it: an aircraft, a policy's observation, or a whole run.

Each becomes a config that Hydra composes like any other, so the user's files and overrides go on top.
"""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.core.object_type import ObjectType
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig, OmegaConf

from hoverpilot.common import run_folder, user_code
from hoverpilot.common.validation import Tree, parse, plain
from hoverpilot.config import policies
from hoverpilot.config.overrides import key_of
from hoverpilot.config.yaml_files import explained, read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.pilots.network import BODY_AXES
from hoverpilot.pilots.policy import Policy
from hoverpilot.study import records, tracking

log = logging.getLogger(__name__)
KEYS = ("resume", "rerun", "init", "policy", "aircraft_file", "flights", "runs")
FROM_FILE = "_from_file"  # the option of a group that a named file fills
_GROUPS = (
    *("reward", "algo", "simulator", "aircraft", "exam", "scorecard", "pid", "routine", "search", "fit"),
    *("env/observation", "env/boundary", "env/readiness"),
)
Names = dict[str, str]  # by key


def typed(overrides: Sequence[str], keys: Sequence[str] = KEYS) -> Names:
    """Those that are known before composing, so that an override may set a key that only the file has."""
    with explained(()):
        parsed = OverridesParser.create().parse_overrides([one for one in overrides if key_of(one) in keys])
    values = {one.key_or_group: one.value() for one in parsed if not one.is_sweep_override()}
    return named_in(OmegaConf.create(values), keys)


def named_in(config: DictConfig, keys: Sequence[str] = KEYS) -> Names:
    names = {key: str(value) for key in keys if (value := OmegaConf.select(config, key))}
    return {"resume": names["resume"]} if "resume" in names else names  # a run holds all that it named


def read(command: str, names: Names) -> Tree:
    """The config that these files bring."""
    if "resume" in names:
        return _run_to_resume(command, Path(names["resume"]).expanduser())
    tree: Tree = {}
    if "policy" in names and (folder := policies.folder(names["policy"])):
        tree = _of_policy(folder, with_reward=command == "fly")
    if "runs" in names and command == "evaluate":  # the first stands for them all
        first = records.finished_runs(Path(names["runs"]).expanduser())[0]
        tree = _of_policy(first) | {"policy": str(first)}
    if "init" in names:
        folder = policies.folder(names["init"]) or Path(names["init"])
        body_axes = BODY_AXES in Policy.load(folder).description.layers
        tree = _of_policy(folder) | {"init": names["init"], "body_axes": body_axes}
    if "flights" in names and command == "replay":
        tree = _reward_flown_with(Path(names["flights"]).expanduser().resolve())
    if "rerun" in names:
        tree |= _run_to_repeat(names["rerun"])
    if "aircraft_file" in names:
        tree["aircraft"] = _aircraft_in(Path(names["aircraft_file"]).expanduser())
    return tree


def offer(command: str, values: Tree) -> None:
    """Fill the `from_files` place in the command's defaults list. A group is replaced whole."""
    store = ConfigStore.instance()
    defaults: list[Any] = ["_self_"]
    for group in _GROUPS:
        parent, _, key = group.rpartition("/")
        holder = values.get(parent, {}) if parent else values
        if key in holder:
            store.store(FROM_FILE, holder.pop(key), group)
            defaults.append({f"override /{group}": FROM_FILE})
        elif store.get_type(f"{group}/{FROM_FILE}.yaml") is ObjectType.CONFIG:
            store.store(FROM_FILE, {}, group)  # or Hydra would copy the last file's at every turn
    if "env" in values:
        store.store(FROM_FILE, {"defaults": ["default", "_self_"], **values.pop("env")}, "env")
        defaults.append({"override /env": FROM_FILE})
    store.repo.pop("from_files", None)
    store.store("found", {"defaults": defaults, **values}, f"from_files/{command}", package="_global_")


def _aircraft_in(file: Path) -> Tree:
    return plain(parse(Aircraft, read_yaml(file), file))


def _of_policy(folder: Path, *, with_reward: bool = False) -> Tree:
    description = Policy.load(folder).description
    env = {
        "observation": plain(description.observation),
        "controls": list(description.controls.active),
        "rate_hz": description.rate_hz,
    }
    tree: Tree = {"env": env}
    if (folder / run_folder.CONFIG).is_file():
        run = records.read_plan(folder)
        tree["aircraft"] = run["aircraft"]
        if with_reward and not records.functions({"reward": run["reward"]}):  # the user's run only if asked
            tree["reward"] = run["reward"]
    elif (folder / run_folder.AIRCRAFT).is_file():
        tree["aircraft"] = _aircraft_in(folder / run_folder.AIRCRAFT)
    return tree


def _reward_flown_with(flights: Path) -> Tree:
    """That of the run which these flights are in, unless it calls the user's code."""
    for folder in (flights, *flights.parents[:3]):
        if (folder / run_folder.CONFIG).is_file() and (folder / run_folder.WEIGHTS).is_file():
            tree = {"reward": records.read_plan(folder)["reward"]}
            return {} if records.functions(tree) else tree
    return {}


def _run_to_resume(command: str, folder: Path) -> Tree:
    """Of a sweep, its first run."""
    file = run_folder.plan_file(command)
    if (folder / file).is_file():
        plan = records.read_plan(folder, file)
    elif command == "train" and (folder / run_folder.SWEEP).is_file() and (runs := records.read_list(folder)):
        plan = next(iter(runs.values()))
    else:
        raise ConfigError(f"resume={folder} holds no {file}, so no such run began there.")
    require_code(plan, folder)
    plan["earlier_steps"] = [*plan.get("earlier_steps", ()), plan["steps"]]
    return _as_config(plan, "overrides")


def require_code(plan: Tree, folder: Path) -> None:
    """That the user's Python, which a run to resume names, is there and may run."""
    with user_code.reading(run_folder.with_its_sweep(folder)):
        _find_code(plan, f"resume={folder}", run_folder.source_of(folder))


def _run_to_repeat(run: str) -> Tree:
    if (folder := Path(run).expanduser()).is_dir():
        source = folder / run_folder.SOURCE
    elif fetched := tracking.fetch_sources(run):
        folder, source = fetched
    else:
        raise ConfigError(
            f"rerun={run} is neither a run's folder, nor the id of a training run in MLflow's store."
        )
    plan = records.read_plan(folder)
    with user_code.reading(None):
        _find_code(plan, f"rerun={run}", source)
    for path in records.edited_code(plan, source):
        log.warning("%s has changed since that run. --config-dir %s has it as it was.", path, source)
    # These follow from other keys, which an override may change.
    for key in ("twin_airframe", "jsbsim_airframe"):
        plan["simulator"].pop(key, None)
    if plan["body_axes"] == (plan["env"]["observation"]["name"] == "classic"):
        del plan["body_axes"]
    return _as_config(plan, "aircraft_file", "init_design", "policy_sha256")


def _find_code(plan: Tree, asked: str, source: Path) -> None:
    try:
        user_code.require_importable(plan["algo"]["learner"])
        for name in records.functions(plan):
            user_code.find(name)
    except ValueError as error:
        raise ConfigError(
            f"{asked}: {error}\nThe run's copy of its code is in {source}. Read it, and to run that "
            f"add --config-dir {source}"
        ) from None


def _as_config(plan: Tree, *left_out: str) -> Tree:
    """`steps` is left to follow `algo.steps`, so that either can be overridden."""
    plan["algo"]["steps"] = plan.pop("steps")
    return {key: value for key, value in plan.items() if key not in ("out", "resume", *left_out)}
