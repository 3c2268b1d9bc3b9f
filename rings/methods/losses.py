"""Losses that both learned methods use. `taught` is 0 where a pixel must not count."""

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits


def dice_loss(logits: Tensor, truth: Tensor, taught: Tensor) -> Tensor:
    found, truth = logits.float().sigmoid() * taught, truth * taught
    return 1 - (2 * (found * truth).sum() + 1) / (found.sum() + truth.sum() + 1)


def cross_entropy(logits: Tensor, truth: Tensor, taught: Tensor | None = None) -> Tensor:
    return binary_cross_entropy_with_logits(logits.float(), truth, taught)
