"""The envs, policies and stores in the hands of other libraries."""

import copy
import json
import os
import pickle
import sqlite3
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import onnxruntime
import pytest
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecEnvWrapper, VecMonitor, VecNormalize
from support import QUICK, copy_store, plan

from hoverpilot import sb3
from hoverpilot.errors import ConfigError
from hoverpilot.pilots.policy import Policy
from hoverpilot.study.search.journal import FILE, Journal
from hoverpilot.study.tracking import Tracker

HOVER = np.array([0.78, 0, 0.65, 0])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_a_twin_env_flies_the_same_flight(duplicate):
    env = gymnasium.make("HoverPilot/Twin-v0")
    env.reset(seed=0)
    env.step(HOVER)
    other = duplicate(env)
    for _ in range(20):
        np.testing.assert_array_equal(other.step(HOVER)[0], env.step(HOVER)[0])


def test_evaluate_policy_sees_whole_episodes():
    class Hanging:
        def predict(self, observation, **_):
            return np.tile(env.first_action, (len(observation), 1)), None

    gentle = ["env.episode_s=0.4", "env.conditions.cold=0", "env.conditions.released=0"]
    env = sb3.make_vec_env(16, gentle, seed=0)
    assert set(evaluate_policy(Hanging(), VecMonitor(env), 16, return_episode_rewards=True)[1]) == {5}


def test_a_masked_reset_seeds_and_aims_only_the_masked_aircraft():
    def after(seed):
        envs = gymnasium.make_vec("HoverPilot/Twin-v0", 3)
        before = envs.reset(seed=0)[0]
        mask = np.array([False, True, False])
        observation, info = envs.reset(seed=seed, options={"reset_mask": mask, "target": (1, 0, 3)})
        np.testing.assert_array_equal(observation[~mask], before[~mask])
        assert envs.step(np.tile(HOVER, (3, 1)))[4]["target_hover"]["altitude_m"].tolist() == [2, 3, 2]
        assert info["target_hover"]["north_m"].tolist() == [0, 1, 0]
        return observation[1].tolist()

    assert after(1) == after(1) != after(2)


def test_sb3s_options_work_and_what_cannot_work_raises():
    env = sb3.make_vec_env(2)
    env.set_options([{}, {"target": (0, 0, 3)}])
    env.reset()
    assert env.fleet.current.target[:, 2].tolist() == [2, 3]
    env.set_options({"gravity": 1})
    with pytest.raises(ConfigError, match="gravity"):
        env.reset()
    with pytest.raises(AttributeError, match="one batch"):
        env.set_attr("task", None, [0])


@pytest.mark.parametrize("learner", [PPO, SAC])
def test_vec_normalize_is_folded_into_the_policy(learner, hoverpilot):
    inner = sb3.make_vec_env(4, ["algo.action_repeat=1"], seed=0)
    env = VecNormalize(inner, clip_obs=1.5)
    model = learner("MlpPolicy", env, **({"n_steps": 16} if learner is PPO else {})).learn(64)
    sb3.save_policy(model, "mine", env=inner)
    raw = inner.reset()
    wanted = inner.task.controls.from_learner(model.predict(env.normalize_obs(raw), deterministic=True)[0])
    np.testing.assert_allclose(Policy.load("mine").predict(raw), wanted, atol=1e-4)
    sb3.save_policy(sb3.load_model("mine", 4), "again")
    np.testing.assert_allclose(Policy.load("again").predict(raw), wanted, atol=1e-4)


class Scaled(VecEnvWrapper):
    def __init__(self, env, observation=1, reward=1):
        super().__init__(env)
        self.by = observation, reward

    def reset(self):
        return self.venv.reset() * self.by[0]

    def step_wait(self):
        observation, reward, *rest = self.venv.step_wait()
        return observation * self.by[0], reward * self.by[1], *rest


def test_what_a_policy_cannot_hold_is_refused():
    def model(env):
        return PPO("MlpPolicy", env, n_steps=32)

    sb3.save_policy(model(Scaled(sb3.make_vec_env(2), reward=2)), "fine")
    with pytest.raises(ConfigError, match="cannot hold Scaled"):
        sb3.save_policy(model(Scaled(sb3.make_vec_env(2), observation=0.5)), "mine")
    model(sb3.make_vec_env(2, ["env.rate_hz=100"])).save("fast")
    with pytest.raises(ConfigError, match="another observation, rate"):
        sb3.save_policy(PPO.load("fast"), "mine", env=sb3.make_vec_env(2))
    model(VecNormalize(sb3.make_vec_env(2))).learn(1).save("normalised")
    with pytest.raises(ConfigError, match="under VecNormalize"):
        sb3.save_policy(PPO.load("normalised"), "mine", env=sb3.make_vec_env(2))
    assert not Path("mine").exists()


@pytest.mark.parametrize("policy", ["run", "generalist"])
def test_an_export_flies_a_routine_as_its_policy_does_with_no_if_node(policy, untrained, hoverpilot):
    folder = untrained if policy == "run" else policy
    hoverpilot("export", f"policy={folder}", "out=export")
    model, flown = onnx.load("export/policy.onnx"), Policy.load(folder)
    assert "If" not in {node.op_type for node in model.graph.node}
    assert [one.version for one in model.opset_import] == [21]
    if policy == "run":
        assert {one.key: json.loads(one.value) for one in model.metadata_props}["lead_s"] == 0.4
        session = onnxruntime.InferenceSession("export/policy.onnx")
        env = gymnasium.make("HoverPilot/Twin-v0", overrides=["env/observation=body"])
        env.reset(seed=0)
        env.unwrapped.set_target((0, 0, 2), acceleration=(1, 0, 0))
        observation = env.step(HOVER)[0]
        (sticks,) = session.run(None, {"observation": observation[None]})
        np.testing.assert_allclose(sticks, flown.act(env.unwrapped.current), atol=1e-5)


def test_an_export_of_the_classic_values_takes_the_targets_height(hoverpilot):
    hoverpilot("train", *QUICK, "env/observation=classic", "out=run")
    hoverpilot("export", "policy=run")
    env = gymnasium.make("HoverPilot/Twin-v0")
    inputs = {"observation": env.reset(seed=0, options={"target": (0, 0, 3)})[0][None]}
    (sticks,) = onnxruntime.InferenceSession("run/policy.onnx").run(
        None, inputs | {"target_height_m": np.float32([3])}
    )
    np.testing.assert_allclose(sticks, Policy.load("run").act(env.unwrapped.current), atol=1e-5)


def test_a_slow_tracking_server_is_waited_for():
    Tracker(None)
    assert int(os.environ["MLFLOW_HTTP_REQUEST_TIMEOUT"]) >= 30


def test_a_store_that_cannot_be_used_says_why(hoverpilot, monkeypatch, untrained, shared):
    copy_store(shared)
    with sqlite3.connect("mlflow.db") as store:
        store.execute("UPDATE alembic_version SET version_num = 'ffffffffffff'")
    store.close()
    for uri, cause in (
        ("sqlite:///mlflow.db", "Another version of MLflow"),
        ("./mlruns", "That is a folder"),
    ):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
        assert cause in hoverpilot("train", *QUICK, status=1)


def test_a_search_goes_on_past_a_half_written_line():
    dimensions = plan("search").dimensions
    Journal(Path(), dimensions).ask()
    with Path(FILE).open("ab") as log:
        log.write(b'{"op_code": 4, "worker')
    Journal(Path(), dimensions).ask()
    assert len(Journal(Path(), dimensions).trials()) == 2


def test_it_imports_where_numba_can_cache_nothing():
    nowhere = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    code = "from hoverpilot.physics import kernel; assert not kernel._OPTIONS['cache']"
    subprocess.run([sys.executable, "-c", code], env=nowhere, check=True)


def test_a_model_that_would_act_differently_once_saved_is_refused():
    class Biased(PPO):
        def predict(self, *given, **options):
            actions, memory = super().predict(*given, **options)
            return actions + 0.25, memory

    with pytest.raises(ConfigError, match="would act differently"):
        sb3.save_policy(Biased("MlpPolicy", sb3.make_vec_env(2), n_steps=32), "mine")
    assert not Path("mine").exists()


def test_a_policy_that_was_normalised_with_no_limit_loads():
    env = VecNormalize(sb3.make_vec_env(2), clip_obs=np.inf)
    saved = sb3.save_policy(PPO("MlpPolicy", env, n_steps=32).learn(64), "mine")
    seen = np.full(27, 50.0)
    assert Policy.load("mine").predict(seen) == pytest.approx(saved.predict(seen))
