"""Iterative training: the next-ring network goes on from its own, possibly faulty, boundaries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from rings.detection.networks import RingNet
from rings.geometry.rays import even_angles
from rings.methods.inbd.networks import STRIDE, NextRing
from rings.methods.inbd.polar import (
    LEAST_RING_SHARE,
    STEPS,
    VISIBLE_WIDTH_PX,
    Grid,
    Radii,
    Scene,
    angle_count,
    next_boundary,
    on_rays,
    step_distances_px,
)
from rings.methods.inbd.segmenting import segment
from rings.methods.losses import cross_entropy
from rings.methods.views import UNSURE_PX, on_canvas
from rings.preprocessing.unrolling import smooth_closed
from rings.training.course import as_batch
from rings.training.drawing.noise import log_uniform, smoothstep, waves
from rings.training.labelled import LabelledDisc

ITERATIONS = 3
WALKS_PER_DISC = 36
RAYS = 1024
SIGNAL_START = 15


@dataclass(frozen=True, eq=False)
class VariedScene(Scene):
    """A scene that is turned, perhaps mirrored, and with part of one ring cut out of it."""

    rays: np.ndarray
    """The ray of the picture, out of `RAYS`, that each of this scene's rays shows."""
    cut_from_px: Radii
    cut_to_px: Radii
    cut_px: Radii
    """So much wood is squeezed out between the two radii, which are those after the cut."""

    def places(self, radii_px: Grid) -> tuple[Grid, Grid]:
        count = len(radii_px)
        low, high, cut = (
            on_rays(each, count).astype(np.float32)[:, None]
            for each in (self.cut_from_px, self.cut_to_px, self.cut_px)
        )
        radii_px = radii_px + cut * np.clip((radii_px - low) / (high - low + 1e-3), 0, 1)
        sense = 1 if (self.rays[1] - self.rays[0]) % RAYS == 1 else -1
        angles = (even_angles(RAYS)[self.rays[0]] + sense * even_angles(count))[:, None]
        x, y = (radii_px * np.float32(part(angles)) for part in (np.cos, np.sin))
        return x + self.origin_xy[0], y + self.origin_xy[1]


@dataclass(eq=False)
class Walk:
    """A lesson that is given several times, and starts each time where the last one ended."""

    rng: Generator
    scene: Scene
    truth_px: Radii
    """(boundaries, RAYS)"""
    unsure_px: Radii
    start_px: Radii

    def goal_px(self) -> Radii | None:
        """The first true boundary that is still ahead on a fair part of the circle."""
        ahead_px = self.truth_px - self.start_px
        widths_px = np.diff(self.truth_px, axis=0, prepend=0)
        ahead = (ahead_px > np.maximum(widths_px / 2, VISIBLE_WIDTH_PX)).mean(axis=1)
        (found,) = np.nonzero(ahead > LEAST_RING_SHARE)
        return self.truth_px[found[0]] if len(found) else None

    def begin_at(self, boundary: int) -> None:
        """Start from a true boundary, with the paper's augmentation: a sway and a shift."""
        sway, phase, shift = self.rng.uniform(-1, 1, 3)
        error_px = 1.2 * sway * np.cos(even_angles(RAYS) + np.pi * phase) + 0.8 * shift
        self.start_px = np.maximum(self.truth_px[boundary] + error_px, 1)


def walks(
    rng: Generator, disc: LabelledDisc, real: bool, segmenter: nn.Module, wedged_share: float
) -> Iterator[Walk]:
    """In `wedged_share` of the walks, a ring is made to wedge out, since few do by nature."""

    def run(pictures: Grid) -> Grid:
        with torch.no_grad():
            logits = segmenter.eval()(as_batch(list(pictures), segmenter).permute(0, 3, 1, 2))
        return np.asarray(logits.float().cpu().numpy())

    disc = on_canvas(disc, rng)
    rough_edge_px = smooth_closed(disc.radii_px[-1], 0.012) * rng.normal(1, 0.01)
    scene = segment(run, disc.rgb, disc.pith_xy, rough_edge_px, isinstance(segmenter, RingNet))
    truth_px, unsure_px = (
        np.reshape([on_rays(each, RAYS) for each in curves], (-1, RAYS))
        for curves in (disc.radii_px, disc.unsure_px)
    )
    widths_px = np.diff(truth_px, axis=0)
    liking = np.where(widths_px.min(axis=1) < 0.1 * widths_px.mean(axis=1), 4, 1)
    # The first ring is the hardest: it is wide, and does not follow the pith's lobes.
    liking[0] = max(3, len(liking) // 5)
    for _ in range(min(WALKS_PER_DISC, 6 * len(widths_px))):
        ring = rng.choice(len(widths_px), p=liking / liking.sum())
        rays = (rng.integers(RAYS) + rng.choice([-1, 1]) * np.arange(RAYS)) % RAYS
        truth, unsure, cut_px = truth_px[:, rays], unsure_px[:, rays], np.zeros(RAYS)
        if 0 < ring < len(widths_px) - 1 and rng.random() < wedged_share:
            side = waves(rng, 1, RAYS, (1, 3), 1.5)[0] + rng.uniform(-1, 0.3)
            cut_px = widths_px[ring, rays] * smoothstep(side * log_uniform(rng, 0.8, 2.5))
            unsure = unsure - cut_px * (unsure > truth[ring] + widths_px[ring, rays] / 2)
            truth[ring + 1 :] -= cut_px
        low, high = (truth[ring] * (1 - share) + truth[ring + 1] * share for share in (0.3, 0.7))
        varied = VariedScene(
            **vars(scene), rays=rays, cut_from_px=low, cut_to_px=high, cut_px=cut_px
        )
        walk = Walk(rng, varied, truth, unsure, truth[0])
        walk.begin_at(max(ring - (rng.random() < 0.3), 0))
        yield from [walk] * ITERATIONS


def walk_loss(
    network: nn.Module,
    lessons: Sequence[Walk],
    density: float,
    most_angles: int,
    wedging_weight: float,
) -> Tensor:
    """Teach each walk its next ring, and move it on to what the network found.

    A batch shares the angular resolution of its mean radius.
    """
    mean_radius_px = float(np.mean([walk.start_px for walk in lessons]))
    count = min(angle_count(mean_radius_px, density), most_angles)
    grids, insides, taught, wedge_truths, starts = [], [], [], [], []
    for walk in lessons:
        goal_px = walk.goal_px()
        if goal_px is None:
            walk.begin_at(int(walk.rng.integers(len(walk.truth_px) - 1)))
            goal_px = walk.goal_px()
        goal_px = walk.truth_px[-1] if goal_px is None else goal_px
        start_px, reach_px = on_rays(walk.start_px, count), walk.scene.reach_px(walk.start_px)
        width_px = on_rays(goal_px - walk.start_px, count)
        beyond_px = step_distances_px(reach_px) - width_px.astype(np.float32)[:, None]
        doubt = (walk.unsure_px > walk.start_px + 1) & (walk.unsure_px < goal_px + UNSURE_PX)
        starts.append((start_px, reach_px))
        grids.append(walk.scene.grid(start_px, reach_px))
        insides.append(np.clip(0.5 - beyond_px * (STEPS / reach_px), 0, 1, dtype=np.float32))
        taught.append((on_rays(doubt.sum(axis=0), count) < 0.5).astype(np.float32)[:, None])
        wedge_truths.append((width_px[::STRIDE] > VISIBLE_WIDTH_PX).astype(np.float32))

    grid, inside, weight, present = (
        as_batch(each, network) for each in (grids, insides, taught, wedge_truths)
    )
    logits, signal = cast(NextRing, network).logits_and_signal(grid.permute(0, 3, 1, 2))
    for walk, start, found in zip(lessons, starts, logits.detach().float().cpu(), strict=True):
        walk.start_px = on_rays(next_boundary(found[0].numpy(), *start)[0], RAYS)
    begun = signal + SIGNAL_START * (2 * present[:, :1] - 1)
    wedging = cross_entropy(begun, present, weight[:, ::STRIDE, 0])
    return cross_entropy(logits[:, 0], inside, weight) + wedging_weight * wedging
