"""What hides rings: stain, cracks, knots, the saw, pencil and dirt."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from rings.training.drawing.noise import (
    Field,
    blobs,
    clouds,
    colour_near,
    log_uniform,
    paint,
    smoothstep,
    tint,
)


def blue_stain(rng: Generator, unrolled: Field) -> None:
    """Fungus spreads along the rays, in streaks and in wedges with blunt ends."""
    angles, columns = shape = unrolled.shape[1:]
    colony = blobs(rng, shape, (angles / rng.uniform(4, 30), columns / rng.uniform(1.5, 6)))
    colony += rng.uniform(0.2, 0.9) * blobs(
        rng, shape, (angles / 120, columns / rng.uniform(4, 14))
    )
    colony += rng.uniform(0.1, 0.8) * blobs(
        rng, shape, (angles / 450, columns / rng.uniform(8, 40))
    )
    colony -= 4 * smoothstep(1 - np.arange(columns) / (columns * rng.uniform(0.03, 0.2)))
    cover = smoothstep((colony - rng.uniform(0.3, 2.2)) / log_uniform(rng, 0.15, 1.5))
    grey = unrolled[:, ::16, ::16].mean() * rng.uniform(0.3, 0.8)
    hue = np.array([1, 1.08, 1.17] if rng.random() < 0.5 else [1.12, 1, 0.82], np.float32)
    paint(unrolled, grey * hue, cover * np.float32(rng.uniform(0.2, 0.75)))
    tint(unrolled, np.full(3, rng.uniform(0, 0.45)), cover)


def cracks(rng: Generator, unrolled: Field, edge_px: Field) -> None:
    """Drying checks along the rays: hairlines, and now and then a gaping wedge."""
    angles, columns = unrolled.shape[1:]
    radius = np.arange(columns, dtype=np.float32) + 1
    gaping = rng.poisson(0.5)
    for number in range(gaping + rng.poisson(log_uniform(rng, 0.5, 14))):
        angle = rng.integers(angles)
        along = radius / edge_px[angle]
        start = rng.uniform(0, 0.5 if number < gaping else 0.9)
        if number < gaping:
            half_width_px = np.clip(along - start, 0, 1) * columns * log_uniform(rng, 0.006, 0.05)
        else:
            span = np.clip((along - start) / rng.uniform(0.05, 0.6), 0, 1)
            half_width_px = np.sin(np.pi * span) * log_uniform(rng, 0.3, 0.5 + columns / 300)
        rows = np.arange(-angles // 40, angles // 40)
        wander = blobs(rng, (1, columns), (1, columns / 25)) * columns * rng.uniform(0.0005, 0.004)
        aside_px = abs(rows[:, None] * (2 * np.pi / angles) * radius - wander)
        opening = np.clip(half_width_px - aside_px + 0.5, 0, np.clip(2 * half_width_px, 0, 1))
        strip = unrolled[:, (angle + rows) % angles]
        filling = colour_near(rng, (30, 22, 18), (30, 22, 18), (130, 120, 105), (235, 228, 215))
        paint(strip, filling, opening.astype(np.float32))
        unrolled[:, (angle + rows) % angles] = strip


def knots(rng: Generator, picture: Field, pith_xy: tuple[float, float], radius_px: float) -> None:
    """A whorl of branch stubs, each with a halo of resin."""
    distance_px = radius_px * log_uniform(rng, 0.1, 0.6)
    for turn in rng.uniform(0, 2 * np.pi, rng.integers(1, 6)):
        length_px = radius_px * rng.uniform(0.03, 0.11)
        along = np.array([np.cos(turn), np.sin(turn)], np.float32)
        x, y = (pith_xy + along * distance_px * rng.uniform(0.8, 1.2)).astype(int)
        reach = int(length_px * 2) + 1
        patch = picture[
            :, max(y - reach, 0) : max(y + reach, 0), max(x - reach, 0) : max(x + reach, 0)
        ]
        if patch.shape[1:] != (2 * reach, 2 * reach):
            continue
        down, right = np.mgrid[-reach:reach, -reach:reach].astype(np.float32) / length_px
        across = (down * along[0] - right * along[1]) * np.float32(rng.uniform(1.2, 2.2))
        size = np.hypot(right * along[0] + down * along[1], across)
        size += 0.06 * clouds(rng, size.shape, reach / 2)
        around = patch.mean(axis=(1, 2))
        paint(
            patch, around * np.float32(rng.uniform(0.8, 1.3)), smoothstep(4 * (1.45 - size)) * 0.7
        )
        core = around * colour_near(rng, (200, 150, 130), (150, 110, 90), (250, 235, 255))
        paint(patch, core, smoothstep(12 * (1 - size)))
        own_rings = np.cos(size * rng.uniform(6, 25)) * (size < 1) + 3 * np.exp(
            -99 * (size - 1) ** 2
        )
        tint(patch, np.full(3, rng.uniform(0.02, 0.12)), own_rings)


def saw_marks(rng: Generator, picture: Field) -> None:
    """Straight or curved ridges that cross the rings."""
    size = max(picture.shape)
    down, right = np.ogrid[: picture.shape[1], : picture.shape[2]]
    turn, blade_px = rng.uniform(0, 2 * np.pi), size * log_uniform(rng, 0.8, 12)
    hub = (size / 2 + blade_px * np.array([np.cos(turn), np.sin(turn)])).astype(np.float32)
    travel = np.hypot(right.astype(np.float32) - hub[0], down.astype(np.float32) - hub[1])
    ridges = blobs(rng, (1, 2 * size), (1, log_uniform(rng, 2, 2 + size / 60)))[0]
    marks = ridges[(travel - travel.min()).astype(np.int32)]
    patches = smoothstep(clouds(rng, marks.shape, size / 3, 0.4) + rng.uniform(-0.7, 1))
    picture *= 1 + log_uniform(rng, 0.015, 0.13) * marks * patches


def writing(
    rng: Generator, picture: Field, centre_xy: tuple[float, float], reach_px: float
) -> None:
    """Sample codes in felt pen, pencil lines, and scratches."""
    ink = np.zeros(picture.shape[1:], np.uint8)

    def somewhere(share: float) -> list[int]:
        return [int(value) for value in centre_xy + rng.uniform(-share, share, 2) * reach_px]

    for _ in range(rng.integers(3)):
        code = "".join(rng.choice(list(string.ascii_uppercase + string.digits), rng.integers(1, 6)))
        scale = reach_px * rng.uniform(0.002, 0.005)
        cv2.putText(ink, code, somewhere(0.6), 0, scale, 255, max(round(scale * 2), 1), cv2.LINE_AA)
    for _ in range(rng.integers(4)):
        start = somewhere(0.01 if rng.random() < 0.5 else 1)
        shade, width = int(rng.integers(50, 200)), 1 + int(reach_px * rng.uniform(0, 0.004))
        cv2.line(ink, start, somewhere(1), shade, width, cv2.LINE_AA)
    colour = colour_near(
        rng, (25, 25, 90), (25, 22, 22), (80, 80, 85), (170, 40, 35), (235, 225, 205)
    )
    paint(picture, colour, ink * np.float32(rng.uniform(0.6, 1) / 255))


def dirt(rng: Generator, picture: Field) -> None:
    """Blotches of resin and damp, and specks of mould and sawdust."""
    shape = picture.shape[1:]
    blotches = clouds(rng, shape, shape[0] / rng.uniform(3, 20), rng.uniform(0.55, 0.95))
    tint(picture, log_uniform(rng, 0.012, 0.08) * rng.normal(1, 0.25, 3), blotches)
    if rng.random() < 0.6:
        specks = clouds(rng, shape, log_uniform(rng, 2, 3 + shape[0] / 80)) + 0.4 * blotches
        colour = colour_near(rng, (45, 38, 30), (240, 230, 205), (200, 120, 70))
        paint(picture, colour, smoothstep(2 * (specks - rng.uniform(1.7, 3))) * np.float32(0.7))
