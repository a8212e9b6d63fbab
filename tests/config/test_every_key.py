"""Each key of each command is changed in turn. The change must reach code that reads it, or be refused.

The command runs once, while every read of a setting is recorded. Reads by checks and copies do not count.
"""

import contextlib
import copy
import sys
from dataclasses import fields, is_dataclass, replace

import pytest
from support import QUICK, SHORT_EXAM, over_link

from hoverpilot import config, factory
from hoverpilot.cli import command as commands
from hoverpilot.common.validation import flatten, is_under
from hoverpilot.config.compose import Composer
from hoverpilot.emulator import LinkServer
from hoverpilot.errors import ConfigError, NotPassed
from hoverpilot.flight.logs import load_flights
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.plans.base import reason_unused
from hoverpilot.view import replay

NO_WORK = ("__post_init__", "__eq__", "__hash__", "unused", "check", "check_learning", "stage")
COPIERS = ("dataclasses.py", "type_adapter.py", "validation.py")
# Read as the config is composed, or only when something happens that these short flights do not meet.
ELSEWHERE = (
    *("seeds", "policy_sha256", "init_design", "swept", "package", "name"),
    *("overrides", "aircraft_file", "rerun", "resume", "routine.name", "simulator.airframe", "algo.steps"),
    *(
        "aircraft.name",
        "aircraft.format_version",
        "reward.name",
        "env.observation",
        "exam.name",
        "algo.envs",
        "simulator.physics",
    ),
    *("search.if_zero", "reward.terms.attitude_penalty", "reward.terms.speed_penalty"),  # for a weight of 0
    *("simulator.twin_airframe", "simulator.jsbsim_airframe"),
    *(
        "simulator.quirks",
        "simulator.timeout_s",
        "env.readiness",
    ),  # tests/envs/test_unkind_trainer.py meets these
    *("exam.release_tilt_deg", "exam.conditions.released_s", "exam.conditions.cold_room_m"),
    *("env.conditions.released_s", "env.conditions.cold_room_m", "env.boundary.near_limit_m"),
    *("exam.boundary.near_limit_m", "exam.conditions.fitted_floor", "exam.conditions.sigmas"),
    *("env.conditions.fitted_floor", "env.conditions.sigmas"),
)
LINK_TRAINING = ("steps=200", "algo.params.n_steps=50", *SHORT_EXAM)
SEARCH = ("trials=1", "finalists=1", "final_seeds=1", "hydra/launcher=basic")
CASES = [
    ("train", *QUICK),
    ("train", "simulator=emulator", *LINK_TRAINING),
    ("train", "REALFLIGHT", *LINK_TRAINING),
    ("search", *QUICK, *SEARCH),
    ("ablate", *QUICK, "seeds=1", "vary=[spin_penalty.weight]", "levels=[2]", "hydra/launcher=basic"),
    ("autotune", *QUICK, "simulator.physics=jsbsim"),
    ("evaluate", "policy=generalist", *SHORT_EXAM),
    ("evaluate", "policy=pid", "simulator=emulator", "simulator.physics=jsbsim", *SHORT_EXAM),
    ("evaluate", "policy=generalist", "REALFLIGHT", *SHORT_EXAM),
    ("fly", "policy=pid", "simulator=twin", "seconds=0.2"),
    ("fly", "simulator=emulator", "seconds=0.2"),
    ("fly", "policy=coach", "simulator=emulator", "seconds=0.2"),
    ("collect", "simulator=twin", "seconds=0.2"),
    ("collect", "simulator.physics=jsbsim", "seconds=0.2"),
    ("doctor", "REALFLIGHT"),
    ("doctor", "simulator=emulator", "probe=true", "probe_s=3"),
    ("identify", "FLIGHTS"),
    ("audit",),
    ("audit", "FLIGHTS"),
    ("compare", "RUNS"),
    ("export", "policy=generalist"),
    ("replay", "FLIGHTS"),
    ("emulate", "port=0"),
]


def settings_in(value, key=""):
    """Each dotted key, with the dataclass and the field that hold it."""
    if is_dataclass(value):
        for field in fields(value):
            yield f"{key}{field.name}", value, field.name
            yield from settings_in(getattr(value, field.name), f"{key}{field.name}.")
    elif isinstance(value, dict):
        for name, part in value.items():
            yield from settings_in(part, f"{key}{name}.")


def keys_read(plan, run, monkeypatch):
    settings, reads = list(settings_in(plan)), {}

    def spy(self, name):
        value, caller = object.__getattribute__(self, name), sys._getframe(1).f_code
        if caller.co_name not in NO_WORK and not caller.co_filename.endswith(COPIERS):
            reads[name, id(value)] = value  # by identity, which a copy of the dataclass keeps
        return value

    with monkeypatch.context() as patch:
        for kind in {type(holder) for _, holder, _ in settings}:
            patch.setattr(kind, "__getattribute__", spy, raising=False)
        with contextlib.suppress(NotPassed):
            run()
    was_read = {key: (name, id(getattr(holder, name))) in reads for key, holder, name in settings}
    was_read = {
        key.removeprefix("env.") if is_under(key, "env.routine") else key: v for key, v in was_read.items()
    }
    return lambda key: all(read for holder, read in was_read.items() if is_under(key, holder))


def places_of(key, tree):
    """Where the work may read a key from."""
    yield key
    if is_under(key, "env.boundary") and "reward" in tree:
        yield key.replace("env", "reward", 1)
    if is_under(key, "aircraft") and tree.get("simulator", {}).get("twin_airframe"):
        yield key.replace("aircraft", "simulator.twin_airframe", 1)


def changed(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1 if isinstance(value, int) else 0.9 * value + 0.01
    if isinstance(value, list):
        return (
            [*value[:-1], changed(value[-1])]
            if value and not isinstance(value[-1], dict)
            else value[:-1] or [1]
        )
    return 0.5 if value is None else f"{value}x"


def with_change(tree, key, value):
    tree = part = copy.deepcopy(tree)
    *path, last = key.split(".")
    for name in path:
        part = part[name]
    part[last] = value
    return tree


def stop(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case)[:70])
def test_each_key_takes_effect_or_is_refused(case, collected, untrained, monkeypatch, tmp_path):
    name, *words = case
    monkeypatch.setattr(LinkServer, "serve", LinkServer.serve if name != "emulate" else lambda _: None)
    monkeypatch.setattr(replay, "time", type("Clock", (), {"perf_counter": float, "sleep": stop}))
    with contextlib.ExitStack() as stack:
        named = {"FLIGHTS": [f"flights={collected}"], "RUNS": [f"runs={untrained}"]}
        if "REALFLIGHT" in words:
            named["REALFLIGHT"] = over_link(
                stack.enter_context(factory.make_emulator(["simulator.clock=lockstep"]))
            )
        overrides = [override for word in words for override in named.get(word, [word])]
        overrides += {"replay": ["view_port=0"], "emulate": []}.get(name, ["out=out"])
        plan, command = config.load_plan(name, overrides), commands.load(name)
        more = [Launcher.chosen_in(Composer(name), overrides, plan.out)] if plan.launches else []
        monkeypatch.setattr(Launcher, "launch", lambda _, jobs, *__: [job.work() for job in jobs])
        if name == "replay":  # the boundary is for flights that recorded none
            older = [replace(one, boundary=None) for one in load_flights(collected)]
            monkeypatch.setattr("hoverpilot.jobs.replay.load_flights", lambda _: older)
        is_read = keys_read(plan, lambda: command.run(plan, *more), monkeypatch)

    tree, ignored, refusals = plan.to_tree() | {"out": str(plan.out)}, [], {}
    if name in ("collect", "doctor", "replay"):
        del tree["routine"]
    # An ablation builds each run's plan anew, where the spy cannot follow. `train`'s case reads those keys.
    handed_on = flatten(plan.changed({}).to_tree()) if name == "ablate" else {}
    for key, value in flatten(tree).items():
        if reason := reason_unused(key, plan.unused()):
            if isinstance(value, float) and value:
                refusals.setdefault(reason, f"{key}={0.9 * value}")
            continue
        with contextlib.suppress(ConfigError):  # by its type or its range
            assert type(plan).from_tree(with_change(tree, key, changed(value))).to_tree() != tree, key
            is_used = any(map(is_read, places_of(key, tree))) or (key, value) in handed_on.items()
            if not is_used and not is_under(key, *ELSEWHERE):
                ignored.append(key)
    assert not ignored, " ".join(ignored)
    for override in refusals.values():
        with pytest.raises(ConfigError, match=r"would have no effect|was trained with"):
            config.load_plan(name, [*overrides, f"++{override}"])
    if plan.WRITES or name == "export":
        assert any(
            path.suffix == ".yaml" and "overrides:" in path.read_text("utf-8")
            for path in plan.out.glob("*.yaml")
        )
