import numpy as np
import pytest
import torch
from support import SHORT_EXAM, mlflow_run, plan, read

from hoverpilot.errors import ConfigError
from hoverpilot.learning.adam import FusedAdam
from hoverpilot.learning.muon import Muon, MuonAndAdam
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


@pytest.mark.parametrize("settings", [{}, {"betas": (0.5, 0.9), "weight_decay": 0.1}])
def test_our_adam_is_pytorchs(settings):
    results = []
    for kind in (FusedAdam, torch.optim.Adam):
        weights = torch.linspace(-1, 1, 5, requires_grad=True)
        optimiser = kind([weights], lr=0.1, eps=1e-5, fused=True, **settings)
        for rate in (0.1, 0.05, 0.01):
            optimiser.param_groups[0]["lr"] = rate
            optimiser.zero_grad()
            ((weights - 0.3) ** 4).sum().backward()
            optimiser.step()
        results.append(weights.tolist())
    assert results[0] == results[1]


def test_our_muon_is_pytorchs_in_full_precision():
    def pytorchs(matrices, lr):
        return torch.optim.Muon(matrices, lr, weight_decay=0.02, momentum=0.9, adjust_lr_fn="match_rms_adamw")

    results = []
    for make in (Muon, pytorchs):
        matrix = torch.randn(12, 5, generator=torch.Generator().manual_seed(0), requires_grad=True)
        optimiser = make([matrix], 0.1)
        for _ in range(3):
            optimiser.zero_grad()
            ((matrix - 0.3) ** 2).sum().backward()
            optimiser.step()
        results.append(matrix.detach().numpy())
    assert results[0] == pytest.approx(results[1], abs=0.005)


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


def test_muon_moves_a_hidden_layer_and_adam_moves_a_bias_and_an_output_layer():
    def descend(make):
        generator = torch.Generator().manual_seed(0)
        weights = [torch.randn(shape, generator=generator) for shape in ((12, 5), (12,), (4, 12))]
        optimisers = make(*(one.requires_grad_() for one in weights))
        for _ in range(3):
            sum(((one - 0.3) ** 4).sum() for one in weights).backward()
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
        return torch.cat([one.detach().ravel() for one in weights])

    def pytorchs(hidden, *rest):
        muon = torch.optim.Muon([hidden], 0.3, weight_decay=0, momentum=0.9, adjust_lr_fn="match_rms_adamw")
        return [muon, torch.optim.Adam(rest, 0.1)]

    ours = descend(lambda *weights: [MuonAndAdam(weights, 0.1, rate_ratio=3)])
    torch.testing.assert_close(ours, descend(pytorchs), atol=0.02, rtol=0)  # PyTorch's is in bfloat16
