"""Muon: momentum, with each weight matrix's step made nearly orthogonal.

torch.optim.Muon works in bfloat16, which doubles the student's training time on a processor that lacks it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from hoverpilot.learning.adam import FusedAdam

MOMENTUM, WEIGHT_DECAY = 0.9, 0.02
ADAMS_STEP = 0.2  # the rms size of Adam's steps, so that both optimisers can share a learning rate
NEWTON_SCHULZ, ITERATIONS = (3.4445, -4.7750, 2.0315), 5
MOST_OUTPUTS = 4  # of a network: one for each control


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float = 1e-3) -> None:
        super().__init__(matrices, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                matrix *= 1 - group["lr"] * WEIGHT_DECAY
                _descend(matrix, self.state[matrix], group["lr"])


class MuonAndAdam(FusedAdam):
    """Muon for the hidden layers' weights, at `rate_ratio` times the learning rate. Adam moves the rest."""

    def __init__(self, params: Iterable[Tensor], lr: float, rate_ratio: float, **adams: Any) -> None:
        super().__init__(params, lr, **adams)
        self._rate_ratio = rate_ratio

    @torch.no_grad()
    def step(self) -> None:
        [group] = self.param_groups
        rate = self._rate_ratio * group["lr"]
        for index, one in enumerate(self._params):
            if one.grad is not None and one.ndim == 2 and min(one.shape) > MOST_OUTPUTS:
                one.grad.add_(one, alpha=group["weight_decay"])  # as Adam does
                _descend(one, self._state.setdefault(index, {}), rate)
                one.grad = None  # so that Adam leaves it alone
        super().step()


def _descend(matrix: Any, state: dict[str, Tensor], rate: float) -> None:
    momentum = state.setdefault("momentum_buffer", torch.zeros_like(matrix))
    momentum.lerp_(matrix.grad, 1 - MOMENTUM)
    direction = _orthogonalised(matrix.grad.lerp(momentum, MOMENTUM))
    matrix -= rate * ADAMS_STEP * max(matrix.shape) ** 0.5 * direction


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=linear)
    return matrix
