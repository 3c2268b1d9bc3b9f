"""Muon for convolutions: momentum whose step is made orthogonal, which learns in fewer steps.

torch's own Muon takes only matrices, and works in bfloat16, which many CPUs emulate slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.92
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class ConvolutionMuon(torch.optim.Optimizer):
    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
                velocity.lerp_(kernel.grad, 1 - MOMENTUM)
                direction = _orthogonal(kernel.grad.lerp(velocity, MOMENTUM).flatten(1))
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(direction.view(kernel.shape), alpha=group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix
