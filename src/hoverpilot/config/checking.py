"""Checks a composed config, and returns it as a plan."""

import math
import os
import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from hoverpilot.common import modules, shell
from hoverpilot.common.validation import Tree, flatten, is_under, key_of, parse
from hoverpilot.config.compose import Composed, Composer, as_tree
from hoverpilot.config.named_files import FROM_FILE
from hoverpilot.config.overrides import PATH_KEYS
from hoverpilot.config.yaml_files import NoSuchKey, read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.jsbsim.airframe import AIRFRAMES, Airframe
from hoverpilot.plans import records
from hoverpilot.plans.base import EmulatedSimulator, P, Plan, reason_unused
from hoverpilot.tracking import policies

# A file of one of these groups may hold keys that only other commands or simulators use.
_SHARED_GROUPS = ("simulator", "algo", "exam", "routine", "aircraft", "regime")


def compose_for(
    kind: type[P], composer: Composer, overrides: Sequence[str], mode: RunMode = RunMode.RUN
) -> Composed:
    """Composes the config. If a typed key is in the schema but not in the files, the error says to add +."""
    try:
        return composer.compose(overrides, mode)
    except NoSuchKey as error:
        lacking = [error.key]
        for _ in overrides:
            new = [one for one in overrides if is_under(key_of(one), *lacking) and not one.startswith("+")]
            try:
                added = composer.compose([f"+{one}" if one in new else one for one in overrides], mode)
                kind.from_tree(_tree_of(kind, added.config, Path()))
            except NoSuchKey as another:
                lacking.append(another.key)
            except ConfigError:
                break
            else:
                typed = shell.join(*(f"+{one}" for one in new))
                raise ConfigError(f"The config has no {error.key} yet. To add it, type {typed}") from None
        raise


def build_plan(kind: type[P], composer: Composer, composed: Composed, out: Path = Path()) -> P:
    """The checked plan. `out` is its folder, if the config gives none."""
    config = composed.config
    tree = _tree_of(kind, config, out)
    if kind.WRITES:  # it will save the user's Python, which must then be the code that runs
        names = records.code_names(tree)
        modules.require_files(names)
        composer.imported |= modules.forget(names, but=composer.imported)
    plan = _with_airframe(kind.from_tree(tree), composer)
    _refuse_unused(plan, composer, config)
    _refuse_a_zero_under_a_ramp(plan)
    plan.check()
    sources = modules.sources(records.code_names(plan.to_tree()))
    sources |= {f"conf/{place}": text.encode() for place, text in composed.files.items()}
    hydra = pickle.dumps(OmegaConf.masked_copy(config, "hydra"))
    plan = replace(plan.with_its_files(), sources=sources, hydra=hydra, regime=_regime(plan, config))
    return replace(plan, config_dir=str(composer.config_dir) if composer.config_dir else None)


def _tree_of(kind: type[P], config: DictConfig, out: Path) -> Tree:
    """The config as plain data, with its paths expanded and its nulls worked out."""
    tree = as_tree(config, resolve=True)
    tree["overrides"] = OmegaConf.to_container(config.hydra.overrides.task)
    for key, value in flatten(tree).items():  # also where the schema takes anything, as in algo.params
        if isinstance(value, float) and not math.isfinite(value):
            raise ConfigError(f"{key}: should be a finite number, not {value}")
    if isinstance(tree.get("experiment"), dict):
        raise ConfigError("experiment is MLflow's name. Begin your own file with `# @package _global_`.")
    tree = kind.with_nulls_filled(tree)
    tree["out"] = tree.get("out") or tree.get("resume") or out
    for key in ("out", *PATH_KEYS):
        names_a_pilot = key in ("policy", "init") and tree.get(key) and not policies.is_local(str(tree[key]))
        if isinstance(tree.get(key), str | Path) and not names_a_pilot:
            path = os.path.expanduser(tree[key])  # noqa: PTH111, as Path would drop the ./ of ./pid
            tree[key] = str(Path(path).absolute()) if config.hydra.job.chdir else path
    return tree


def _regime(plan: Plan, config: DictConfig) -> str | None:
    """The regime that gave the plan its defaults. A saved config has none, as it holds every value."""
    choices = config.hydra.runtime.choices
    if "regime" in plan.typed and (config.get("resume") or config.get("rerun")):
        raise ConfigError("regime= would have no effect, as the saved config holds every value.")
    return None if choices.get("algo") == FROM_FILE else choices.get("regime")


def _refuse_a_zero_under_a_ramp(plan: Plan) -> None:
    """A typed weight of 0 is meant to switch a term off, but its ramp would begin it at another weight."""
    for name, term in plan.reward.terms.items() if hasattr(plan, "reward") else ():
        key = f"reward.terms.{name}"
        is_off = f"{key}.weight" in plan.typed and term.weight == 0
        is_meant_to_fade = any(is_under(typed, f"{key}.ramp") for typed in plan.typed)
        if is_off and not is_meant_to_fade and term.ramp and term.ramp["from"]:
            raise ConfigError(
                f"{key}.weight=0 would not switch the term off, as its ramp begins at {term.ramp['from']:g}. "
                f"Add {key}.ramp=null."
            )


def _refuse_unused(plan: Plan, composer: Composer, config: DictConfig) -> None:
    """Raises if a key that would take no effect differs from its default."""
    unused, typed = plan.unused(), plan.typed
    touched = any(is_under(key, *unused) or is_under(part, key) for key in typed for part in unused)
    if not (touched or composer.user_dir or "recipe" in typed or composer.config_name != composer.command):
        return  # which saves composing the defaults
    partly_used = {key.partition(".")[0] for key, reason in unused.items() if reason is None}
    groups = [one for one in _SHARED_GROUPS if not unused.get(one) or one in partly_used]
    defaults = composer.defaults(config, groups)
    written, default = (flatten(as_tree(one, resolve=False)) for one in (config, defaults))
    for key, value in written.items():
        if (reason := reason_unused(key, unused)) and value != default.get(key):
            raise ConfigError(f"{key} would have no effect, as {reason}.")


def _with_airframe(plan: Any, composer: Composer) -> Any:
    """The plan, with the content of the file that simulator.airframe names."""
    simulator = getattr(plan, "simulator", None)
    if not isinstance(simulator, EmulatedSimulator) or simulator.has_custom_physics:
        return plan
    if simulator.twin_airframe or simulator.jsbsim_airframe:
        return plan
    twin, name = simulator.physics == "twin", simulator.airframe
    folder = composer.main_dir / "aircraft" if twin else AIRFRAMES
    known = sorted(path.stem for path in folder.glob("*.yaml"))
    file = folder / f"{name}.yaml" if name in known else Path(str(name)).expanduser()
    if twin and name is None:
        aircraft = plan.aircraft
    elif not file.is_file():
        choices = f"{simulator.physics}'s: {', '.join(known)}"
        raise ConfigError(f"simulator.airframe: {name!r} is not a file, nor one of {choices}.")
    elif not twin:
        airframe = parse(Airframe, read_yaml(file), file)
        return replace(plan, simulator=replace(simulator, jsbsim_airframe=airframe))
    else:
        tree: Tree = composer.built_in(f"aircraft/{name}").aircraft if name in known else read_yaml(file)
        aircraft = parse(Aircraft, OmegaConf.to_container(OmegaConf.create(tree)), file)
    return replace(plan, simulator=replace(simulator, twin_airframe=aircraft.member(plan.seed)))
