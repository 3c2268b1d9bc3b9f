"""How the U-Net is taught: by the paper's recipe, or by a short one for a CPU."""

import math
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from rings.detection.methods import Settings
from rings.geometry.rays import TURN
from rings.images.photo import Rgb
from rings.methods.canvas import CANVAS_PX
from rings.methods.deepcstrd.tiles import network_input
from rings.methods.losses import cross_entropy, dice_loss
from rings.methods.views import View, draw_favouring, on_canvas, random_view
from rings.training.course import Course, Lesson, cosine_rate, on_stacked, unchanged
from rings.training.drawing.noise import colour_near, log_uniform
from rings.training.drawing.stem import Wood
from rings.training.labelled import LabelledDisc, colour_change
from rings.training.optimiser import ConvolutionMuon

TILE_PX = 256
AUGMENTED_SHARE = 0.5
WIDEST_MUON_KERNEL = 128
CROP_PX, CROPS_PER_DISC = 128, 40
RADIUS_RANGE_PX = (290, 760)


def paper_lessons(rng: Generator, disc: LabelledDisc, real: bool) -> Iterator[Lesson]:
    """The tiles that hold rings; for half the discs, also turned, occluded and deformed."""
    disc = on_canvas(disc)
    middle, pith = (CANVAS_PX - 1) / 2 * (1 + 1j), complex(*disc.pith_xy)
    whole = View.square(middle, CANVAS_PX)
    pictures = [(disc.rgb, whole)]
    if rng.random() < AUGMENTED_SHARE:
        turn = rng.uniform(0, TURN)
        turned = View.square(complex(pith + (middle - pith) * np.exp(1j * turn)), CANVAS_PX, turn)
        pictures += [
            (disc.rgb, turned),
            (occluded(rng, disc), whole),
            (disc.rgb, whole.bent(rng, grain_px=150, shift_px=6)),
        ]
    for rgb, view in pictures:
        for tile in view.tiles(TILE_PX):
            truth = tile.truth(disc)
            lines = truth.boundary.round()
            if (lines * truth.taught).any():
                yield network_input(tile.of(rgb)), np.stack([lines, truth.taught])


def occluded(rng: Generator, disc: LabelledDisc) -> Rgb:
    """Thin dark cracks and broad fungal stains, both along the rays."""
    rgb = disc.rgb.copy()
    for _ in range(rng.integers(4, 12)):
        turn, crack = rng.uniform(0, TURN), rng.random() < 0.5
        heading = np.array([np.cos(turn), np.sin(turn)])
        x, y = disc.pith_xy + rng.uniform(0.2, 0.8) * disc.radius_px * heading
        axes = rng.uniform(60, 300), rng.uniform(2, 10) if crack else rng.uniform(15, 70)
        colour = 255 * colour_near(rng, (30, 22, 18) if crack else (75, 80, 85))
        painted = cv2.ellipse(rgb.copy(), ((x, y), axes, np.degrees(turn)), colour.tolist(), -1)
        opacity = 1 if crack else rng.uniform(0.4, 0.9)
        cv2.addWeighted(painted, opacity, rgb, 1 - opacity, 0, rgb)
    return rgb


def short_lessons(rng: Generator, disc: LabelledDisc, real: bool) -> Iterator[Lesson]:
    """Small crops, each turned, scaled, bent and recoloured anew."""
    disc = on_canvas(disc, rng)
    for _ in range(CROPS_PER_DISC):
        view = random_view(rng, disc, CROP_PX, at_pith_share=0.08)
        view = view.bent(rng, 64, rng.uniform(0, 2)) if real else view
        rgb, truth = view.of(disc.rgb), view.truth(disc)
        recoloured = np.asarray(cv2.transform(rgb, colour_change(rng)), np.uint8)
        # The background is painted white after the photo was taken.
        recoloured[rgb.min(axis=2) == 255] = 255
        inputs = network_input(recoloured) ** np.float32(log_uniform(rng, 0.7, 1.4))
        yield inputs, np.stack([truth.boundary, truth.taught])


def paper_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return dice_loss(logits[:, 0], targets[:, 0], targets[:, 1])


def short_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy learns faster than Dice alone, but leaves doubtful places grey.

    So the logits are offset, which puts even odds at the paper's low threshold.
    """
    logits = logits - math.log(Settings.threshold / (1 - Settings.threshold))
    errors = cross_entropy(logits[:, 0], targets[:, 0], targets[:, 1])
    return 0.5 * paper_loss(logits, targets) + 2 * errors


def _adam(network: nn.Module, pace: float) -> list[torch.optim.Optimizer]:
    return [torch.optim.Adam(network.parameters(), lr=1e-3 * pace)]


def _muon(network: nn.Module, pace: float) -> list[torch.optim.Optimizer]:
    """The deep half of the encoder stays as ImageNet left it."""
    pretrained: list[Tensor] = []
    fresh: list[Tensor] = []
    rest = []
    for name, parameter in network.named_parameters():
        if parameter.ndim == 4 and 1 < len(parameter) <= WIDEST_MUON_KERNEL:
            (pretrained if name.startswith("encoder.") else fresh).append(parameter)
        elif parameter.ndim == 1 or not name.startswith("encoder."):
            rest.append(parameter)
    return [
        # ImageNet's kernels are five times as large as fresh ones, so they need longer steps.
        ConvolutionMuon(pretrained, lr=0.1 * pace, weight_decay=0.01),
        ConvolutionMuon(fresh, lr=0.025 * pace, weight_decay=0.02),
        torch.optim.AdamW(rest, lr=3e-3 * pace, weight_decay=0, fused=True),
    ]


SHORT_COURSE = Course(
    short_lessons,
    on_stacked(short_loss),
    RADIUS_RANGE_PX,
    batch_size=6,
    optimisers=_muon,
    draw=partial(draw_favouring, wood=Wood.PINE, share=0.5),
    pile_size=12 * CROPS_PER_DISC,
)
PAPER_COURSE = Course(
    paper_lessons,
    on_stacked(paper_loss),
    RADIUS_RANGE_PX,
    batch_size=8,
    optimisers=_adam,
    rate=cosine_rate,
    retake=unchanged,
)
