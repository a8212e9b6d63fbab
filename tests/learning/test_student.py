import numpy as np
import pytest
import torch
from support import SHORT_EXAM, mlflow_run, plan, read

from hoverpilot.errors import ConfigError
from hoverpilot.learning.student import Distillation, Network
from hoverpilot.pilots import recurrent, teacher
from hoverpilot.pilots.policy import Policy

SMALL = (
    *("recipe=generalist", "steps=4096", "algo.envs=32", "algo.params.batch_size=256", "scorecard=none"),
    *("student.rounds=12", "student.aircraft=32", "student.batch=16", "student.updates=4", *SHORT_EXAM),
)


def test_the_network_that_learns_is_the_one_that_flies():
    torch.manual_seed(0)
    network = Network(37 + 5, 3, plan("train", "recipe=generalist").student)
    network.act.bias.data[4:] = -20  # sure of its directions, so it does not twitch
    weights = {name: one.numpy() for name, one in network.state_dict().items()}
    memory, seen, flown = np.zeros((2, recurrent.size(weights)), np.float32), [], []
    memory[1, recurrent.REVERSED] = 1
    for observation in np.random.default_rng(0).uniform(-1, 1, (6, 2, 37)).astype(np.float32):
        seen.append(recurrent.inputs(np, observation, memory, range(29, 37)))
        sticks, memory = recurrent.step(np, weights, observation, memory, range(29, 37), blend=1)
        flown.append(sticks * [[1], [-1]])
    said = network(torch.tensor(np.array(seen)), torch.zeros(1, 2, network.recall.hidden_size))[0]
    assert np.array(flown) == pytest.approx(said[..., :4].detach().numpy(), abs=1e-5)


def test_the_recipe_can_go_on_from_a_generalist(hoverpilot):
    gently = ("student.rounds=1", "student.learning_rate=1e-6", "algo.params.learning_rate=1e-6")
    hoverpilot("train", *SMALL, "init=generalist", *gently, "out=out")
    before, after = Policy.load("generalist").weights, Policy.load("out").weights
    for name in ("think.weight", "teacher.action_net.weight"):
        assert after[name] == pytest.approx(before[name], abs=1e-3)


def test_a_teacher_that_was_told_fewer_facts_flies_as_it_did():
    now = Policy.load("generalist")
    layers = [name for name in now.weights if name.endswith("_net.0.weight")]
    earlier = Policy(now.description, now.weights | {name: now.weights[name][:, :-2] for name in layers})
    trainer = plan("train").aircraft.parameters
    ours, theirs = (one.specialised(trainer).weights for one in (now, earlier))
    assert all(np.allclose(ours[name], theirs[name], atol=1e-6) for name in ours)


def test_the_recipe_trains_a_student_and_goes_on_where_it_stopped(hoverpilot, monkeypatch):
    update = Distillation._update

    def stop_at_round_6(self):
        if self.round == 6:
            raise KeyboardInterrupt
        return update(self)

    with monkeypatch.context() as patch:
        patch.setattr(Distillation, "_update", stop_at_round_6)
        assert "resume=out" in hoverpilot("train", *SMALL, "out=out", status=130)
    early = read("out/curves.json")["student/sticks"]["value"]
    hoverpilot("train", "resume=out")
    losses = read("out/curves.json")["student/sticks"]["value"]
    assert (len(early), len(losses), losses[:6]) == (6, 12, early)
    assert max(losses[6:]) < 0.8 * losses[0]
    assert Policy.load("out").description.memory
    assert {"student/sticks", "reward/total"} <= set(mlflow_run("out")[1].data.metrics)


def test_a_student_needs_its_kind_of_teacher():
    with pytest.raises(ConfigError, match="student: its teacher is PPO"):
        plan("train", "recipe=generalist", "env.controls=[throttle]", "env.conditions.catch=0")


def test_a_run_whose_teacher_was_told_fewer_facts_goes_on(hoverpilot, monkeypatch):
    with monkeypatch.context() as patch:
        for name in ("elevator_stall", "rudder_stall"):
            patch.delitem(teacher._CENTRE_AND_SPREAD, name)
        patch.setattr(teacher, "FACTS", teacher.FACTS - 2)
        hoverpilot("train", *SMALL, "student.rounds=2", "out=out")
    hoverpilot("train", "resume=out", "steps=8192")
    assert (
        Policy.load("out").weights["teacher.mlp_extractor.policy_net.0.weight"].shape[1] == 37 + teacher.FACTS
    )
