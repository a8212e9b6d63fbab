"""Reads the files that a config names, which bring an aircraft, a policy's observation or a whole run.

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

from hoverpilot import tracking
from hoverpilot.common import run_folder, user_code
from hoverpilot.common.validation import Tree, key_of, parse, plain
from hoverpilot.config.yaml_files import explained, read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.flight import CONTROLS
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.pilots.network import BODY_AXES
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans import migrations, records, study_list
from hoverpilot.tracking import policies

log = logging.getLogger(__name__)
KEYS = ("resume", "rerun", "init", "policy", "aircraft_file", "flights", "runs")
FROM_FILE = "_from_file"  # the option of a group that a named file fills
_GROUPS = (
    *("reward", "algo", "simulator", "aircraft", "exam", "scorecard", "pid", "routine", "search", "fit"),
    *("env/observation", "env/boundary", "env/readiness"),
)
Names = dict[str, Any]  # the file or folder that each of KEYS names


def typed(overrides: Sequence[str]) -> Names:
    """The names among the overrides. They are read first, as an override may set a key that a file brings."""
    with explained():
        parsed = OverridesParser.create().parse_overrides([one for one in overrides if key_of(one) in KEYS])
    values = {one.key_or_group: one.value() for one in parsed if not one.is_sweep_override()}
    return named_in(OmegaConf.create(values))


def named_in(config: DictConfig) -> Names:
    """The names in a composed config. A run to resume already holds all else that it named."""
    names = {key: str(value) for key in KEYS if (value := OmegaConf.select(config, key))}
    return {"resume": names["resume"]} if "resume" in names else names


def read(command: str, names: Names) -> Tree:
    """The config that these files bring."""
    if "resume" in names:
        return _run_to_resume(command, Path(names["resume"]).expanduser())
    tree: Tree = {}
    if "policy" in names and (folder := policies.folder(names["policy"])):
        tree = _of_policy(folder, with_reward=command == "fly")
    if "runs" in names and command == "evaluate":  # each run is composed in turn, and this is the first
        first = study_list.read(Path(names["runs"]).expanduser()).finished_runs()[0]
        tree = _of_policy(first) | {"policy": str(first)}
    if "init" in names:
        tree["init"] = None
    if names.get("init"):
        folder = policies.folder(names["init"]) or Path(names["init"])
        body_axes = BODY_AXES in Policy.load(folder).description.layers
        tree = _of_policy(folder) | {"init": names["init"], "body_axes": body_axes}
    if "flights" in names and command == "replay":
        tree = _reward_flown_with(Path(names["flights"]).expanduser().resolve())
    if "flights" in names and command not in ("replay", "audit", "identify"):
        tree["steps"] = 0  # which counts only new flying
    if "rerun" in names:
        tree |= _run_to_repeat(names["rerun"])
    if "aircraft_file" in names:
        tree["aircraft"] = _aircraft_in(Path(names["aircraft_file"]).expanduser())
    return tree


def offer(command: str, values: Tree, regime: str | None) -> None:
    """Fills the `from_files` place in the command's defaults list. Each group in `values` is replaced whole.

    Hydra lets a recipe, or what the user types, win over these choices.
    """
    store = ConfigStore.instance()
    defaults: list[Any] = ["_self_", {"override /regime": regime}] if regime else ["_self_"]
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


def suits_the_generalist(config: DictConfig) -> bool:
    """Whether the algorithm, network, observation, controls and rate are those of its teacher."""
    algo, env = config.algo, config.env
    if (algo.name, config.hydra.runtime.choices["env/observation"]) != ("ppo", FROM_FILE):
        return False
    network = algo.params.policy_kwargs
    if (network.net_arch, network.activation_fn) != ([128, 128], "ReLU"):
        return False
    return (algo.action_repeat, env.rate_hz, len(env.controls)) == (4, 50, len(CONTROLS))


def _aircraft_in(file: Path) -> Tree:
    return plain(parse(Aircraft, read_yaml(file), file))


def _of_policy(folder: Path, *, with_reward: bool = False) -> Tree:
    """The observation, controls, rate and aircraft that a policy was trained with."""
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
        if with_reward and not records.functions({"reward": run["reward"]}):  # it must run no user's code
            tree["reward"] = run["reward"]
    elif (folder / run_folder.AIRCRAFT).is_file():
        tree["aircraft"] = _aircraft_in(folder / run_folder.AIRCRAFT)
    return tree


def _reward_flown_with(flights: Path) -> Tree:
    """The reward of the run that holds these flights, unless that reward calls the user's code."""
    for folder in (flights, *flights.parents[:3]):
        if (folder / run_folder.CONFIG).is_file() and (folder / run_folder.WEIGHTS).is_file():
            tree = {"reward": records.read_plan(folder)["reward"]}
            return {} if records.functions(tree) else tree
    return {}


def _run_to_resume(command: str, folder: Path) -> Tree:
    """The config of the run in `folder`. For a sweep, it is the config of the first run."""
    file, is_a_sweep = run_folder.plan_file(command), (folder / run_folder.SWEEP).is_file()
    if (folder / file).is_file():
        plan = records.read_plan(folder, file)
    elif command == "train" and is_a_sweep and (runs := study_list.read(folder).trainings()):
        plan = next(iter(runs.values()))
    else:
        raise ConfigError(f"resume={folder} holds no {file}, so no such run began there.")
    require_code(plan, folder)
    return _as_config(plan)


def require_code(plan: Tree, folder: Path) -> None:
    """Raises unless the user's Python that a stored run names can be found, and may run."""
    with user_code.reading(run_folder.with_its_sweep(folder)):
        _find_code(plan, f"resume={folder}", migrations.source_of(folder))


def _run_to_repeat(run: str) -> Tree:
    """The saved config of a run, without what described only that run."""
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
    return _as_config(
        plan, "aircraft_file", "init_design", "policy_sha256", "extended_from", "swept", "package"
    )


def _find_code(plan: Tree, asked: str, source: Path) -> None:
    try:
        user_code.require_importable(plan["algo"]["learner"])
        for name in (*records.functions(plan), *records.makers(plan)):
            user_code.find(name)
    except ValueError as error:
        raise ConfigError(
            f"{asked}: {error}\nThe run's copy of its code is in {source}. Read it, and to run that "
            f"add --config-dir {source}"
        ) from None


def _as_config(plan: Tree, *left_out: str) -> Tree:
    """A stored plan as a config, in which `steps` follows `algo.steps` so that either can be overridden."""
    plan["env"]["conditions"].setdefault("catch", 0)  # a plan leaves out a share of 0
    plan["algo"]["steps"] = plan.pop("steps")
    return {key: value for key, value in plan.items() if key not in ("out", "resume", "overrides", *left_out)}
