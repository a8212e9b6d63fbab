"""The config that is composed is the config that runs."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from support import QUICK, ROOT, SHORT_EXAM, aircraft_file, pasted, plan, read, write

from hoverpilot import config, factory
from hoverpilot.common.validation import flatten
from hoverpilot.errors import ConfigError
from hoverpilot.flight.logs import load_flights
from hoverpilot.pilots.policy import Policy

FIT = f"aircraft_file={ROOT / 'tests/releases/cbbfe83/fit/aircraft.yaml'}"
SITUATIONS = [(), (FIT,), ("routine=random",), ("simulator=emulator",), (FIT, "init=generalist")]


@pytest.mark.parametrize(
    "line", [*(("train", *one) for one in SITUATIONS), ("autotune",), ("search",)], ids=range(7)
)
def test_cfg_prints_what_will_run(line, hoverpilot):
    tree = yaml.safe_load(hoverpilot(*line, "--cfg", "job", "--resolve"))
    if isinstance(features := tree["env"]["observation"]["features"], dict):  # which the plan lists
        tree["env"]["observation"]["features"] = [{"function": name} | one for name, one in features.items()]
    printed = flatten(tree)
    will_run = flatten(plan(*line).to_tree())

    def agree(shown, used):
        """The plan spells out the defaults of what a list holds."""
        if isinstance(shown, dict):
            return all(agree(value, used[key]) for key, value in shown.items())
        if isinstance(shown, list):
            return len(shown) == len(used) and all(map(agree, shown, used))
        return shown == used or (used is None and not shown)  # a plan leaves out what is switched off

    assert [key for key, value in printed.items() if not agree(value, will_run.get(key))] == []


@pytest.mark.parametrize(
    ("situation", "expected"),
    list(
        zip(
            SITUATIONS,
            [
                (256, 1_000_000, 4e-3, 0.965, 0.85),
                (1024, 24_000_000, 4e-3, 0.965, 0.75),
                (512, 12_000_000, 4e-3, 0.955, 0.3),
                (1, 60_000, 1e-3, 0.965, 0.85),
                (1024, 3_000_000, 6e-4, 0.97, 0.75),
            ],
            strict=True,
        )
    ),
)
def test_presets_suit_the_situation_and_lie_beneath_the_users_files(situation, expected):
    stock = plan("train", *situation)
    params = stock.algo.params
    assert (
        stock.algo.envs,
        stock.steps,
        params["learning_rate"],
        params["gamma"],
        stock.env.conditions.released,
    ) == expected
    write("mine/algo/mine.yaml", "defaults: [ppo, _self_]\nsteps: 500_000\nparams: {learning_rate: 0.002}")
    write("mine/recipe/mine.yaml", "algo: {steps: 1_000_000}")
    custom = config.load_plan("train", [*situation, "algo=mine"], "mine")
    assert (custom.steps, custom.algo.params["learning_rate"], custom.algo.envs) == (
        500_000,
        0.002,
        expected[0],
    )
    assert config.load_plan("train", [*situation, "recipe=mine"], "mine").steps == 1_000_000


def test_one_network_key_beside_the_generalist_keeps_its_shape_and_takes_effect(hoverpilot):
    slow = "algo.params.learning_rate=1e-9"
    hoverpilot(
        "train", *QUICK, "init=generalist", "algo.params.policy_kwargs.log_std_init=-2", slow, "out=run"
    )
    weights = Policy.load("run").weights
    assert weights["action_net.weight"].shape == (4, 128)
    assert weights["log_std"] == pytest.approx(-2, abs=1e-4)


def test_the_classic_observation_keeps_its_body_axes_on_a_routine(hoverpilot):
    hoverpilot("train", *QUICK, "env/observation=classic", "routine=square", "out=run")
    description = Policy.load("run").description
    assert (description.layers[0], description.observation.size) == ("BodyAxes", 18)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("evaluate policy=pid env/boundary=wide", "env.boundary"),
        ("evaluate policy=pid env.target=[1,0,2]", "env.target"),
        ("evaluate policy=pid env.conditions.offset_m=0", "under `exam`"),
        ("evaluate policy=generalist pid.attitude=1", "only policy=pid"),
        (f"train aircraft=foamy {FIT}", "Leave one out"),
        (f"train aircraft=trainer {FIT}", "Leave one out"),
        ("fly simulator=emulator simulator.physics=jsbsim aircraft=foamy", "simulator.airframe chooses"),
        ("fly aircraft.parameters.delay_s=0.1", "RealFlight chooses"),
        ("fly env.conditions.disturbance.wind_m_s=[1,1]", "only simulator=twin"),
        ("train scorecard.calm.max_position_rms_m=0.05", "under `exam`"),
        ("train scorecard.square.max_position_rms_m=0.05", "skipped"),
        ("train simulator=emulator algo.envs=8", "one aircraft"),
        ("train steps=10 algo.steps=20", "steps= replaces it"),
        ("train +reward.terms.terminal_penalty.function=alive", "only a weight"),
        ("train +reward.terms.terminal_penalty.cap=1", "only a weight"),
        ("train +reward.terms.terminal_penalty.power=2", "only a weight"),
        ("train algo.params.n_epochs=true", "n_epochs: should be a number"),
        ("train aircraft=any", "recipe=generalist"),
        ("collect pid.attitude=1", "no key pid"),
        ("emulate out=here", "writes nothing"),
    ],
    ids=lambda text: text[:50],
)
def test_a_key_that_would_take_no_effect_is_refused(line, named):
    command, *overrides = line.split()
    with pytest.raises(ConfigError, match=named):
        config.load_plan(command, overrides)


def test_the_users_yaml_is_refused_as_what_they_type_is():
    write("mine/recipe/wide.yaml", "env: {boundary: {limit_m: 9}}")
    write("mine/reward/on.yaml", "defaults: [balanced, _self_]\nterms: {spin_penalty: {weight: on}}")
    with pytest.raises(ConfigError, match=r"env\.boundary\.limit_m would have no effect"):
        config.load_plan("evaluate", ["policy=pid", "recipe=wide"], "mine")
    with pytest.raises(ConfigError, match=r"spin_penalty\.weight: should be a number"):
        config.load_plan("train", ["reward=on"], "mine")


def test_the_emulator_flies_the_aircraft_that_is_recorded_but_never_a_fit():
    def flown(*overrides):
        return plan("evaluate", "policy=pid", "simulator=emulator", *overrides).simulator.twin_airframe

    assert flown("aircraft=foamy", "aircraft.parameters.delay_s=0.07").parameters.trim[2] == 0.55
    assert flown("aircraft=foamy", "aircraft.parameters.delay_s=0.07").parameters.delay_s == 0.07
    assert flown(FIT).name == "trainer"


@pytest.mark.parametrize("command", ["fly", "collect"])
def test_the_emulator_blows_the_wind_that_is_asked_for(command, hoverpilot, monkeypatch):
    emulators, make = [], factory.Emulator
    monkeypatch.setattr(
        factory, "Emulator", lambda *given, **more: emulators.append(make(*given, **more)) or emulators[-1]
    )
    wind = ("env.conditions.disturbance.wind_m_s=[2,2]", "env.conditions.disturbance.gust_ratio=0")
    for asked in ((), wind):
        hoverpilot(command, "simulator=emulator", "seconds=0.1", *asked)
    assert [np.linalg.norm(one.trainer.wind) for one in emulators] == pytest.approx([0, 2])


def test_a_file_with_no_name_is_named_after_itself():
    write("mine/exam/strict.yaml", "defaults: [gusts, _self_]\nmax_position_rms_m: 0.1")
    write("mine/scorecard/more.yaml", "defaults: [all, /exam@strict: strict, _self_]")
    write("mine/algo/slow.yaml", "defaults: [ppo, _self_]\nthreads: 2")
    assert config.load_plan("evaluate", ["policy=pid", "exam=strict"], "mine").exam.name == "strict"
    training = config.load_plan("train", ["scorecard=more", "algo=slow"], "mine")
    assert (list(training.listed_exams)[-1], training.algo.name) == ("strict", "slow")


def test_a_tilde_is_the_home_folder(hoverpilot, monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    hoverpilot("train", *QUICK, "out=~/run")
    hoverpilot("evaluate", "policy=~/run", *SHORT_EXAM, "out=~/exam")
    assert [path.name for path in Path().iterdir()] == ["home"]
    assert read("home/exam/exam.json")["policy_sha256"]


def test_a_run_in_a_folder_named_pid_is_that_run(untrained, hoverpilot):
    shutil.copytree(untrained, "pid")
    hoverpilot("evaluate", "policy=pid", *SHORT_EXAM, "out=out")
    assert read("out/metrics.json")["position_rms_m"] == read("pid/metrics.json")["position_rms_m"]


def test_the_next_commands_work_after_training_on_the_users_aircraft(hoverpilot):
    write(
        "mine/aircraft/mine.yaml", "defaults: [foamy, _self_]\nname: mine\nparameters: {hover_throttle: 0.5}"
    )
    printed = hoverpilot("train", "-cd", "mine", "aircraft=mine", *QUICK, "out=run")
    for short in (SHORT_EXAM, ["seconds=0.1"]):
        _, _, module, *words = pasted(printed.rpartition("Next: ")[2])
        printed = hoverpilot(module.removeprefix("hoverpilot."), *words, *short, f"out={module}")
    saved = yaml.safe_load(Path("hoverpilot.fly/fly.yaml").read_bytes())
    assert saved["simulator"]["twin_airframe"]["parameters"]["hover_throttle"] == 0.5


def test_identify_fits_every_recording_in_a_folder_but_no_exam(collected, untrained, hoverpilot):
    hoverpilot(
        "collect", "simulator=twin", f"aircraft_file={aircraft_file()}", "seconds=5", "out=data/collect"
    )
    shutil.copytree(collected, "data/collect2")
    shutil.copytree(untrained, "data/run")
    assert "Left out 4 flights of exams" in hoverpilot("identify", "flights=data", "out=fit")
    metrics = read("fit/metrics.json")
    recorded_s = sum(
        flight.duration_s for name in ("collect", "collect2") for flight in load_flights(f"data/{name}")
    )
    assert metrics["fitted_seconds"] + metrics["held_out_seconds"] == pytest.approx(recorded_s, abs=0.5)


def test_an_env_file_of_the_users_goes_on_top_of_presets_and_of_a_stored_run(untrained):
    write("mine/env/mine.yaml", "defaults: [default, _self_]\nepisode_s: 7\nconditions: {released: 0.1}")
    for line in (["train"], ["train", f"rerun={untrained}"], ["fly", "simulator=twin"]):
        env = config.load_plan(line[0], [*line[1:], "env=mine"], "mine").env
        assert (env.episode_s, env.conditions.released) == (7, 0.1)
    assert config.load_plan("train", ["env=mine"], "mine").env.conditions.cold == 0.15
