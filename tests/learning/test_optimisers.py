import pytest
import torch
from support import plan

from hoverpilot.errors import ConfigError
from hoverpilot.learning.adam import FusedAdam
from hoverpilot.learning.learner import Learner
from hoverpilot.learning.muon import Muon, MuonAndAdam
from hoverpilot.learning.vec_env import TwinVecEnv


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


def test_weight_decay_reaches_a_hidden_layer():
    matrix = torch.eye(8, requires_grad=True)
    matrix.grad = torch.zeros(8, 8)
    MuonAndAdam([matrix], 0.1, rate_ratio=1, weight_decay=0.01).step()
    assert matrix.diag().max() < 0.99


def test_an_optimiser_class_is_refused_and_not_ignored():
    asked = plan("train", "+algo.params.policy_kwargs.optimizer_class=torch.optim.SGD")
    with pytest.raises(ConfigError, match="optimizer_class cannot be set"):
        Learner(asked.algo, TwinVecEnv(asked.task, 4), seed=0)
