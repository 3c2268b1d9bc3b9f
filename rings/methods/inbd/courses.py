"""How INBD's networks are taught: by the paper's recipe, or by a short one for a CPU."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from rings.methods.inbd.channels import Segment
from rings.methods.inbd.walks import walk_loss, walks
from rings.methods.losses import cross_entropy, dice_loss
from rings.methods.views import draw_favouring, on_canvas, random_view
from rings.preprocessing.unrolling import Web, wood_levels
from rings.training.course import Course, Lesson, cosine_rate, muon_and_adam, on_stacked, unchanged
from rings.training.drawing.noise import log_uniform
from rings.training.drawing.stem import Wood
from rings.training.labelled import LabelledDisc, colour_change

PIXELS_PER_DISC = 1_500_000
RADIUS_RANGE_PX = (330, 720)
draw_often_microsections = partial(draw_favouring, wood=Wood.MICROSECTION)


def segment_lessons(
    rng: Generator, disc: LabelledDisc, real: bool, crop_px: int
) -> Iterator[Lesson]:
    """Yield levelled colour, and targets (Segment and what is taught, rows, columns)."""
    disc = on_canvas(disc, rng)
    web = Web(disc.pith_xy, disc.radii_px[-1].astype(float), 1)
    for _ in range(PIXELS_PER_DISC // crop_px**2):
        view = random_view(rng, disc, crop_px, at_pith_share=0.12)
        view = view.bent(rng, 64, rng.uniform(0, 2)) if real else view
        truth, change = view.truth(disc), colour_change(rng)
        levels = wood_levels(disc.rgb, web, change) * np.float32(log_uniform(rng, 0.7, 1.4))
        levels += np.float32(rng.normal(0, 0.15))
        colour = np.asarray(cv2.LUT(cv2.transform(view.of(disc.rgb), change), levels), np.float32)
        yield colour, np.stack([truth.background, truth.boundary, truth.centre, truth.taught])


def segment_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The paper's: cross-entropy for the two regions, Dice for the lines."""
    background, boundary, centre = ((logits[:, each], targets[:, each]) for each in Segment)
    lines = dice_loss(*boundary, targets[:, -1])
    return 0.01 * cross_entropy(*background) + lines + 0.1 * cross_entropy(*centre)


def short_segment_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The paper's small weights would leave the two regions unlearned in a short run."""
    background, boundary, centre = ((logits[:, each], targets[:, each]) for each in Segment)
    lines = 0.5 * dice_loss(*boundary, targets[:, -1]) + 2 * cross_entropy(
        *boundary, targets[:, -1]
    )
    return 0.5 * cross_entropy(*background) + lines + 2 * cross_entropy(*centre)


def _adamw(network: nn.Module, pace: float) -> list[torch.optim.Optimizer]:
    return [torch.optim.AdamW(network.parameters(), lr=1e-3 * pace)]


def _brisk_muon(network: nn.Module, pace: float) -> list[torch.optim.Optimizer]:
    return muon_and_adam(network, 2 * pace)


def short_courses(networks: nn.ModuleDict, density: float) -> dict[str, Course[Any]]:
    """In the order of training: the second network learns from what the first one finds."""
    segments = Course(
        partial(segment_lessons, crop_px=160),
        on_stacked(short_segment_loss),
        RADIUS_RANGE_PX,
        batch_size=8,
        optimisers=_brisk_muon,
        draw=draw_often_microsections,
        pile_size=1200,
    )
    next_ring = replace(
        segments,
        lessons=partial(walks, segmenter=networks["segments"], wedged_share=0.4),
        loss=partial(walk_loss, density=density, most_angles=384, wedging_weight=0.03),
        batch_size=5,
    )
    return {"segments": segments, "next_ring": next_ring}


def paper_courses(networks: nn.ModuleDict, density: float) -> dict[str, Course[Any]]:
    segments = Course(
        partial(segment_lessons, crop_px=512),
        on_stacked(segment_loss),
        RADIUS_RANGE_PX,
        batch_size=8,
        optimisers=_adamw,
        rate=cosine_rate,
        draw=draw_often_microsections,
        retake=unchanged,
        pile_size=100,
    )
    next_ring = replace(
        segments,
        lessons=partial(walks, segmenter=networks["segments"], wedged_share=0),
        loss=partial(walk_loss, density=density, most_angles=1 << 14, wedging_weight=0.01),
        batch_size=4,
        pile_size=1200,
    )
    return {"segments": segments, "next_ring": next_ring}
