import shutil
from pathlib import Path

import pytest
from support import QUICK, ROOT, mlflow_run, plan, read, running, task, write

from hoverpilot import config
from hoverpilot.errors import ConfigError
from hoverpilot.plans import keys

FIT = f"aircraft_file={ROOT}/tests/releases/1c1a4a4/fit/aircraft.yaml"


def weights(folder):
    return Path(folder, "policy.safetensors").read_bytes()


def running_again(run_id, *more):
    return running("-m", "hoverpilot.train", f"rerun={run_id}", "out=again", *more)


def test_a_rerun_has_the_saved_config_with_the_overrides_on_top(trained):
    again = config.load_plan("train", [f"rerun={trained}", "routine=square"]).to_tree()
    changed = keys.differing([again, plan("train").to_tree()])
    assert {key.partition(".")[0] for key in changed} == {"routine", "rerun", "overrides"}
    with pytest.raises(ConfigError, match="regime= would have no effect"):
        config.load_plan("train", [f"rerun={trained}", "regime=fit"])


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
