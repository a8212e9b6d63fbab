"""Muon: momentum, with each weight matrix's step made nearly orthogonal.

torch.optim.Muon works in bfloat16, which doubles the student's training time on a processor that lacks it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM, WEIGHT_DECAY = 0.9, 0.02
ADAMS_STEP = 0.2  # the rms size of Adam's steps, so that both optimisers can share a learning rate
NEWTON_SCHULZ, ITERATIONS = (3.4445, -4.7750, 2.0315), 5


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float = 1e-3) -> None:
        super().__init__(matrices, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - MOMENTUM)
                direction = _orthogonalised(matrix.grad.lerp(momentum, MOMENTUM))
                matrix *= 1 - group["lr"] * WEIGHT_DECAY
                matrix -= group["lr"] * ADAMS_STEP * max(matrix.shape) ** 0.5 * direction


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix
