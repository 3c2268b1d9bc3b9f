"""What the locator learns from: discs in scenes, close-ups of piths, and scenes with no disc."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from rings.detection.channels import LOCATOR_PX, LOCATOR_STRIDE, LocatorChannel
from rings.training.drawing.backgrounds import draw_background
from rings.training.drawing.damage import saw_marks, writing
from rings.training.drawing.noise import (
    Field,
    as_planes,
    clouds,
    colour_near,
    log_uniform,
    paint,
    waves,
)
from rings.training.labelled import LabelledDisc, colour_change

RADIUS_RANGE_PX = (190, 420)
CELLS = LOCATOR_PX // LOCATOR_STRIDE
SAW_TURNS = ([0.0], [0.0], [0, np.pi], [0, np.pi / 2])
SIZE = (LOCATOR_PX, LOCATOR_PX)


def locator_lessons(
    rng: Generator, disc: LabelledDisc, real: bool
) -> Iterator[tuple[Field, Field]]:
    """Yield pictures (rows, columns, 3) and targets (LocatorChannel, cells, cells)."""
    middle_xy = disc.curves_xy(disc.outline_px).mean(axis=0)
    diameter_px = 2 * float(disc.outline_px.mean())
    for _ in range(2):
        span_px = diameter_px * log_uniform(rng, 0.12, 0.36)
        yield _view(rng, disc, disc.pith_xy + rng.normal(0, 0.12 * span_px, 2), span_px)
    for _ in range(2):
        span_px = diameter_px * rng.uniform(0.95, 1.35)
        yield _view(rng, disc, middle_xy + rng.normal(0, 0.03 * span_px, 2), span_px)
    span_px = diameter_px * log_uniform(rng, 1.2, 4.5)
    yield _view(rng, disc, middle_xy + rng.uniform(-0.5, 0.5, 2) * (span_px - diameter_px), span_px)
    span_px = diameter_px * rng.uniform(0.4, 1.3)
    sawn = span_px > 0.9 * diameter_px
    yield _view(rng, disc, middle_xy + rng.normal(0, 0.16 * diameter_px, 2), span_px, sawn)
    if rng.random() < 0.6:
        # The pith lies just outside the picture.
        span_px = diameter_px * rng.uniform(0.35, 0.9)
        away = rng.normal(size=2)
        away *= span_px * rng.uniform(0.55, 0.8) / np.hypot(*away)
        yield _view(rng, disc, disc.pith_xy + away, span_px)
    if rng.random() < 0.9:
        picture = draw_background(rng, LOCATOR_PX)
        for _ in range(rng.integers(3)):
            _round_thing(rng, picture)
        yield _finished(rng, picture), np.zeros((len(LocatorChannel), CELLS, CELLS), np.float32)


def _view(
    rng: Generator, disc: LabelledDisc, centre_xy: np.ndarray, span_px: float, sawn: bool = False
) -> tuple[Field, Field]:
    scale, beyond_photo = LOCATOR_PX / span_px, span_px > 1.15 * len(disc.rgb)
    if scale < 0.8:
        disc, centre_xy, scale = disc.resized(disc.radius_px * scale), centre_xy * scale, 1
    turn, slant = rng.uniform(0, 2 * np.pi), np.exp(rng.normal(0, 0.07))
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear = np.diag([slant, rng.choice([-1, 1]) / slant]) @ rotation * scale
    to_view = np.column_stack([linear, LOCATOR_PX / 2 - linear @ centre_xy])

    def mask_of(radii_px: Field) -> Field:
        corners = np.round((disc.curves_xy(radii_px) @ linear.T + to_view[:, 2]) * 16)
        mask = cv2.fillPoly(np.zeros(SIZE, np.uint8), [corners.astype(np.int32)], 255, shift=4)
        return np.asarray(cv2.blur(mask, (2, 2)) / 255 * kept, np.float32)

    pith_xy = to_view @ [*disc.pith_xy, 1]
    kept = _left_by_the_saw(rng, pith_xy) if sawn else np.ones(SIZE, np.bool_)
    wood, whole = mask_of(disc.radii_px[-1]), mask_of(disc.outline_px)
    warped = cv2.warpAffine(disc.rgb, to_view, SIZE, borderMode=cv2.BORDER_REPLICATE)
    picture = as_planes(np.asarray(warped, np.uint8))
    if rng.random() < 0.3:
        # Rings too fine or too pale to show at this size leave a smooth face.
        smooth = np.array([cv2.GaussianBlur(channel, (0, 0), 4) for channel in picture])
        paint(picture, smooth, cv2.erode(wood, np.ones((7, 7))) * np.float32(rng.uniform(0.6, 1)))
        if rng.random() < 0.6:
            saw_marks(rng, picture)
    if whole.min() < 1 and (sawn or beyond_photo or rng.random() < 0.6):
        paint(picture, draw_background(rng, LOCATOR_PX), 1 - whole)

    targets = np.empty((len(LocatorChannel), CELLS, CELLS), np.float32)
    for channel, mask in (LocatorChannel.WOOD, wood), (LocatorChannel.DISC, whole):
        targets[channel] = cv2.resize(mask, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    to_pith = ((pith_xy + 0.5) / LOCATOR_STRIDE - 0.5)[:, None, None] - np.indices((CELLS,) * 2)[
        ::-1
    ]
    distance = np.hypot(*to_pith)
    targets[LocatorChannel.PITH] = np.exp(-0.5 * np.minimum(distance / 0.8, 8) ** 2) / (
        1.28 * np.pi
    )
    targets[LocatorChannel.TO_PITH_X :] = to_pith / np.maximum(distance, 1)
    return _finished(rng, picture), targets


def _left_by_the_saw(rng: Generator, pith_xy: np.ndarray) -> NDArray[np.bool_]:
    """A half disc, a quarter or a plank."""
    down, right = np.indices(SIZE)
    kept, turn = np.ones(SIZE, np.bool_), rng.uniform(0, 2 * np.pi)
    for change in SAW_TURNS[rng.integers(4)]:
        out = (right - pith_xy[0]) * np.cos(turn + change) + (down - pith_xy[1]) * np.sin(
            turn + change
        )
        kept &= out < rng.uniform(20 if change == np.pi else 0, 55)
    return kept


def _round_thing(rng: Generator, picture: Field) -> None:
    """A plate, a lid or a stone: being round does not make a thing wood."""
    down, right = np.indices(SIZE) - rng.uniform(0.3, 0.7, (2, 1, 1)) * LOCATOR_PX
    lumps = 1 + log_uniform(rng, 0.002, 0.06) * waves(rng, 1, 256, (2, 9), 1.5)[0]
    size = np.hypot(right, down) / lumps[(np.arctan2(down, right) / np.pi * 128).astype(int)]
    radius_px = LOCATOR_PX * rng.uniform(0.15, 0.48)
    for _ in range(rng.integers(1, 5)):
        surface = draw_background(rng, LOCATOR_PX)
        if rng.random() < 0.7:
            colour = colour_near(
                rng, (230, 230, 230), (170, 120, 70), (120, 120, 120), (220, 100, 60), spread=0.25
            )
            surface = colour[:, None, None] * (1 + rng.uniform(0, 0.1) * clouds(rng, SIZE, 150))
        if rng.random() < 0.4:
            writing(rng, surface, (LOCATOR_PX / 2, LOCATOR_PX / 2), LOCATOR_PX)
        paint(picture, surface, np.clip(radius_px - size, 0, 1).astype(np.float32))
        radius_px *= rng.uniform(0.5, 0.95)


def _finished(rng: Generator, picture: Field) -> Field:
    recoloured = np.clip(picture.transpose(1, 2, 0) @ colour_change(rng).T.astype(np.float32), 0, 1)
    return np.asarray(recoloured ** np.float32(log_uniform(rng, 0.7, 1.3)), np.float32)


def locator_loss(logits: Tensor, targets: Tensor) -> Tensor:
    masks, directions = slice(LocatorChannel.PITH), slice(LocatorChannel.TO_PITH_X, None)
    outline = binary_cross_entropy_with_logits(logits[:, masks], targets[:, masks])
    where = logits[:, LocatorChannel.PITH].flatten(1).log_softmax(1)
    pith = -(where * targets[:, LocatorChannel.PITH].flatten(1)).sum(1).mean()
    misdirection = (logits[:, directions] - targets[:, directions]).abs().sum(1)
    return 2 * outline + 0.1 * pith + 0.5 * (misdirection * targets[:, LocatorChannel.WOOD]).mean()
