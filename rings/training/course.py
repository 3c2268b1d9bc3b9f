"""How one network is taught: its lessons, loss, optimisers and learning rates."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from rings.training.drawing.noise import Field
from rings.training.labelled import LabelledDisc, new_drawn, photographed_again
from rings.training.optimiser import ConvolutionMuon

Lesson = tuple[Field, Field]
"""An input (rows, columns, channels) and its targets."""
AnyLesson = TypeVar("AnyLesson")
WARM_UP_STEPS = 30


def muon_and_adam(network: nn.Module, pace: float) -> list[torch.optim.Optimizer]:
    """Muon for inner convolutions; AdamW for the rest, and gently for a pretrained encoder."""
    kernels, pretrained, rest = [], [], []
    for name, parameter in network.named_parameters():
        if name.startswith("encoder."):
            pretrained.append(parameter)
        elif parameter.ndim == 4 and not name.startswith("head."):
            kernels.append(parameter)
        else:
            rest.append(parameter)
    groups = [{"params": rest, "lr": 3e-3 * pace}, {"params": pretrained, "lr": 6e-4 * pace}]
    return [
        ConvolutionMuon(kernels, lr=0.012 * pace, weight_decay=0.03),
        torch.optim.AdamW(groups, weight_decay=0, fused=True),
    ]


def plateau_rate(step: int, steps: int) -> float:
    return min((step + 1) / WARM_UP_STEPS, 1, (1 - step / steps) / 0.6)


def cosine_rate(step: int, steps: int) -> float:
    return (1 + math.cos(math.pi * step / steps)) / 2


def unchanged(rng: Generator, disc: LabelledDisc, radius_px: float) -> LabelledDisc:
    return disc


def as_batch(arrays: Sequence[Field], network: nn.Module) -> Tensor:
    return torch.from_numpy(np.stack(arrays)).to(next(network.parameters()).device)


def on_stacked(
    loss: Callable[[Tensor, Tensor], Tensor],
) -> Callable[[nn.Module, Sequence[Lesson]], Tensor]:
    """A course's loss, from a `loss` on the logits and targets of a whole batch."""

    def batch_loss(network: nn.Module, lessons: Sequence[Lesson]) -> Tensor:
        inputs, targets = (as_batch(part, network) for part in zip(*lessons, strict=True))
        return loss(network(inputs.permute(0, 3, 1, 2)), targets)

    return batch_loss


@dataclass(frozen=True)
class Course(Generic[AnyLesson]):
    lessons: Callable[[Generator, LabelledDisc, bool], Iterator[AnyLesson]]
    """From a disc, and whether it is real."""
    loss: Callable[[nn.Module, Sequence[AnyLesson]], Tensor]
    radius_range_px: tuple[int, int]
    batch_size: int
    optimisers: Callable[[nn.Module, float], list[torch.optim.Optimizer]] = muon_and_adam
    """For a network and a pace. Weights that none of them holds are frozen."""
    rate: Callable[[int, int], float] = plateau_rate
    """The share of the full learning rate at a step, out of so many."""
    draw: Callable[[Generator, float], LabelledDisc] = new_drawn
    retake: Callable[[Generator, LabelledDisc, float], LabelledDisc] = photographed_again
    """What is done to a real disc each time that it is used."""
    pile_size: int = 400
    """How many lessons are shuffled together."""
