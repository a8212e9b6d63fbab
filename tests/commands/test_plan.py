"""The plan is what runs, what is saved and what is logged."""

import shutil
from pathlib import Path

import pytest
import yaml
from support import QUICK, ROOT, SHORT_EXAM, mlflow_run, plan, read, task, write

from hoverpilot import config
from hoverpilot.learning import learner
from hoverpilot.pilots.policy import Policy

FIT = f"aircraft_file={ROOT}/tests/releases/1c1a4a4/fit/aircraft.yaml"


@pytest.mark.parametrize(
    ("where", "envs", "rate"),
    [(("simulator=emulator", "algo.params.n_steps=50"), 1, 1e-3), ((FIT,), 1024, 4e-3)],
)
def test_what_ran_is_what_is_saved_and_logged(where, envs, rate, hoverpilot, monkeypatch):
    models, build = [], learner.build
    monkeypatch.setattr(learner, "build", lambda *given: models.append(build(*given)) or models[0])
    hoverpilot("train", *where, "steps=200", *SHORT_EXAM, "schedule.exams=0", "scorecard=none", "out=run")
    stored, logged = (
        yaml.safe_load(Path("run/config.yaml").read_bytes())["algo"],
        mlflow_run("run")[1].data.params,
    )
    assert (models[0].n_envs, models[0].lr_schedule(1)) == (envs, rate)
    assert (stored["envs"], stored["params"]["learning_rate"]) == (envs, rate)
    assert (logged["algo.envs"], logged["algo.params.learning_rate"]) == (str(envs), str(rate))


def test_a_preset_replaces_defaults_and_not_what_the_user_set():
    params = plan("train", "simulator=emulator", "algo.params.learning_rate=0.01").algo.params
    assert (params["learning_rate"], params["n_steps"]) == (0.01, 250)
    assert [
        (one.algo.envs, one.steps)
        for one in (plan("train", FIT, "algo.envs=8"), plan("train", FIT, "algo.steps=9"))
    ] == [(8, 24_000_000), (1024, 9)]


def test_a_key_in_the_users_own_yaml_counts_as_set():
    write("mine/experiment/slow.yaml", "# @package _global_\nalgo: {params: {learning_rate: 0.0123}}")
    own = config.load_plan("train", ["+experiment@_global_=slow", "simulator=emulator"], "mine")
    assert own.algo.params["learning_rate"] == 0.0123


def test_an_override_applies_to_the_aircraft_that_is_flown(hoverpilot):
    hoverpilot("train", *QUICK, "aircraft=foamy", "out=run")
    late = "aircraft.parameters.delay_s=0.05"
    brought = config.load_plan("evaluate", ["policy=run", late]).aircraft
    assert (brought.name, brought.parameters.hover_throttle, brought.parameters.delay_s) == (
        "foamy",
        0.55,
        0.05,
    )
    assert config.load_plan("evaluate", ["policy=run", "aircraft=trainer"]).aircraft.name == "trainer"
    for fitted in (plan("evaluate", "policy=pid", FIT, late).aircraft, task(FIT, late).aircraft):
        assert fitted.parameters.delay_s == 0.05
        assert fitted.parameters.roll_authority == task(FIT).aircraft.parameters.roll_authority != 6


def test_an_exam_on_another_aircraft_is_kept_apart(hoverpilot):
    hoverpilot("train", *QUICK, "out=run")
    for number, other in enumerate(("aircraft=foamy", "aircraft.parameters.delay_s=0.1", "seed=1")):
        hoverpilot("evaluate", "policy=run", other, *SHORT_EXAM, f"out={number}")
    for airframe in ("trainer", "foamy"):
        hoverpilot(
            "evaluate",
            "policy=run",
            "simulator=emulator",
            f"simulator.airframe={airframe}",
            *SHORT_EXAM,
            f"out={airframe}",
        )
    logged = mlflow_run("run")[1].data.metrics
    places = {
        "twin/calm": "run",
        "twin/foamy/calm": "0",
        "twin/trainer/calm": "2",
        "emulator/calm": "trainer",
        "emulator/foamy/calm": "foamy",
    }
    for place, folder in places.items():
        assert logged[f"{place}/position_rms_m"] == read(f"{folder}/metrics.json")["position_rms_m"]
    assert sum(key.endswith("calm/position_rms_m") for key in logged) == 6


def test_init_starts_from_the_policys_weights(trained, hoverpilot):
    hoverpilot("train", *QUICK, f"init={trained}", "algo.params.learning_rate=1e-9", "out=run")
    for name, values in Policy.load(trained).weights.items():
        assert Policy.load("run").weights[name] == pytest.approx(values, abs=1e-5)


def test_a_longer_run_logs_its_new_length(hoverpilot):
    hoverpilot("train", *QUICK, "out=run")
    shutil.move("run", "moved")
    hoverpilot("train", "resume=moved", "steps=4096")
    assert mlflow_run("moved")[1].data.tags["now.steps"] == "4096"
