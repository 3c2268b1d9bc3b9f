"""The training loop, for either network, on drawn discs mixed with real ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from rings.training import locator_lessons, ring_lessons
from rings.training.drawing.noise import Field, log_uniform
from rings.training.labelled import LabelledDisc, new_drawn, photographed_again
from rings.training.optimiser import ConvolutionMuon

Lesson = tuple[Field, Field]
SHUFFLED_LESSONS = 400
WARM_UP_STEPS = 30


@dataclass(frozen=True)
class Course:
    """How one network is taught."""

    lessons: Callable[[Generator, LabelledDisc, bool], Iterator[Lesson]]
    loss: Callable[[Tensor, Tensor], Tensor]
    radius_range_px: tuple[int, int]
    batch_size: int


COURSES = {
    "locator": Course(
        locator_lessons.locator_lessons,
        locator_lessons.locator_loss,
        locator_lessons.RADIUS_RANGE_PX,
        batch_size=8,
    ),
    "rings": Course(
        ring_lessons.ring_lessons,
        ring_lessons.ring_loss,
        ring_lessons.RADIUS_RANGE_PX,
        batch_size=6,
    ),
}


def train(
    network: nn.Module,
    course: Course,
    steps: int,
    real_discs: Sequence[LabelledDisc] = (),
    *,
    real_share: float = 0.5,
    pace: float = 1,
    seed: int = 0,
) -> Iterator[float]:
    """Train `network` in place, yielding each step's loss. `pace` scales the learning rates."""
    device = next(network.parameters()).device
    optimisers = _optimisers(network, pace)

    def rate(step: int) -> float:
        return min((step + 1) / WARM_UP_STEPS, 1, (1 - step / steps) / 0.6)

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, rate) for each in optimisers]
    lessons = _shuffled_lessons(np.random.default_rng(seed), course, real_discs, real_share, steps)
    network.train()
    for _ in range(steps):
        batch = zip(*(next(lessons) for _ in range(course.batch_size)), strict=True)
        inputs, targets = (torch.from_numpy(np.stack(part)).to(device) for part in batch)
        loss = course.loss(network(inputs.permute(0, 3, 1, 2)), targets)
        network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        for stepper in (*optimisers, *schedules):
            stepper.step()
        yield loss.item()
    network.eval()


def _optimisers(network: nn.Module, pace: float) -> list[torch.optim.Optimizer]:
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


def _shuffled_lessons(
    rng: Generator,
    course: Course,
    real_discs: Sequence[LabelledDisc],
    real_share: float,
    steps: int,
) -> Iterator[Lesson]:
    """Each disc is costly and gives many lessons, so they wait in a pile and are drawn at random."""
    pile: list[Lesson] = []
    while True:
        while len(pile) < min(SHUFFLED_LESSONS, steps * course.batch_size):
            radius_px = log_uniform(rng, *course.radius_range_px)
            real = len(real_discs) > 0 and rng.random() < real_share
            if real:
                disc = photographed_again(rng, real_discs[rng.integers(len(real_discs))], radius_px)
            else:
                disc = new_drawn(rng, radius_px)
            pile.extend(course.lessons(rng, disc, real))
        yield pile.pop(rng.integers(len(pile)))
