"""Learning on one aircraft in the emulator: what it logs, what it leaves in the air, and what it keeps."""

from pathlib import Path

import numpy as np
import pytest
import torch
from support import SHORT_EXAM, emulated, plan, read

from hoverpilot import sb3
from hoverpilot.learning import checkpoint, link_sac
from hoverpilot.learning.decisions import Decisions
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.link_env import LinkVecEnv
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.pilots.policy import Policy

BODY = "env/observation=body"
SAC = ("algo=sac", "simulator=emulator")
BRIEF = (*SAC, "algo.params.learning_starts=10", "+algo.params.min_gradient_steps=2", "env.episode_s=0.4")
BRIEF += ("algo.ground_updates=4",)


def fly_episode(env, sticks):
    env.begin_rollout(10_000, one_episode=True)
    while not env.step(np.array([sticks]))[2][0]:
        pass


def test_the_aircraft_is_down_with_its_throttle_closed_before_any_update():
    with emulated(env=(BODY, "env.episode_s=0.4")) as (link, emulator, _):
        env = LinkVecEnv(link, action_repeat=4)
        fly_episode(env, [0.78, 0.1, 0.9, 0.05])
        assert env.tally.endings == {"time_limit": 1}
        assert (emulator.trainer.on_ground, emulator._channels[2]) == (True, 0)


def test_it_logs_each_episode_and_how_late_it_began():
    with emulated("reset_gap_s=0.1", env=(BODY, "env.episode_s=0.4")) as (link, _, _):
        env = LinkVecEnv(link, action_repeat=4)
        for _ in range(2):
            fly_episode(env, [0.78, 0.1, 0.9, 0.05])
    curves = env.tally.drain()
    assert curves["rollout/ep_len_mean"] == 16  # of 20, as the first frame takes five steps' time
    assert curves["rollout/ep_rew_mean"] == pytest.approx(16 * curves["reward/total"])
    assert curves["reset/fallen_m"] == pytest.approx(9.81 * 0.1**2 / 2, rel=0.3)
    assert curves["reset/tilt_deg"] < 1
    assert curves["reset/waited_s"] > 0
    assert str(env.logbook).startswith("2 flights, 0 crashes")


def test_the_twin_logs_the_length_and_the_unscaled_return_of_its_episodes():
    asked = plan("train", "env.episode_s=0.16", "env.conditions.cold=0")
    env = TwinVecEnv(asked.task, 3, reward_scale=0.5, action_repeat=4)
    env.seed(0)
    env.reset()
    paid = sum(env.step(np.zeros((3, 4)))[1] for _ in range(4))
    curves = env.tally.drain()
    assert curves["rollout/ep_len_mean"] == 8
    assert curves["rollout/ep_rew_mean"] == pytest.approx(paid.mean(), rel=1e-5)  # two episodes, at half size


def test_it_begins_with_centred_sticks_as_any_control_may_be_reversed():
    with emulated(env=(BODY,)) as (link, _, _):
        model = Learner(plan("train", *SAC).algo, LinkVecEnv(link, action_repeat=4), seed=0).model
    assert not model.actor.mu.bias.any()


def test_the_warm_up_has_flights_at_low_and_at_full_throttle():
    with emulated(env=(BODY, "env.episode_s=1")) as (link, _, _):
        learner = Learner(plan("train", *SAC).algo, LinkVecEnv(link, action_repeat=4), seed=0)
        learner.learn(780, lambda: None)
    buffer = learner.model.replay_buffer
    throttle, ends = buffer.actions[: buffer.size(), 0, 2], np.flatnonzero(buffer.dones)
    means = [flight.mean() for flight in np.split(throttle, ends[:-1] + 1) if len(flight) >= 5]
    assert min(means) < -0.7
    assert max(means) > 0.7


@pytest.mark.parametrize("direction", [1, -1])
def test_the_actor_finds_which_way_a_control_works(direction, monkeypatch, tmp_path):
    """The first stick moves the first value, and the reward is for keeping that near 0."""
    monkeypatch.setattr(link_sac, "ACTOR_WAITS", 100)
    algo = plan("train", *SAC, "+algo.params.lookahead=3").algo
    with emulated(env=(BODY,)) as (link, _, _):
        model, resumed = (Learner(algo, LinkVecEnv(link), seed=0).model for _ in range(2))
    rng, size = np.random.default_rng(0), model.observation_space.shape[0]
    for _ in range(300):
        before, action = rng.normal(size=(1, size)), rng.uniform(-1, 1, (1, 4))
        after = before + np.eye(size)[0] * 0.5 * direction * action[0, 0]
        model.replay_buffer.add(before, after, action, -0.1 * np.abs(after[:, 0]), np.zeros(1), [{}])
    model.train(gradient_steps=250, batch_size=64)
    sticks = model.predict(np.outer([1, -1], np.eye(size)[0]), deterministic=True)[0][:, 0]
    assert sticks[0] * direction < -0.4
    assert sticks[1] * direction > 0.4
    checkpoint.save(tmp_path / "saved", model, {})
    checkpoint.restore(tmp_path / "saved", resumed)
    torch.testing.assert_close(resumed.policy.predictor.state_dict(), model.policy.predictor.state_dict())
    assert resumed.policy.predictor_optimizer.state_dict()["state"]


def a_model():
    with emulated(env=(BODY,)) as (link, _, _):
        return Learner(plan("train", *SAC, "+algo.params.lookahead=3").algo, LinkVecEnv(link), seed=0).model


def test_a_time_limit_is_no_failure():
    model = a_model()
    seen = np.zeros((1, model.observation_space.shape[0]))
    for ended, info in ((0, {}), (1, {"TimeLimit.truncated": True}), (1, {"TimeLimit.truncated": False})):
        model.replay_buffer.add(seen, seen, np.zeros((1, 4)), np.zeros(1), np.array([ended]), [info])
    assert model._transitions().failed.ravel().tolist() == [0, 0, 1]


@pytest.mark.parametrize("failure_reward", [0, -3])
def test_the_actor_avoids_a_stick_that_it_predicts_will_end_the_flight(failure_reward, monkeypatch):
    """Every decision pays alike, so only the chance of failing, and of losing all that follows, can tell."""
    monkeypatch.setattr(link_sac, "ACTOR_WAITS", 100)
    model, rng = a_model(), np.random.default_rng(0)
    seen, actions = np.zeros((400, model.observation_space.shape[0])), rng.uniform(-1, 1, (400, 4))
    failed = (actions[:, :1] > 0).astype(float)
    rewards = np.where(failed, failure_reward, 0) + 0.3
    model.add_recorded(Decisions(seen, actions[::-1], actions, seen, rewards, failed))
    monkeypatch.setattr(
        link_sac,
        "_values",
        lambda _, features, actions: 0 * model.critic.qf0[0].bias.sum() + torch.zeros(2, len(features), 1),
    )
    model.train(gradient_steps=300, batch_size=64)
    assert model.predict(seen[:1], deterministic=True)[0][0, 0] < -0.3


def test_with_no_time_limit_it_still_stops_at_its_steps_and_learns(hoverpilot):
    only_throttle = ("env.controls=[throttle]", "simulator.quirks.enabled_controls=[throttle]")
    hoverpilot(
        "train",
        *BRIEF,
        *only_throttle,
        "env.episode_s=null",
        "steps=20",
        "algo.params.learning_starts=1",
        *SHORT_EXAM,
        "out=run",
    )
    assert read("run/metrics.json")["steps"] == 20
    assert "train/critic_loss" in read("run/curves.json")


def test_a_loaded_model_has_the_critic_that_it_learnt_and_init_takes_no_critic_of_the_other_kind():
    with emulated(env=(BODY,)) as (link, _, _):
        on_link = Learner(plan("train", *SAC).algo, LinkVecEnv(link, action_repeat=4), seed=0)
    on_link.policy().save(Path("run"))
    seen, sticks = torch.randn(5, on_link.model.observation_space.shape[0]), torch.rand(5, 4)
    loaded = sb3.load_model("run", n_envs=2)
    torch.testing.assert_close(loaded.critic(seen, sticks), on_link.model.critic(seen, sticks))
    asked = plan("train", "algo=sac", BODY)
    in_twin = Learner(asked.algo, TwinVecEnv(asked.task, 2, action_repeat=4), seed=1)
    for learner, start in ((in_twin, on_link.policy()), (on_link, in_twin.policy())):
        critic = learner.policy().weights["critic.qf0.0.weight"]
        learner.start_from(start)
        weights = learner.policy().weights
        assert np.array_equal(weights["critic.qf0.0.weight"], critic)
        assert np.array_equal(weights["actor.mu.weight"], start.weights["actor.mu.weight"])


def test_ctrl_c_loses_no_flight_and_the_policy_goes_on_in_the_twin(hoverpilot, monkeypatch):
    step, count = LinkVecEnv.step_wait, iter(range(999))

    def stop_in_the_fourth_flight(env):
        if next(count) == 17:
            raise KeyboardInterrupt
        return step(env)

    monkeypatch.setattr(LinkVecEnv, "step_wait", stop_in_the_fourth_flight)
    assert "Saved at step 68" in hoverpilot("train", *BRIEF, *SHORT_EXAM, "steps=108", "out=run", status=130)
    hoverpilot("train", "resume=run")
    assert read("run/metrics.json")["steps"] == 108
    assert {"reset/waited_s", "rollout/ep_len_mean", "train/predictor_loss"} <= read("run/curves.json").keys()
    actor = Policy.load("run").weights["actor.mu.weight"]
    assert np.array_equal(sb3.load_model("run", n_envs=2).actor.mu.weight.detach(), actor)


def test_it_rides_out_pauses_drops_and_restarts(hoverpilot):
    mishaps = [f"simulator.quirks.{kind}_every_s=2" for kind in ("pause", "drop", "restart")]
    brief = ("simulator.quirks.outage_s=0.06", "env.readiness.pause_s=0.03", "steps=400")
    hoverpilot("train", *BRIEF, *mishaps, *brief, *SHORT_EXAM, "out=run")
    assert {"termination/paused", "termination/link_lost"} <= read("run/curves.json").keys()
    assert plan("train", "simulator=realflight").env.readiness.timeout_s == 3600


def test_fine_tuning_hands_back_its_start_if_it_only_does_harm(trained, hoverpilot):
    ruinous = ("algo.params.learning_rate=0.1", "algo.params.n_steps=25", "algo.params.batch_size=25")
    exam = ("exam.duration_s=2", "exam.window_s=1", "episodes=1", "schedule.exam_episodes=1")
    hoverpilot("train", f"init={trained}", "simulator=emulator", "steps=200", *ruinous, *exam, "out=run")
    scores = read("run/curves.json")["exam/score"]
    assert (scores["step"][0], np.argmax(scores["value"])) == (0, 0)
    for name, values in Policy.load(trained).weights.items():
        assert np.array_equal(Policy.load("run").weights[name], values)
