"""Brings what older releases stored up to date. No other module knows that the formats had a past.

Policies, checkpoints, flights and aircraft files of every release are read as they are.
"""

import contextlib
import filecmp
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import yaml

from hoverpilot.common import run_folder
from hoverpilot.common.files import write_json
from hoverpilot.common.validation import Tree

# Keys that release 1c1a4a4 lacked, each with the value that gives its behaviour.
_CONDITIONS = {"cold": 0, "cold_room_m": 0.64, "windy": None}
_EXAM = {"routine": None, "max_error_rms_m": None, "spin_settle_s": 0}
_QUIRKS = {"cold_motor": False, "floor": "low", "floor_clearance_m": 0.64}
_PLAN: Tree = {"scorecard": {}, "draws": "exam", "rerun": None, "student": None, "body_axes": False}
_HOLD: Tree = {"name": "hold", "legs": [], "random": None, "transmitter": None}
_CALM = {"wind_m_s": [0, 0], "extra_delay_s": [0, 0], "jitter_s": 0}

# Keys that release cbbfe83 lacked too.
_LATER_QUIRKS = {"second_aileron": None, "battery_s": None, "frame_rate_hz": 125, "reset_gap_s": 0}
_CENTRED = {f"ch{number}": 0.5 for number in range(5, 13)}
_CONTROLS = ["aileron", "elevator", "throttle", "rudder"]

# Where an MLflow run keeps its plan and its policy, newest layout first.
PLAN_ARTIFACTS = ("config.yaml", "policy/config.yaml")
POLICY_ARTIFACTS = ("model/data/policy", "policy")

# Where the pipeline of release e46ffb0 flew in RealFlight. Its stages held copies.
_SECOND_HOME = "realflight"


def current_plan(plan: Tree, record: Tree) -> Tree:
    """The plan of a training run, an autotune or a search, as today's release would have stored it.

    `record` is its run.json, where 7020eef kept two things that are now in the plan.
    """
    if plan["algo"].get("fitted"):
        _from_1c1a4a4(plan)
    if "routine_features" not in plan:
        _from_cbbfe83(plan)
    plan.pop("fits_first", None)
    first_steps = min(plan.pop("earlier_steps", None) or [record.get("ramp_steps", plan["steps"])])
    if first_steps < plan["steps"]:
        plan.setdefault("extended_from", first_steps)
    if record.get("init_design"):
        plan.setdefault("init_design", record["init_design"])
    return plan


def current_list(stored: Tree, folder: Path, code_of: Callable[[Path, Tree], str | None]) -> Tree:
    """A study's plans.json. Release e46ffb0 listed only the plans there, and earlier ones had no such file.

    Those releases kept the ranking in the plan of the command that made the study. `code_of` gives the
    digest of a run's Python.
    """
    if "format_version" in stored:
        return stored
    jobs = {}
    for name, plan in stored.items():
        if "algo" in plan:
            jobs[name] = {
                "command": "train",
                "plan": current_plan(plan, {}),
                "code": code_of(folder / name, plan),
            }
        elif "exam" in plan:
            jobs[name] = {"command": "evaluate", "plan": plan}
    ranking, left_out = {}, []
    if plan := _yaml_in(folder / "ablate.yaml") or _yaml_in(folder / "plan.yaml"):
        ranking = {key: plan.get(key) for key in ("rank_by", "margin")}
        ranking["baseline"], left_out = plan["name"] or plan["reward"]["name"], ["trials"]
    elif plan := _yaml_in(folder / "report/compare.yaml"):
        ranking = {key: plan.get(key) for key in ("rank_by", "baseline", "margin")}
    if (folder / "plan/report.yaml").is_file():
        left_out = [_SECOND_HOME]
    return {"format_version": 2, "ranking": ranking, "left_out": left_out, "jobs": jobs}


def bring_flights_home(results: Path) -> None:
    """Moves what an older pipeline flew in RealFlight into its stages' folders, where its jobs find it."""
    second_home = results / _SECOND_HOME
    if not second_home.exists() and not (results / run_folder.PLANS).exists():
        _finish_recording(results / "collect")
    marks = ("collect.yaml", run_folder.CONFIG, "evaluate.yaml", run_folder.FLIGHTS)
    for listed in list(second_home.rglob(run_folder.PLANS)):  # each stage that flew there had a list
        flown_in = listed.parent
        stage = results / flown_in.relative_to(second_home)
        for folder in [one for one in flown_in.iterdir() if any((one / name).exists() for name in marks)]:
            if any(_same_files(folder, other) for other in (stage, *stage.rglob("*")) if other.is_dir()):
                shutil.rmtree(folder)
            else:
                run_folder.set_aside(folder, stage)
        shutil.rmtree(flown_in / run_folder.SOURCE, ignore_errors=True)
        for name in (run_folder.PLANS, run_folder.RUN, ".stop"):
            (flown_in / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # unless the user keeps something there
            os.removedirs(flown_in)


def source_of(folder: Path) -> Path:
    """The folder with a run's copy of the user's Python. An older sweep has one only in each of its runs."""
    own = folder / run_folder.SOURCE
    return own if own.is_dir() else min(folder.glob(f"*/{run_folder.SOURCE}"), default=own)


def current_exam_record(record: Tree, plan: Tree) -> Tree:
    """An evaluation's exam.json. `plan` is the one beside it, which 1c1a4a4 did not save."""
    sitting = record["sitting"]
    if "env" not in sitting:
        sitting["env"] = plan.get("env", {"controls": _CONTROLS, "rate_hz": 50})
        _fill_exam(sitting["exam"])
        _fill_simulator(sitting.setdefault("simulator", {"name": "twin"}))
    return {"pilot": "pid"} | record  # at first, the only pilot with no policy


def score_of(metrics: Tree) -> float:
    """A search trial's score. A trial from before there were scores gets 50 times its success rate."""
    return metrics.get("score", 50 * metrics["success_rate"])


def _yaml_in(file: Path) -> Tree:
    return yaml.load(file.read_bytes(), yaml.CSafeLoader) if file.is_file() else {}


def _finish_recording(folder: Path) -> None:
    """Release 7020eef did not mark a recording as finished."""
    if (folder / "collect.yaml").is_file() and not run_folder.finished(folder):
        write_json(folder / run_folder.METRICS, {})


def _same_files(folder: Path, other: Path) -> bool:
    """Whether `other` holds a copy of every file in `folder`."""
    names = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return len(filecmp.cmpfiles(folder, other, names, shallow=False)[0]) == len(names)


def _from_1c1a4a4(plan: Tree) -> None:
    """Release 1c1a4a4 stored the algorithm's presets, and not the values that they gave."""
    algo, over_link = plan["algo"], plan["simulator"]["name"] != "twin"
    typed = [override.partition("=")[0].lstrip("+") for override in plan["overrides"]]
    preset = algo["one_aircraft"] if over_link else algo["fitted"] if plan["aircraft"]["uncertainty"] else {}
    for key, value in preset.get("params", {}).items():
        if f"algo.params.{key}" not in typed:
            algo["params"][key] = value
    for key in preset.keys() & {"envs", "steps"}:
        if f"algo.{key}" not in typed:
            algo[key] = preset[key]
    if over_link:
        algo["envs"] = 1
    if over_link and "buffer_size" in algo["params"]:
        algo["params"]["train_freq"] = [1, "episode"]
    plan["steps"] = plan["steps"] or algo["steps"]
    plan["episodes"] = plan["episodes"] or (10 if over_link else 100)
    plan["env"]["routine"] = _HOLD
    _fill(plan, _PLAN)
    _fill(plan["env"]["conditions"], _CONDITIONS)
    _fill(plan["env"]["readiness"], {"spawn_throttle": 0.85, "reposition_s": 12})
    algo.setdefault("matmul_precision", "highest")
    _fill_exam(plan["exam"])


def _from_cbbfe83(plan: Tree) -> None:
    algo, env, simulator = plan["algo"], plan["env"], plan["simulator"]
    for preset in ("fitted", "one_aircraft", "routines", "head_start"):
        algo.pop(preset, None)
    algo["normalize_reward"], plan["schedule"]["keep"] = False, "best"
    plan["routine"], plan["routine_features"] = env.pop("routine"), []  # its observation holds them
    plan["reward"].pop("boundary", None)
    _fill(plan["aircraft"].get("family", {}), {"body_area": [0.7, 1.5]})
    for term in plan["reward"]["terms"].values():
        if term["kind"] == "terminal":  # these took no effect
            term.update(function=None, power=1.0, cap=None, params={})
    network = algo["params"].get("policy_kwargs") or {}
    if plan["init"] and algo["learner"] == "stable_baselines3.PPO":  # this took no effect either
        network["log_std_init"] = None
    if collect_env := plan.pop("collect_env", None):
        plan["collect_conditions"], plan["max_seconds"] = collect_env["conditions"], 90
    elif simulator["name"] != "twin":  # the wind, the delay and exams along the way took no effect there
        env["conditions"]["disturbance"] |= _CALM
        plan["schedule"]["exams"] = 0
    if not plan["schedule"]["exams"]:
        plan["schedule"]["keep"] = "last"
    _fill_simulator(simulator)
    if simulator["name"] == "emulator" and simulator["airframe"] is None:
        simulator["airframe"] = "trainer" if simulator["physics"] == "twin" else "sport"


def _fill_exam(exam: Tree) -> None:
    _fill(exam, _EXAM)
    _fill(exam["conditions"], _CONDITIONS)


def _fill_simulator(simulator: Tree) -> None:
    if simulator["name"] != "twin":
        simulator.setdefault("channels", dict(_CENTRED))
    if simulator["name"] == "emulator":
        simulator.setdefault("transmitter", [])
        _fill(simulator["quirks"], _QUIRKS | _LATER_QUIRKS)


def _fill(tree: Tree, defaults: Tree) -> None:
    for key, value in defaults.items():
        tree.setdefault(key, value)
