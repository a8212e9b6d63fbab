from dataclasses import replace

import numpy as np
import pytest
import torch
from support import emulated, settings, task

from hoverpilot.pilots import checkpoint
from hoverpilot.pilots.learner import Learner
from hoverpilot.pilots.policy import Policy
from hoverpilot.pilots.vec_env import LinkVecEnv, TwinVecEnv

BODY = "env/observation=body"


def small(name):
    algo = settings("train", f"algo={name}").algo
    changes = {"batch_size": 16} | (
        {"n_steps": 16} if name == "ppo" else {"learning_starts": 8, "buffer_size": 1000}
    )
    return replace(algo, params=algo.params | changes)


def learner(name, *overrides):
    return Learner(small(name), TwinVecEnv(task(BODY, *overrides), 4, action_repeat=4), seed=0)


@pytest.mark.parametrize("name", ["ppo", "sac", "td3"])
def test_the_saved_policy_acts_as_sb3s_does(name, tmp_path):
    taught = learner(name, "env.controls=[elevator,throttle]")
    taught.learn(512, lambda: None)
    taught.policy().save(tmp_path)
    observations = taught.env.reset()
    decided = taught.model.predict(observations, deterministic=True)[0]
    elevator, throttle = (0.4 * decided + 0.6 * np.array([0, 2 * 0.65 - 1])).T  # blended with the start's
    expected = np.transpose([np.full(4, 0.78), elevator, (throttle + 1) / 2, np.full(4, 0.05)])
    assert Policy.load(tmp_path).predict(observations) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["ppo", "sac", "td3"])
def test_a_checkpoint_holds_the_steps_optimiser_and_replay_buffer(name, tmp_path):
    before, after = learner(name), learner(name)
    before.learn(512, lambda: None)
    checkpoint.save(tmp_path / "saved", before.model, {"note": 1})
    assert checkpoint.restore(tmp_path / "saved", after.model) == {"note": 1}
    assert after.steps == 512
    for part, saved in before.model.get_parameters().items():
        restored = after.model.get_parameters()[part]
        torch.testing.assert_close(restored.get("state", restored), saved.get("state", saved))
    if name != "ppo":
        assert after.model.replay_buffer.size() == 32
        np.testing.assert_equal(
            after.model.replay_buffer.observations, before.model.replay_buffer.observations
        )
    after.learn(768, lambda: None)
    assert after.steps == 768


def test_a_preset_replaces_defaults_and_not_what_the_user_set():
    own = settings("train", "algo.params.learning_rate=0.01")
    params = own.algo.for_one_aircraft(own.was_given).params
    assert (params["learning_rate"], params["n_steps"]) == (0.01, own.algo.one_aircraft.params["n_steps"])


def test_released_episodes_begin_toppling_and_end_early():
    env = TwinVecEnv(task("env.conditions.released=1", "env.conditions.released_s=0.1"), 50)
    env.reset()
    assert (env.fleet.current.state.rates[:, 0] < 0).all()
    assert np.any([env.step(np.zeros((50, 4)))[2] for _ in range(5)], axis=0).all()


def test_a_held_decision_earns_what_its_steps_do():
    held, single = (TwinVecEnv(task(BODY), 3, action_repeat=repeat) for repeat in (4, 1))
    for env in (held, single):
        env.seed(0)
        env.reset()
    action = np.full((3, 4), 0.3)
    steps = [single.step(action) for _ in range(4)]
    observation, reward, *_ = held.step(action)
    assert observation == pytest.approx(steps[-1][0])
    assert reward == pytest.approx(sum(step[1] for step in steps), rel=1e-5)


@pytest.mark.parametrize("name", ["ppo", "sac"])
def test_over_the_link_an_update_comes_between_an_ending_and_a_fresh_start(name):
    with emulated(env=(BODY, "env.episode_s=0.8")) as (env, _, _):
        taught, order = Learner(small(name), LinkVecEnv(env, action_repeat=4), seed=0), []
        update, reset, step = taught.model.train, env.reset, env.step

        def stepping(action):
            order.append("s")
            return step(action)

        taught.model.train = lambda **options: order.append("U") or update(**options)
        env.reset, env.step = lambda: order.append("R") or reset(), stepping
        taught.learn(160, lambda: None)
    story = "".join(order)
    assert story.count("U") >= 2
    assert "Us" not in story
    assert "RU" not in story


@pytest.mark.parametrize("interrupted_at", [8, 10])
def test_no_transition_in_the_replay_buffer_spans_a_reset(interrupted_at):
    with emulated(env=("env.episode_s=0.4",)) as (env, emulator, _):
        taught, step, count = (
            Learner(small("sac"), LinkVecEnv(env, action_repeat=4), seed=0),
            env.step,
            iter(range(999)),
        )

        def stepping(action):
            if next(count) == interrupted_at:
                emulator.trainer.spawn()
            return step([0, 0, 0, 0])

        env.step = stepping
        taught.learn(30, lambda: None)
    buffer = taught.model.replay_buffer
    before, after = (values[: buffer.pos, 0, 2] for values in (buffer.observations, buffer.next_observations))
    assert (after < before).all()  # it only ever falls
    fresh = before[1:] > after[:-1]
    assert fresh.any()
    assert (buffer.dones[: buffer.pos - 1, 0] == fresh).all()


def test_a_fit_gets_its_own_budget_except_for_what_the_user_set():
    own = settings("train", "algo.envs=8")
    algo = own.algo.for_a_fit(own.was_given)
    assert (algo.envs, algo.steps) == (8, own.algo.fitted.steps)
    own = settings("train", "algo.steps=1000")
    algo = own.algo.for_a_fit(own.was_given)
    assert (algo.envs, algo.steps) == (own.algo.fitted.envs, 1000)


def test_time_limits_are_valued_as_sb3_values_them(monkeypatch):
    def first_rewards():
        taught = learner("ppo", "env.episode_s=0.3")
        taught.learn(256, lambda: None)
        assert taught.env.tally.endings["time_limit"] > 8
        return taught.model.rollout_buffer.rewards

    batched = first_rewards()
    monkeypatch.setattr("hoverpilot.pilots.learner._bootstrap", lambda *_: None)
    assert batched == pytest.approx(first_rewards(), abs=1e-6)
