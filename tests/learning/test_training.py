import signal
import time
from dataclasses import replace

import pytest
from support import QUICK, plan

from hoverpilot.errors import Diverged
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.training import Training
from hoverpilot.learning.vec_env import TwinVecEnv
from hoverpilot.pilots.policy import Policy

ROLLOUT = 1024


def training(out, rollouts, examine=None, *overrides):
    asked = plan("train", *QUICK, *overrides)
    learner = Learner(asked.algo, TwinVecEnv(asked.task, asked.algo.envs, action_repeat=4), seed=0)
    schedule = replace(asked.schedule, exams=rollouts, checkpoint_every_s=0)
    return learner, Training(
        learner, rollouts * ROLLOUT, schedule, examine and (lambda each: [*map(examine, each)]), out
    )


@pytest.mark.parametrize(("overrides", "kept"), [([], 3), (["schedule.keep=best"], 1)])
def test_the_last_policy_is_kept_unless_the_best_is_asked_for(overrides, kept, tmp_path):
    seen, scores = [], [10, 70, 60, 40]

    def examine(policy):
        seen.append(policy)
        return {"score": scores[len(seen) - 1]}

    training(tmp_path, len(scores), examine, *overrides)[1].run(lambda _: None, lambda *_: None)
    saved = Policy.load(tmp_path).weights["action_net.bias"]
    assert [(policy.weights["action_net.bias"] == saved).all() for policy in seen].index(True) == kept


@pytest.mark.parametrize("algo", ["ppo", "sac", "td3"])
@pytest.mark.parametrize("value", [float("nan"), 1e30])
def test_divergence_is_named_and_keeps_the_last_good_files(algo, value, tmp_path):
    learner, run = training(tmp_path, 4, None, f"algo={algo}")
    good = {}

    def poison(_):
        if learner.steps >= ROLLOUT and not good:
            good.update({path: path.read_bytes() for path in tmp_path.glob("*.safetensors")})
            list(learner.model.policy.parameters())[-1].data.fill_(value)

    with pytest.raises(Diverged, match=r"diverged by step .* checkpoint and policy are kept"):
        run.run(poison, lambda *_: None)
    assert len(good) == 2
    assert all(path.read_bytes() == content for path, content in good.items())


@pytest.mark.parametrize("exams_can_wait", [True, False])
def test_a_stop_during_an_exam_loses_no_point_of_the_learning_curve(exams_can_wait, tmp_path):
    stops = [signal.SIGINT]

    def examine(_):
        if stops:
            signal.raise_signal(stops.pop())
            time.sleep(0.1)
        return {"score": 1}

    def begun():
        run = training(tmp_path, 4, examine)[1]
        run._exams_can_wait = exams_can_wait
        return run

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        begun().run(lambda _: None, lambda *_: None)
    signal.signal(signal.SIGINT, before)
    (run := begun()).run(lambda _: None, lambda *_: None)
    assert [step for key, _, step in run.points if key == "exam/score"] == [ROLLOUT * n for n in (1, 2, 3, 4)]
