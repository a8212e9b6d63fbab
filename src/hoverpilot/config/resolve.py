"""Turns a composed config into a plan. All that is filled in, adopted or preset happens here."""

import copy
import math
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from hoverpilot.common import run_folder, user_code
from hoverpilot.common.validation import Count, flatten, parse, plain
from hoverpilot.config import plans, policies, routines
from hoverpilot.config.compose import Request
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.envs.settings import EnvConfig, Task
from hoverpilot.errors import ConfigError
from hoverpilot.learning.algorithm import Algorithm
from hoverpilot.physics.aircraft import Aircraft
from hoverpilot.pilots.network import BODY_AXES
from hoverpilot.pilots.policy import GENERALIST, Policy
from hoverpilot.study import records
from hoverpilot.study.exam.scores import SCORECARD
from hoverpilot.study.records import Tree
from hoverpilot.task.routine import Routine


def resolve(kind: type[plans.P], request: Request, out: Path | None = None) -> plans.P:
    """`out`, if given, replaces the config's."""
    if request.tree.get("rerun") and not request.sets("stored"):
        raise ConfigError("rerun= works on the command line, and not from a YAML file.")
    if folder := request.tree.get("resume"):
        return _resumed(kind, request, Path(str(folder)))
    if kind is plans.Autotune and _suits_the_generalist(request):
        request = replace(request, tree=request.tree | {"init": GENERALIST})
    tree = _completed(request)
    routine = routines.take(tree) if "routine" in tree else Routine()
    if kind is plans.Export and not tree.get("out") and policies.is_local(tree.get("policy")):
        out = Path(str(tree["policy"]))
    tree["out"] = out or tree.get("out") or "."
    keys = {own.name for own in fields(kind)}
    if "episodes" in keys and tree.get("episodes") is None:
        tree["episodes"] = records.usual_episodes(_part(tree, "simulator").get("name") != "twin")
    if "steps" in keys:
        _settle_training(tree, request, routine, fitting=kind is plans.Autotune)
    if kind is plans.Search and tree.get("rank_by") is None:
        on_all = tree["scorecard"] and "exam" not in request.set_keys
        tree["rank_by"] = SCORECARD if on_all else _part(tree, "exam").get("name")
    if "collect_env" in keys:  # the trainer's own edge, where training's may be wider
        edge = _part(tree, "env" if request.sets("env.boundary") else "exam").get("boundary")
        tree["collect_env"] = (
            _part(tree, "env") | {"boundary": edge, "routine": {}} | _part(tree, "collect_env")
        )
        tree["collect_env"]["conditions"] = _part(tree, "env.conditions") | _part(
            tree, "collect_env.conditions"
        )
    return _one_aircraft(routines.checked(_checked(kind, tree)))


def _suits_the_generalist(request: Request) -> bool:
    """Whether training can begin from its teacher, as nothing that shapes the network was changed."""
    shaping = (
        "env.observation",
        "env.controls",
        "env.rate_hz",
        "algo.action_repeat",
        "algo.params.policy_kwargs",
    )
    return request.choices.get("algo") == "ppo" and not request.sets("init", *shaping)


def _one_aircraft(plan: Any) -> Any:
    """Behind the emulator, and for a fit, the seed chooses one of a family."""
    if airframe := getattr(getattr(plan, "simulator", None), "twin_airframe", None):
        plan = replace(plan, simulator=replace(plan.simulator, twin_airframe=airframe.member(plan.seed)))
    if isinstance(plan, plans.Collect | plans.Autotune):
        plan = replace(plan, aircraft=plan.aircraft.member(plan.seed))
    return plan


def resolve_task(request: Request) -> Task:
    tree = _completed(request)
    routines.take(tree)
    return _checked(Task, {key: tree[key] for key in tree if key not in ("overrides", "aircraft_file")})


def _completed(request: Request) -> Tree:
    tree = copy.deepcopy(request.tree)
    for key, value in flatten(tree).items():  # also where the schema takes anything, as in algo.params
        if isinstance(value, float) and not math.isfinite(value):
            raise ConfigError(f"{key}: should be a finite number, not {value}")
    aircraft = None
    if "env" in tree and (folder := _policy_folder(tree)):
        tree["env"], run = _env_of_policy(request, folder), folder / run_folder.CONFIG
        if "aircraft" not in request.set_keys and run.is_file():
            aircraft = parse(Aircraft, _part(read_yaml(run), "aircraft"), run)
        elif "aircraft" not in request.set_keys and (file := folder / run_folder.AIRCRAFT).is_file():
            aircraft = parse(Aircraft, read_yaml(file), file)
        if tree.get("view") and not request.sets("reward") and run.is_file():
            stored = {"reward": _part(read_yaml(run), "reward")}
            tree |= {} if records.functions(stored) else stored  # the user's own terms run only if asked for
    if path := tree.get("aircraft_file"):
        aircraft = parse(Aircraft, read_yaml(Path(str(path))), path)
    if aircraft is not None:
        tree["aircraft"] = _with_changes(plain(aircraft), request, "aircraft")
    if isinstance(tree.get("reward"), dict):
        boundary = _part(tree, "env").get("boundary")
        if request.sets("reward.boundary") and tree["reward"].get("boundary") != boundary:
            raise ConfigError("A reward has no boundary of its own: set env.boundary.")
        tree["reward"]["boundary"] = boundary
    return tree


def _policy_folder(tree: Tree) -> Path | None:
    if init := tree.get("init"):
        return policies.folder(str(init)) or Path(str(init))
    return policies.folder(str(tree["policy"])) if tree.get("policy") else None


def _settle_training(tree: Tree, request: Request, routine: Routine, *, fitting: bool) -> None:
    """Presets replace defaults, and never what the user has set."""
    over_link = _part(tree, "simulator").get("name") != "twin" and not fitting
    on_a_fit = fitting or bool(_part(tree, "aircraft").get("uncertainty"))
    first = Policy.load(folder).description if (folder := _policy_folder(tree)) else None
    algo = _checked(Algorithm, tree.get("algo"), "algo").settled(
        over_link=over_link,
        on_a_fit=on_a_fit,
        on_a_routine=not routine.holds,
        from_a_teacher=bool(first and first.memory),
        was_set=request.sets,
    )
    if tree.get("body_axes") is None:
        classic = _checked(EnvConfig, tree.get("env"), "env").observation.is_classic
        as_it_ran = tree.get("rerun") and not records.names_any(tree["overrides"], "env.observation")
        tree["body_axes"] = BODY_AXES in first.layers if first else classic and not as_it_ran
    tree["steps"] = algo.steps if tree.get("steps") is None else tree["steps"]
    tree["algo"] = plain(algo) | {"steps": _checked(Count, tree["steps"], "steps")}
    for name, applies in (("on_a_fit", on_a_fit), ("with_a_routine", not routine.holds)):
        preset = flatten(_part(tree.pop(name, None), "conditions"), "conditions.")
        for key, value in preset.items() if applies and not tree.get("rerun") else ():
            if not request.sets(f"env.{key}"):
                _put(_part(tree, "env"), key, value)
    tree["scorecard"], tree["sources"] = {} if over_link else _scorecard(tree, routine), request.sources


def _put(tree: Tree, key: str, value: object) -> None:
    *path, last = key.split(".")
    for name in path:
        tree = tree.setdefault(name, {})
    tree[last] = value


def _scorecard(tree: Tree, routine: Routine) -> Tree:
    exams = [_part(tree, f"scorecard.{key}") for key in _part(tree, "scorecard")]
    exams = [exam for exam in exams if routines.suits(exam, routine)]
    return {str(exam.get("name")): exam for exam in [*exams, _part(tree, "exam")]} if exams else {}


def _env_of_policy(request: Request, folder: Path) -> Tree:
    """A policy brings its observation, controls and rate. Asking for different ones is refused."""
    asked = _checked(EnvConfig, request.tree.get("env"), "env")
    env = Policy.load(folder).adapt(asked)
    for key in ("observation", "controls", "rate_hz"):
        own = getattr(env, key)
        if request.sets(f"env.{key}") and own != getattr(asked, key):
            raise ConfigError(
                f"The policy in {folder} was trained with env.{key} = {getattr(own, 'name', own)}, "
                "and brings that with it. Leave the override out."
            )
    return plain(env)


def _with_changes(base: Tree, request: Request, group: str) -> Tree:
    """`base`, with each key under `group` that the user has set."""
    for key, value in flatten(_part(request.tree, group)).items():
        if any(f"{group}.{key}.".startswith(f"{own}.") for own in request.set_keys if own != group):
            _put(base, key, value)
    return base


def _resumed(kind: Any, request: Request, folder: Path) -> Any:
    """A run goes on with the plan that it stored, and only a few keys may change."""
    if not (folder / kind.FILE).is_file():
        raise ConfigError(f"resume={folder} holds no {kind.FILE}, so no such run began there.")
    asked, own = request.tree, kind.EXTENDED_BY
    with user_code.reading(run_folder.with_its_sweep(folder)):
        tree: Tree = records.read_plan(folder, kind.FILE) | {"out": folder, "resume": folder}
        before = _checked(kind, tree, source=folder / kind.FILE)
    allowed = ["resume", own, "env.readiness"]
    if Path(str(asked["out"])) == folder:
        allowed.append("out")
    if _part(asked, "simulator").get("name") == before.simulator.name == "realflight":  # it may have moved
        allowed.append("simulator")
        tree["simulator"] = asked["simulator"]
    for given in asked["overrides"]:
        if given not in before.overrides and not records.names_any([given], *allowed):
            raise ConfigError(
                f"resume= continues a run in its own folder with its own config, so {given} cannot apply. "
                f"Only {own}=, env.readiness and RealFlight's address can; "
                "`train init=` starts a new run from a policy."
            )
    if "scorecard" not in tree and before.simulator.name == "twin":
        tree["scorecard"] = _scorecard(asked | {"exam": tree["exam"]}, before.env.routine)
    for env in {"env", "collect_env"} & tree.keys():
        if "env.readiness" in request.set_keys:
            tree[env]["readiness"] = asked["env"]["readiness"]
        _with_changes(tree[env]["readiness"], request, "env.readiness")
    if request.sets(own) and asked[own] is not None:
        tree[own] = asked[own]
    tree["algo"]["steps"] = _checked(Count, tree["steps"], "steps")
    plan = _checked(kind, tree)
    run_folder.require_resumable(folder)
    _require_work_left(before, plan)
    return plan


def _require_work_left(before: plans.Train, plan: plans.Train) -> None:
    folder, key = plan.out, plan.EXTENDED_BY
    was, now = getattr(before, key), getattr(plan, key)
    if not isinstance(plan, plans.Autotune):
        if run_folder.finished(folder) and now <= was:
            raise ConfigError(f"resume={folder} has finished its {was} {key}. Give a larger {key}= to go on.")
    elif run_folder.finished(folder / "evaluate"):
        raise ConfigError(f"resume={folder} has finished. `train resume=` with a larger steps= trains on.")
    elif now != was and run_folder.finished(folder / "identify"):
        raise ConfigError(f"seconds= cannot change, as the flights in {folder} are already fitted.")


def _part(tree: object, key: str) -> Tree:
    """Empty if it is missing or malformed, which the check will report."""
    for name in key.split("."):
        tree = tree.get(name) if isinstance(tree, dict) else None
    return tree if isinstance(tree, dict) else {}


def _checked(schema: Any, data: object, key: str = "", source: object = None) -> Any:
    try:
        return parse(dict[str, schema], {key: data}, source)[key] if key else parse(schema, data, source)
    except ConfigError as error:
        # Name keys as the user types them: not by the union's tag, nor by our copy of the boundary.
        lines = re.sub(
            r"\bsimulator\.(twin|emulator|realflight)\b(?!_)", "simulator", str(error)
        ).splitlines()
        raise ConfigError(
            "\n".join(line for line in lines if not line.startswith("reward.boundary"))
        ) from None
