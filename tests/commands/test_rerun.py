import shutil
from pathlib import Path

import pytest
from support import QUICK, mlflow_run, plan, read, running, task, write

from hoverpilot import config
from hoverpilot.config.sources import CONF
from hoverpilot.errors import ConfigError


def weights(folder):
    return Path(folder, "policy.safetensors").read_bytes()


@pytest.mark.slow
def test_a_run_logs_its_sources_and_runs_again_only_with_the_users_say_so(hoverpilot):
    write(
        "mine/logged/terms.py",
        "def lean(step):\n    from . import scale\n    return scale.K * step.state.tilt",
    )
    write("mine/logged/scale.py", "K = 2")
    write(
        "mine/reward/mine.yaml",
        "defaults: [classic, _self_]\nterms: {lean: {function: logged.terms.lean, weight: 1}}",
    )
    hoverpilot("train", "-cd", "mine", "reward=mine", "seed=3", "name=${x}", *QUICK, "out=first")
    client, run = mlflow_run("first")
    source = Path(client.download_artifacts(run.info.run_id, "source"))
    for name in ("logged/terms.py", "logged/scale.py", "conf/reward/mine.yaml", "conf/reward/classic.yaml"):
        assert (source / name).is_file()

    shutil.rmtree("mine")
    with running_again(run.info.run_id) as process:
        source = process.stdout.read().rpartition("--config-dir ")[2].strip()
        assert process.wait() == 2
    with running_again(run.info.run_id, "-cd", source) as process:
        printed = process.stdout.read()
        assert process.wait() == 0, printed
    assert weights("again") == weights("first")
    assert mlflow_run("again")[1].info.run_name.startswith("seed3-${x}-ppo")
    assert read("again/run.json") != read("first/run.json")


def running_again(run_id, *more):
    return running("-m", "hoverpilot.train", f"rerun={run_id}", "out=again", *more)


def test_overrides_go_on_top_of_a_rerun(hoverpilot):
    hoverpilot("train", "reward=resilient", "aircraft=foamy", "env/boundary=box", *QUICK, "out=first")

    def again(*overrides):
        return config.load_plan("train", ["rerun=first", *overrides])

    heavier = again("reward.terms.error_ahead_penalty.weight=7", "seed=4")
    assert (heavier.reward.terms["error_ahead_penalty"].weight, heavier.seed) == (7, 4)
    assert (heavier.aircraft.name, heavier.env.boundary.shape, heavier.steps) == ("foamy", "box", 2048)
    other = again("reward=classic", "algo=sac", "env/boundary=wide")
    assert (list(other.reward.terms), other.env.boundary.limit_m) == (
        list(task("reward=classic").reward.terms),
        9,
    )
    assert (other.steps, "n_epochs" in other.algo.params) == (plan("train", "algo=sac").steps, False)


@pytest.mark.parametrize("recipe", sorted(path.stem for path in CONF.glob("recipe/*.yaml")))
def test_every_recipe_composes(recipe):
    assert config.load_plan("train", [f"recipe={recipe}", "steps=7"]).steps == 7


@pytest.mark.parametrize(
    ("command", "chosen"), [("train", "recipe=own"), ("autotune", "recipe=own"), ("train", "+experiment=own")]
)
def test_a_recipe_sets_any_key_or_group_and_typing_wins(command, chosen):
    text = "# @package _global_\ndefaults: [override /env/observation: classic, override /reward: smooth]\n"
    for group in ("recipe", "experiment"):
        write(f"mine/{group}/own.yaml", text + "seed: 5\nexperiment: ours\nschedule: {exams: 2}")
    plan = config.load_plan(command, [chosen, "seed=6"], "mine")
    assert (plan.env.observation.name, plan.reward.name, plan.schedule.exams) == ("classic", "smooth", 2)
    assert (plan.seed, plan.experiment) == (6, "ours")
    with pytest.raises(ConfigError, match=r"MLflow's experiment.*\+experiment=NAME"):
        config.load_plan(command, ["experiment=other"], "mine")


def test_a_users_design_wins_over_a_newer_built_in_of_its_name():
    write("mine/reward/tuned.yaml", "defaults: [balanced, _self_]\nterms: {spin_penalty: {weight: 77}}")
    assert config.load_task(["reward=tuned"], "mine").reward.terms["spin_penalty"].weight == 77
