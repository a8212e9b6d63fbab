"""A policy in Stable-Baselines3, MLflow and ONNX Runtime; and the user's pilot in our exams."""

import json
import shutil
from pathlib import Path

import mlflow
import numpy as np
import onnxruntime
import pytest
import stable_baselines3
from stable_baselines3.common.vec_env import VecFrameStack
from support import QUICK, ROOT, SHORT_EXAM, mlflow_run, read, write

from hoverpilot import sb3
from hoverpilot.errors import ConfigError
from hoverpilot.pilots import network
from hoverpilot.pilots.policy import SHIPPED, Policy
from hoverpilot.study.report import comparison
from hoverpilot.study.tracking import Tracker, models

OFF_POLICY = ("algo.params.learning_starts=100", "algo.params.buffer_size=1000")
KINDS = {
    "ppo-two-controls": ("env.controls=[elevator,throttle]",),
    "sac-classic": ("algo=sac", "env/observation=classic", *OFF_POLICY),
    "td3": ("algo=td3", *OFF_POLICY),
    "generalist": SHIPPED,
    "released": ROOT / "tests/releases/1c1a4a4/policy",
}


@pytest.mark.parametrize("kind", KINDS)
def test_onnx_mlflow_and_sb3_give_what_the_policy_gives(kind, hoverpilot):
    if isinstance(KINDS[kind], Path):
        shutil.copytree(KINDS[kind], "own")
        with Tracker("hoverpilot").run_of(Path("own"), kind, {}) as run:
            models.log_model(run, Path("own"))
    else:
        hoverpilot("train", *QUICK, *KINDS[kind], "out=own")
    hoverpilot("export", "policy=own")
    policy, session = Policy.load("own"), onnxruntime.InferenceSession("own/policy.onnx")
    logged = mlflow.pyfunc.load_model(f"runs:/{read('own/run.json')['mlflow_run_id']}/model")
    size = policy.description.observation.size
    memories = [np.zeros((3, policy.memory_size), np.float32)] * 2
    for seen in np.random.default_rng(0).uniform(-1, 1, (30, 3, size)).astype(np.float32):
        if policy.description.memory:
            exported, memories[0] = session.run(None, {"observation": seen, "memory": memories[0]})
            served, memories[1] = logged.predict({"observation": seen, "memory": memories[1]}).values()
        else:
            (exported,), served = session.run(None, {"observation": seen}), logged.predict(seen)
        assert np.abs([exported, served] - policy.predict(seen)).max() < 1e-5
    features = json.loads(session.get_modelmeta().custom_metadata_map["features"])
    assert sum(feature["size"] for feature in features) == size

    model = sb3.load_model("own", n_envs=4)
    again = sb3.save_policy(model, "again")
    unit = network.run(np, again.description.layers, again.weights, seen).clip(-1, 1)
    assert model.predict(seen, deterministic=True)[0] == pytest.approx(unit, abs=1e-5)
    if not policy.description.memory:
        assert (Policy.load("again").predict(seen) == policy.predict(seen)).all()


def test_a_registered_model_is_examined_and_its_run_gets_the_scores(untrained, hoverpilot):
    run_id = mlflow_run(untrained)[1].info.run_id
    version = mlflow.register_model(f"runs:/{run_id}/model", "hover").version
    for number, policy in enumerate((untrained, f"runs:/{run_id}", f"models:/hover/{version}")):
        hoverpilot("evaluate", f"policy={policy}", "exam=gusts", *SHORT_EXAM, f"out={number}")
        assert read(f"{number}/metrics.json") == read("0/metrics.json")
    assert not list(Path(mlflow.artifacts.download_artifacts(f"runs:/{run_id}/model")).rglob("*.pkl"))
    assert "not a finished training run" in hoverpilot("evaluate", f"policy=runs:/{'0' * 32}", status=2)
    assert "Cannot fetch" in hoverpilot("evaluate", "policy=models:/absent/1", status=2)


def test_what_a_policy_folder_cannot_hold_is_refused(untrained):
    env = sb3.make_vec_env(2)
    with pytest.raises(ConfigError, match="changes the observation"):
        sb3.save_policy(stable_baselines3.PPO("MlpPolicy", VecFrameStack(env, 2)), "mine")
    with pytest.raises(ConfigError, match="would be lost"):
        sb3.save_policy(stable_baselines3.PPO("MlpPolicy", env), untrained)


@pytest.mark.parametrize(
    ("overrides", "scale"), [([], 0.003), (["algo=ppo"], 0.03), (["++algo.reward_scale=0.5"], 0.5)]
)
def test_rewards_are_scaled_for_stock_settings_unless_the_user_chooses(overrides, scale):
    def first_rewards(given):
        env = sb3.make_vec_env(2, given, seed=0)
        env.reset()
        return env.step(np.zeros((2, 4)))[1]

    assert first_rewards(overrides) == pytest.approx(scale * first_rewards(["algo.reward_scale=1"]))


def test_a_saved_model_brings_its_aircraft(hoverpilot):
    sb3.save_policy(stable_baselines3.PPO("MlpPolicy", sb3.make_vec_env(2, ["aircraft=foamy"])), "mine")
    assert sb3.load_model("mine", 2).get_env().task.aircraft.name == "foamy"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return [0, 0, 0.6, 0]", "a row of sticks for each aircraft"),
        ("return step.action * float('nan')", "NaN"),
        ("return 1 / 0", "line 3: return 1 / 0"),
        ("step.state.velocity[:] = 0", "read-only"),
    ],
)
def test_a_mistake_in_the_users_pilot_is_named(body, message, hoverpilot):
    name = f"pilot{sum(body.encode())}"
    write(f"{name}.py", f"class Own:\n    def act(self, step):\n        {body}\n")
    assert message in hoverpilot("evaluate", f"policy={name}:Own", *SHORT_EXAM, status=2)


def test_the_users_pilot_scores_as_ours_does_and_is_named_in_a_ranking(untrained, hoverpilot):
    write("same.py", "import support\ndef make():\n    return support.pid()\n")
    shutil.copytree(untrained, "all/run")
    for number, policy in enumerate(("pid", "same:make")):
        short = ("exam=recovery", "exam.duration_s=4", "exam.window_s=1", "episodes=5")
        hoverpilot("evaluate", f"policy={policy}", *short, f"out=all/{number}")
    assert read("all/1/metrics.json") == read("all/0/metrics.json")
    assert {"same:make", "PID pilot"} == set(comparison.load(Path("all")).others)
