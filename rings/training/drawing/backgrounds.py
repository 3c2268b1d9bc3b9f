"""What a disc lies on, and what lies beside it."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from skimage import data

from rings.training.drawing.damage import writing
from rings.training.drawing.noise import Field, blobs, clouds, colour_near, log_uniform, tint

OUTDOOR_COLOURS = [
    (70, 95, 45), (40, 32, 25), (150, 120, 85), (205, 175, 135), (110, 105, 100), (15, 15, 15),
    (225, 232, 240), (120, 75, 50), (130, 160, 90), (70, 80, 110),
]  # fmt: skip
# Public-domain and CC0 pictures that come with scikit-image.
STOCK_PHOTOS = ("astronaut", "brick", "camera", "grass", "gravel", "rocket", "hubble_deep_field")


def draw_background(rng: Generator, size_px: int) -> Field:
    """Return a square picture, (3, size, size) from 0 to 1."""
    style = rng.choice(5, p=[0.25, 0.2, 0.2, 0.23, 0.12])
    if style == 0:
        return plain_background(rng, size_px, (255, 255, 255), 0)
    drawn_px = min(size_px, 640)
    if style == 1:
        picture = plain_background(rng, drawn_px, (18, 20, 26), 0.1)
        if rng.random() < 0.5:
            picture[:] = colour_near(rng, (200, 200, 200), *OUTDOOR_COLOURS, spread=0.1)[
                :, None, None
            ]
        picture *= 1 + rng.uniform(0, 0.12) * clouds(rng, picture.shape[1:], drawn_px / 2)
    else:
        picture = (_planks, _litter, _stock_photo)[style - 2](rng, drawn_px)
    for _ in range(rng.integers(4)):
        _ruler_or_label(rng, picture)
    return np.array([cv2.resize(channel, (size_px, size_px)) for channel in picture])


def plain_background(
    rng: Generator, size_px: int, rgb: tuple[int, int, int], spread: float
) -> Field:
    colour = colour_near(rng, rgb, spread=spread)
    return np.broadcast_to(colour[:, None, None], (3, size_px, size_px)).copy()


def _planks(rng: Generator, size_px: int) -> Field:
    shape = (size_px, size_px)
    choices = [
        (200, 185, 160),
        (190, 145, 90),
        (110, 105, 100),
        (120, 80, 50),
        (220, 190, 140),
        (215, 208, 195),
    ]
    picture = plain_background(rng, size_px, choices[rng.integers(len(choices))], 0.05)
    grain = blobs(rng, shape, (rng.uniform(1.5, 8), size_px / rng.uniform(1, 8)))
    grain = grain * rng.uniform(0.02, 0.2) + clouds(rng, shape, size_px / 4, 0.8) * 0.08
    for row in rng.integers(size_px, size=rng.integers(5)):
        grain[row:] += rng.normal(0, 0.12)
        grain[row : row + 1 + int(size_px * log_uniform(rng, 0.003, 0.04))] += rng.uniform(0.5, 2)
    turn = cv2.getRotationMatrix2D((size_px / 2, size_px / 2), rng.uniform(0, 180), 1)
    turned = cv2.warpAffine(grain, turn, shape, borderMode=cv2.BORDER_REFLECT)
    tint(picture, np.array([0.9, 1, 1.1]), np.asarray(turned, np.float32))
    return picture


def _litter(rng: Generator, size_px: int) -> Field:
    """Leaves, twigs, chips and other logs, heaped at every size."""
    palette = [colour_near(rng, *OUTDOOR_COLOURS) for _ in range(rng.integers(2, 6))]
    canvas = np.full((size_px, size_px, 3), palette[0], np.float32)
    count = int(log_uniform(rng, 30, 900))
    for length in np.sort(size_px * np.minimum(0.012 / rng.random(count) ** 0.8, 0.5))[::-1]:
        colour = palette[rng.integers(len(palette))] * np.exp(rng.normal(0, 0.3))
        axes = int(length) + 1, int(length * log_uniform(rng, 0.05, 1))
        centre = rng.integers(size_px, size=2).tolist()
        cv2.ellipse(canvas, centre, axes, rng.uniform(0, 180), 0, 360, colour.tolist(), -1)
    shape = canvas.shape[:2]
    places = np.mgrid[:size_px, :size_px].astype(np.float32)
    places += [clouds(rng, shape, size_px / 12, 0.7) * size_px * rng.uniform(0, 0.02) for _ in "yx"]
    ragged = cv2.remap(canvas, places[1], places[0], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    picture = np.ascontiguousarray(ragged.transpose(2, 0, 1), np.float32)
    picture *= np.exp(
        rng.uniform(0.05, 0.4) * clouds(rng, shape, size_px / 8, rng.uniform(0.7, 1.1))
    )
    return picture


@cache
def _stock(name: str) -> NDArray[np.uint8]:
    return np.atleast_3d(getattr(data, name)())


def _stock_photo(rng: Generator, size_px: int) -> Field:
    photo = _stock(STOCK_PHOTOS[rng.integers(len(STOCK_PHOTOS))])
    side = int(min(photo.shape[:2]) * rng.uniform(0.4, 1))
    top, left = (rng.integers(length - side + 1) for length in photo.shape[:2])
    part = np.rot90(photo[top : top + side, left : left + side], int(rng.integers(4)))
    resized = np.atleast_3d(cv2.resize(part, (size_px, size_px))).transpose(2, 0, 1)
    colour = colour_near(rng, *OUTDOOR_COLOURS) ** rng.uniform(0, 1)
    return (resized * colour[:, None, None] / colour.max() / 255).astype(np.float32)


def _ruler_or_label(rng: Generator, picture: Field) -> None:
    size_px = picture.shape[1]
    is_ruler = rng.random() < 0.5
    height = int(size_px * (rng.uniform(0.03, 0.08) if is_ruler else rng.uniform(0.08, 0.25)))
    width = int(size_px * (rng.uniform(0.4, 1) if is_ruler else rng.uniform(0.08, 0.25)))
    side = np.rot90(picture, int(rng.integers(4)), axes=(1, 2))
    top, left = rng.integers(size_px // 10), rng.integers(size_px - width + 1)
    card = side[:, top : top + height, left : left + width]
    card[:] = colour_near(rng, (235, 238, 245), (235, 238, 245), (230, 200, 70))[:, None, None]
    if is_ruler:
        tick_px = rng.integers(3, 4 + size_px // 25)
        card[:, : height // 2, np.arange(width) % tick_px < tick_px * rng.uniform(0.2, 0.5)] = 0.1
    else:
        writing(rng, card, (width / 4, height / 2), height)
