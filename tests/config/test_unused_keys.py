import pytest
from support import ROOT, write

from hoverpilot import config
from hoverpilot.errors import ConfigError

FIT = f"aircraft_file={ROOT / 'tests/releases/cbbfe83/fit/aircraft.yaml'}"


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("evaluate policy=pid env/boundary=wide", "env.boundary"),
        ("evaluate policy=pid env.target=[1,0,2]", "env.target"),
        ("evaluate policy=pid env.conditions.offset_m=0", "under `exam`"),
        ("evaluate policy=generalist pid.attitude=1", "only policy=pid"),
        (f"train aircraft=foamy {FIT}", "Leave one out"),
        (f"train aircraft=trainer {FIT}", "Leave one out"),
        ("fly simulator=emulator simulator.physics=jsbsim aircraft=foamy", "physics or airframe chooses"),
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
