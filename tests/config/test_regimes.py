import re

import pytest
from support import QUICK, ROOT, plan, write

from hoverpilot import config
from hoverpilot.config.sources import CONF
from hoverpilot.pilots.policy import Policy
from hoverpilot.plans import keys, records

FIT = f"aircraft_file={ROOT / 'tests/releases/cbbfe83/fit/aircraft.yaml'}"
CHANGELOG = ROOT / "CHANGELOG.md"
SITUATIONS = [(), (FIT,), ("routine=random",), ("simulator=emulator",), (FIT, "init=generalist")]


def test_a_regime_replaces_defaults_and_not_what_the_user_set():
    params = plan("train", "simulator=emulator", "algo.params.learning_rate=0.01").algo.params
    assert (params["learning_rate"], params["n_steps"]) == (0.01, 250)
    assert [
        (one.algo.envs, one.steps)
        for one in (plan("train", FIT, "algo.envs=8"), plan("train", FIT, "algo.steps=9"))
    ] == [(8, 8_000_000), (1024, 9)]


def test_a_key_in_the_users_own_yaml_counts_as_set():
    write("mine/experiment/slow.yaml", "# @package _global_\nalgo: {params: {learning_rate: 0.0123}}")
    own = config.load_plan("train", ["+experiment@_global_=slow", "simulator=emulator"], "mine")
    assert own.algo.params["learning_rate"] == 0.0123


@pytest.mark.parametrize(
    ("situation", "expected"),
    list(
        zip(
            SITUATIONS,
            [
                (1024, 2_200_000, 4e-3, 0.94, 0.5),
                (1024, 8_000_000, 4e-3, 0.965, 0.75),
                (512, 12_000_000, 4e-3, 0.955, 0.3),
                (1, 60_000, 1e-3, 0.965, 0.85),
                (1024, 3_000_000, 6e-4, 0.97, 0.85),
            ],
            strict=True,
        )
    ),
)
def test_a_regime_suits_the_situation_and_lies_beneath_the_users_files(situation, expected):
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


def test_an_env_file_of_the_users_goes_on_top_of_the_regime_and_of_a_stored_run(untrained):
    write("mine/env/mine.yaml", "defaults: [default, _self_]\nepisode_s: 7\nconditions: {released: 0.1}")
    for line in (["train"], ["train", f"rerun={untrained}"], ["fly", "simulator=twin"]):
        env = config.load_plan(line[0], [*line[1:], "env=mine"], "mine").env
        assert (env.episode_s, env.conditions.released) == (7, 0.1)
    assert config.load_plan("train", ["env=mine"], "mine").env.conditions.cold == 0.15


@pytest.mark.parametrize(
    ("line", "regime"),
    [
        ("train", "twin"),
        ("train simulator=realflight routine=square", "link"),
        ("train simulator=emulator init=generalist", "fine_tune"),
        (f"train {FIT} routine=square init=generalist", "teacher"),
        (f"train {FIT} routine=square", "routine"),
        (f"train {FIT}", "fit"),
        (f"train {FIT} regime=twin", "twin"),
        ("autotune", "teacher"),
        ("autotune algo=sac", "fit"),
    ],
    ids=range(9),
)
def test_the_first_regime_that_applies_is_chosen_unless_one_is_named(line, regime):
    assert plan(*line.split()).regime == regime


def test_a_recipe_can_name_the_regime_and_a_users_algorithm_can_have_an_overlay():
    write("mine/recipe/long.yaml", "defaults: [override /regime: fit]")
    assert config.load_plan("train", ["recipe=long"], "mine").steps == 8_000_000
    write("mine/algo/mine.yaml", "defaults: [sac, _self_, optional my_tuned@_here_: '${regime}']\nthreads: 2")
    write("mine/algo/my_tuned/link.yaml", "threads: 3")
    both = [
        config.load_plan("train", ["algo=mine", f"simulator={one}"], "mine") for one in ("twin", "emulator")
    ]
    assert [(one.algo.threads, one.algo.envs) for one in both] == [(2, 512), (3, 1)]


def test_fine_tuning_takes_the_network_of_its_policy():
    network = plan("train", "simulator=emulator", "init=generalist").algo.params["policy_kwargs"]
    assert (network["net_arch"], network["log_std_init"]) == ([128, 128], None)


def test_the_changelogs_overrides_give_the_settings_of_release_e46ffb0():
    then = records.read_plan(ROOT / "tests/releases/e46ffb0/policy")
    earlier = re.search(r"`(reward=balanced env/observation=body .*?)`", CHANGELOG.read_text("utf-8"), re.S)
    assert not keys.differing(
        [then | {"overrides": []}, plan("train", *earlier[1].split()).to_tree() | {"overrides": []}]
    )


def test_conf_uses_no_resolver_of_its_own():
    used = {
        name
        for path in CONF.rglob("*.yaml")
        for name in re.findall(r"\$\{([\w.]+):", path.read_text("utf-8"))
    }
    assert used == {"hydra", "now", "oc.env", "oc.select"}
