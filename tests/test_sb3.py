from pathlib import Path

import numpy as np
import pytest
import stable_baselines3
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecEnvWrapper, VecFrameStack, VecMonitor, VecNormalize

from hoverpilot import sb3
from hoverpilot.errors import ConfigError
from hoverpilot.pilots.policy import Policy


class Scaled(VecEnvWrapper):
    def __init__(self, env, observation=1, reward=1):
        super().__init__(env)
        self.by = observation, reward

    def reset(self):
        return self.venv.reset() * self.by[0]

    def step_wait(self):
        observation, reward, *rest = self.venv.step_wait()
        return observation * self.by[0], reward * self.by[1], *rest


def test_evaluate_policy_sees_whole_episodes():
    class Hanging:
        def predict(self, observation, **_):
            return np.tile(env.first_action, (len(observation), 1)), None

    gentle = ["env.episode_s=0.6", "env.conditions.cold=0", "env.conditions.released=0"]
    env = sb3.make_vec_env(16, gentle, seed=0)
    assert set(evaluate_policy(Hanging(), VecMonitor(env), 16, return_episode_rewards=True)[1]) == {5}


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
    seen = np.full(24, 50.0)
    assert Policy.load("mine").predict(seen) == pytest.approx(saved.predict(seen))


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
