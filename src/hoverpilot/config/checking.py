"""Checks a composed config, and gives it back as a plan. Only what its named files hold is added."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from hoverpilot.common import modules, run_folder, shell
from hoverpilot.common.validation import Tree, flatten, is_under, parse
from hoverpilot.config import policies, resolvers, resuming
from hoverpilot.config.compose import Composer, as_tree
from hoverpilot.config.overrides import PATH_KEYS, as_typed, key_of
from hoverpilot.config.yaml_files import NoSuchKey, read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.physics.jsbsim.airframe import AIRFRAMES, Airframe
from hoverpilot.study import records
from hoverpilot.study.plans import EmulatedSimulator, Flying, P, Unused
from hoverpilot.study.training_plan import TrainingPlan

# A file of one of these groups may hold keys that only other commands or simulators use.
_SHARED_GROUPS = ("simulator", "algo", "exam", "routine", "aircraft")


def compose_for(
    kind: type[P], composer: Composer, overrides: Sequence[str], mode: RunMode = RunMode.RUN
) -> DictConfig:
    """Tells a key that the files lack, but a plan of this kind can take, from one that is misspelt."""
    try:
        return composer.compose(overrides, mode)
    except NoSuchKey as error:
        lacking = [error.key]
        for _ in overrides:
            new = [one for one in overrides if is_under(key_of(one), *lacking) and not one.startswith("+")]
            try:
                added = composer.compose([f"+{one}" if one in new else one for one in overrides], mode)
                kind.from_tree(as_tree(added, resolve=True) | {"out": ".", "overrides": []})
            except NoSuchKey as another:
                lacking.append(another.key)
            except ConfigError:
                break
            else:
                typed = shell.join(*(f"+{one}" for one in new))
                raise ConfigError(f"The config has no {error.key} yet. To add it, type {typed}") from None
        raise


def build_plan(kind: type[P], composer: Composer, config: DictConfig, out: Path | None = None) -> P:
    """`out` is the folder of a job, where the config has none or has its sweep's."""
    overrides, tree = as_typed(config.hydra.overrides.task), as_tree(config, resolve=True)
    for key, value in flatten(tree).items():  # also where the schema takes anything, as in algo.params
        if isinstance(value, float) and not math.isfinite(value):
            raise ConfigError(f"{key}: should be a finite number, not {value}")
    if isinstance(tree.get("experiment"), dict):
        raise ConfigError("experiment is MLflow's name. Begin your own file with `# @package _global_`.")
    tree["out"] = out or tree.get("out") or tree.get("resume") or "."
    for key in ("out", *PATH_KEYS):
        names_a_pilot = key in ("policy", "init") and tree.get(key) and not policies.is_local(str(tree[key]))
        if isinstance(tree.get(key), str | Path) and not names_a_pilot:
            path = os.path.expanduser(tree[key])  # noqa: PTH111, as Path would drop the ./ of ./pid
            tree[key] = str(Path(path).absolute()) if config.hydra.job.chdir else path
    files = composer.sources(config, overrides)
    _drop_ramps_that_are_off(tree, files, overrides)
    plan = _with_airframe(kind.from_tree(tree | {"overrides": overrides}), composer)
    sources = modules.sources(records.code_names(plan.to_tree()))
    sources |= {f"conf/{place}": text.encode() for place, text in files.items()}
    _refuse_unused(plan.unused(), composer, config)
    plan.check()
    if isinstance(plan, TrainingPlan):
        plan = replace(plan, why_steps=resolvers.why_steps(config))
    return replace(_with_policy(plan), sources=sources)


def _drop_ramps_that_are_off(tree: Tree, files: dict[str, str], overrides: Sequence[str]) -> None:
    """A weight of 0 on top of a term switches it off. One file that gives both 0 and a ramp fades it out."""
    for key, weight in flatten(tree).items():
        if not re.fullmatch(r"reward\.terms\.\w+\.weight", key) or weight != 0:
            continue
        name = key.split(".")[2]
        if (term := tree["reward"]["terms"][name]).get("ramp"):
            designs: list[Any] = [yaml.safe_load(text) or {} for text in files.values()]
            layers = [design.get("reward", design).get("terms", {}).get(name, {}) for design in designs]
            last: Tree = next((one for one in reversed(layers) if one.keys() & {"weight", "ramp"}), {})
            if key in map(key_of, overrides) or (last.get("weight") == 0 and "ramp" not in last):
                term["ramp"] = None


def _with_policy(plan: Any) -> Any:
    """Which weights policy= or init= names. A resumed run keeps those that it began with."""
    name = getattr(plan, "init", None) or getattr(plan, "policy", None)
    if getattr(plan, "resume", None):
        return resuming.with_init_design(plan)
    if not (name and isinstance(plan, Flying) and (folder := policies.folder(name))):
        return plan
    plan = replace(plan, policy_sha256=run_folder.fingerprint(folder))
    return replace(plan, init_design=records.design_of(folder)) if isinstance(plan, TrainingPlan) else plan


def reason_unused(key: str, unused: Unused) -> str | None:
    nearest = max((prefix for prefix in unused if is_under(key, prefix)), key=len, default=None)
    return unused[nearest] if nearest else None


def _refuse_unused(unused: Unused, composer: Composer, config: DictConfig) -> None:
    """A key that would take no effect must keep its default."""
    typed = [key_of(override) for override in as_typed(config.hydra.overrides.task)]
    touched = any(is_under(key, *unused) or is_under(part, key) for key in typed for part in unused)
    if not (touched or composer.user_dir or "recipe" in typed or composer.config_name != composer.command):
        return  # which saves composing the defaults
    partly_used = {key.partition(".")[0] for key, reason in unused.items() if reason is None}
    groups = [one for one in _SHARED_GROUPS if not unused.get(one) or one in partly_used]
    defaults = composer.defaults(config, groups)
    written, default = (flatten(as_tree(one, resolve=False)) for one in (config, defaults))
    for key, value in written.items():
        reason = reason_unused(key, unused)
        if not reason or value == default.get(key):
            continue
        if OmegaConf.select(config, key) != OmegaConf.select(defaults, key):  # or it spells out a preset
            raise ConfigError(f"{key} would have no effect, as {reason}.")


def _with_airframe(plan: Any, composer: Composer) -> Any:
    simulator = getattr(plan, "simulator", None)
    if not isinstance(simulator, EmulatedSimulator) or simulator.twin_airframe or simulator.jsbsim_airframe:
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
