"""Random fields and colours that the drawing is made from."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Field = NDArray[np.float32]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def smoothstep(values: NDArray[np.floating]) -> Field:
    """Rise from 0 at -1 to 1 at +1."""
    rise = np.clip(values * 0.5 + 0.5, 0, 1).astype(np.float32, copy=False)
    return rise * rise * (3 - 2 * rise)


def blobs(rng: Generator, shape: tuple[int, ...], grain_px: tuple[float, float]) -> Field:
    """Unit noise with features `grain_px` (rows, columns) large. The last row joins the first."""
    rows, columns = shape[:2]
    cells = max(round(rows / grain_px[0]), 1), max(round(columns / grain_px[1]), 1) + 1
    coarse = rng.standard_normal(cells, np.float32)
    margin_px = round(2 * rows / cells[0])
    wrapped = np.pad(coarse, ((2, 2), (0, 0)), "wrap")
    fine = cv2.resize(wrapped, (columns, rows + 2 * margin_px), interpolation=cv2.INTER_CUBIC)
    return np.asarray(fine[margin_px : margin_px + rows], np.float32)


def clouds(
    rng: Generator, shape: tuple[int, ...], grain_px: float, roughness: float = 0.6
) -> Field:
    """Unit noise with detail at every size from `grain_px` down."""
    rows, columns = shape[:2]
    total, amplitude, power = np.zeros((2, 2), np.float32), 1.0, 0.0
    while True:
        cells = max(round(columns / grain_px), 2), max(round(rows / grain_px), 2)
        total = np.asarray(cv2.resize(total, cells, interpolation=cv2.INTER_CUBIC), np.float32)
        total += amplitude * rng.standard_normal(total.shape, np.float32)
        power += amplitude**2
        grain_px, amplitude = grain_px / 2.3, amplitude * roughness
        if grain_px < 2 or amplitude < 0.05:
            total /= power**0.5
            return np.asarray(cv2.resize(total, (columns, rows)), np.float32)


def unrolled_specks(rng: Generator, shape: tuple[int, int], grain_px: float) -> Field:
    """Unit noise (angles, radii) whose features are round once the disc is rolled up."""
    reach = shape[1] / grain_px
    flat = rng.standard_normal((2 * int(reach) + 4,) * 2, np.float32)
    flags = cv2.INTER_CUBIC | cv2.WARP_FILL_OUTLIERS
    unrolled = cv2.warpPolar(flat, shape[::-1], (reach + 1, reach + 1), reach, flags)
    return np.asarray(unrolled, np.float32)


def waves(rng: Generator, count: int, angles: int, orders: tuple[int, int], decay: float) -> Field:
    """`count` closed curves of unit variance, made of the harmonics in the range `orders`."""
    order = np.arange(orders[0], min(orders[1], angles // 2 - 1) + 1)
    amplitude = order.astype(float) ** -decay
    spectrum = np.zeros((count, angles // 2 + 1), complex)
    spectrum[:, order] = rng.standard_normal((count, len(order), 2)) @ [1, 1j] * amplitude
    curves = np.fft.irfft(spectrum, angles) * angles / 2 / np.linalg.norm(amplitude)
    return curves.astype(np.float32)


def remembered(values: Field, memory: float) -> Field:
    """Make each row resemble the one before, as a tree's years do, keeping the variance."""
    values = values.copy()
    for row in range(1, len(values)):
        values[row] = memory * values[row - 1] + (1 - memory**2) ** 0.5 * values[row]
    return values


def colour_near(rng: Generator, *choices: tuple[int, int, int], spread: float = 0.05) -> Field:
    """One of the RGB `choices`, slightly changed, from 0 to 1."""
    chosen = np.array(choices[rng.integers(len(choices))]) / 255
    change = rng.normal(0, spread, 3) + rng.normal(0, 2 * spread)
    return np.clip(chosen * np.exp(change), 0.02, 1).astype(np.float32)


def as_planes(rgb: NDArray[np.uint8]) -> Field:
    """From (rows, columns, 3) bytes to the (3, rows, columns) from 0 to 1 that is drawn on."""
    return np.divide(rgb.transpose(2, 0, 1), 255, dtype=np.float32, order="C")


def as_rgb(planes: Field) -> NDArray[np.uint8]:
    channels = [cv2.convertScaleAbs(np.maximum(plane, 0), alpha=255) for plane in planes]
    return np.asarray(cv2.merge(channels), np.uint8)


def paint(picture: Field, colour: Field, opacity: Field) -> None:
    """Lay `colour` (one, or a picture) over `picture` (channels, rows, columns), in place."""
    for channel, value in zip(picture, colour, strict=True):
        channel += (value - channel) * opacity


def tint(picture: Field, absorption: NDArray[np.floating], amount: Field) -> None:
    """Darken each channel of `picture` by `absorption * amount`, as a dye does, in place."""
    for channel, value in zip(picture, absorption, strict=True):
        channel *= np.exp(amount * np.float32(-value))
