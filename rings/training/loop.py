"""The training loop, for any network, on drawn discs mixed with real ones."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from rings.training import locator_lessons, ring_lessons
from rings.training.course import AnyLesson, Course, on_stacked
from rings.training.drawing.noise import log_uniform
from rings.training.labelled import LabelledDisc

COURSES = {
    "locator": Course(
        locator_lessons.locator_lessons,
        on_stacked(locator_lessons.locator_loss),
        locator_lessons.RADIUS_RANGE_PX,
        batch_size=8,
    ),
    "rings": Course(
        ring_lessons.ring_lessons,
        on_stacked(ring_lessons.ring_loss),
        ring_lessons.RADIUS_RANGE_PX,
        batch_size=6,
    ),
}


def train(
    network: nn.Module,
    course: Course[Any],
    steps: int,
    real_discs: Sequence[LabelledDisc] = (),
    *,
    real_share: float = 0.5,
    pace: float = 1,
    seed: int = 0,
    validation_discs: Sequence[LabelledDisc] = (),
    validate_every: int = 100,
    on_validation: Callable[[float], None] = lambda _: None,
) -> Iterator[float]:
    """Train `network` in place, yielding each step's loss. `pace` scales the learning rates.

    With `validation_discs`, the network ends with the weights that had the lowest loss on them.
    """
    optimisers = course.optimisers(network, pace)
    taught = [each for one in optimisers for group in one.param_groups for each in group["params"]]
    network.requires_grad_(False)
    for parameter in taught:
        parameter.requires_grad_(True)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: course.rate(step, steps))
        for each in optimisers
    ]
    lessons = _shuffled_lessons(np.random.default_rng(seed), course, real_discs, real_share, steps)
    lowest, best_weights = math.inf, None
    for step in range(1, steps + 1):
        loss = course.loss(network.train(), [next(lessons) for _ in range(course.batch_size)])
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(taught, 2)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        if validation_discs and (step % validate_every == 0 or step == steps):
            on_validation(measured := validation_loss(network, course, validation_discs))
            if measured < lowest:
                lowest, best_weights = measured, copy.deepcopy(network.state_dict())
        yield loss.item()
    if best_weights:
        network.load_state_dict(best_weights)
    network.eval()


@torch.no_grad()
def validation_loss(
    network: nn.Module, course: Course[Any], discs: Sequence[LabelledDisc]
) -> float:
    """The mean loss on the same lessons from `discs` each time."""
    rng, size, losses = np.random.default_rng(0), course.batch_size, []
    network.eval()
    for disc in discs:
        lessons = list(course.lessons(rng, disc, True))
        batches = (lessons[start : start + size] for start in range(0, len(lessons), size))
        losses += [course.loss(network, batch).item() for batch in batches]
    return fmean(losses)


def _shuffled_lessons(
    rng: Generator,
    course: Course[AnyLesson],
    real_discs: Sequence[LabelledDisc],
    real_share: float,
    steps: int,
) -> Iterator[AnyLesson]:
    """Each disc is costly and gives many lessons, which are drawn from a pile at random."""
    pile: list[AnyLesson] = []
    while True:
        while len(pile) < min(course.pile_size, steps * course.batch_size):
            radius_px = log_uniform(rng, *course.radius_range_px)
            real = len(real_discs) > 0 and rng.random() < real_share
            if real:
                disc = course.retake(rng, real_discs[int(rng.integers(len(real_discs)))], radius_px)
            else:
                disc = course.draw(rng, radius_px)
            pile.extend(course.lessons(rng, disc, real))
        yield pile.pop(rng.integers(len(pile)))
