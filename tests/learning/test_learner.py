from dataclasses import replace

import numpy as np
import pytest
import torch
from support import emulated, plan, task

from hoverpilot.exams.flights import fly_in_twin
from hoverpilot.exams.rules import Draw
from hoverpilot.exams.scores import summarise
from hoverpilot.learning import checkpoint
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.link_env import LinkVecEnv
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.pilots.policy import Policy

BODY = "env/observation=body"


def small(name):
    algo = plan("train", f"algo={name}").algo
    algo = replace(algo, params={key: value for key, value in algo.params.items() if key != "train_freq"})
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


def test_time_limits_are_valued_as_sb3_values_them(monkeypatch):
    def first_rewards():
        taught = learner("ppo", "env.episode_s=0.3")
        taught.learn(256, lambda: None)
        assert taught.env.tally.endings["time_limit"] > 8
        return taught.model.rollout_buffer.rewards

    batched = first_rewards()
    monkeypatch.setattr("hoverpilot.learning.learner._bootstrap", lambda *_: None)
    assert batched == pytest.approx(first_rewards(), abs=1e-6)


@pytest.mark.parametrize(("throttle", "truncated"), [(0.3, True), (-1, False)])
def test_in_the_twin_a_time_limit_is_a_truncation_and_a_crash_is_not(throttle, truncated):
    env = TwinVecEnv(task(BODY, f"env.episode_s={0.1 if truncated else 20}"), 1, action_repeat=4)
    env.seed(0)
    env.reset()
    assert first_ending(env, throttle)["TimeLimit.truncated"] == truncated


@pytest.mark.parametrize(("throttle", "truncated"), [(0.7, True), (-1, False)])
def test_over_the_link_a_time_limit_is_a_truncation_and_a_crash_is_not(throttle, truncated):
    with emulated(env=(BODY, f"env.episode_s={0.1 if truncated else 20}")) as (link, _, _):
        env = LinkVecEnv(link, action_repeat=4)
        env.begin_rollout(1000, one_episode=True)
        assert first_ending(env, throttle)["TimeLimit.truncated"] == truncated


def first_ending(env, throttle):
    steps = (env.step(np.array([[0.78, 0.1, throttle, 0.05]])) for _ in range(300))
    return next(infos[0] for _, _, done, infos in steps if done[0])


def test_ppo_adds_the_value_of_what_a_time_limit_cut_off():
    def first_rewards(value):
        taught = learner("ppo", "env.episode_s=0.3")
        taught.model.policy.value_net.weight.data.zero_()
        taught.model.policy.value_net.bias.data.fill_(value)
        taught.learn(256, lambda: None)
        return taught.model.rollout_buffer.rewards.ravel(), taught.env.tally.endings["time_limit"]

    (without, endings), (valued, _) = first_rewards(0), first_rewards(100)
    added, taught_gamma = valued - without, plan("train").algo.params["gamma"]
    assert added[added > 1e-3] == pytest.approx([taught_gamma * 100] * endings, abs=1e-3)


def test_td3_explores_with_the_noise_that_its_yaml_names():
    taught = learner("td3")
    taught.skip_random_warm_up()
    taught.model.train = lambda **_: None
    taught.learn(1600, lambda: None)
    buffer = taught.model.replay_buffer
    observations, flown = (
        values[: buffer.pos].reshape(-1, values.shape[-1]) for values in (buffer.observations, buffer.actions)
    )
    noise = flown - taught.model.predict(observations, deterministic=True)[0]
    assert noise[:, 1].std() == pytest.approx(0.35, rel=0.2)


@pytest.mark.parametrize(("name", "discount"), [("sac", 0.95**2), ("td3", 0.95**2)])
def test_returns_look_as_many_decisions_ahead_as_the_yaml_says(name, discount, tmp_path):
    def discounts(taught):
        return taught.model.replay_buffer.sample(500).discounts.numpy()

    before, resumed = learner(name), learner(name)
    before.learn(1024, lambda: None)
    checkpoint.save(tmp_path / "saved", before.model, {})
    checkpoint.restore(tmp_path / "saved", resumed.model)
    for taught in (before, resumed):
        assert np.isclose(discounts(taught), discount).mean() > 0.8


@pytest.mark.slow
@pytest.mark.parametrize(("name", "steps"), [("sac", 1_500_000), ("td3", 1_000_000)])
def test_the_off_policy_presets_learn(name, steps):
    asked = plan("train", f"algo={name}", "exam.duration_s=8", "exam.window_s=2")
    algo = asked.algo
    taught = Learner(
        algo, TwinVecEnv(asked.task, algo.envs, algo.reward_scale, algo.action_repeat, staggered=True), seed=0
    )

    def survival():
        flights = fly_in_twin(taught.policy(), asked.task, asked.exam, 40, Draw.EXAM.rng())
        return summarise(flights, asked.exam)["survival_rate"]

    assert survival() < 0.1
    taught.learn(steps, lambda: None)
    assert survival() >= 0.8
