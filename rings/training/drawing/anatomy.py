"""Sound wood, unrolled: earlywood and latewood, vessels, rays, heartwood and pith."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rings.training.drawing.noise import (
    Field,
    blobs,
    colour_near,
    log_uniform,
    paint,
    remembered,
    smoothstep,
    tint,
    unrolled_specks,
    waves,
)
from rings.training.drawing.stem import Wood

PROFILE_STEPS = 64
SEASON = (np.arange(PROFILE_STEPS, dtype=np.float32) + 0.5) / PROFILE_STEPS
"""Position in a year. Latewood begins at 0.5, whatever its share of the width."""
EARLYWOOD_COLOURS = [
    (222, 205, 200), (226, 218, 205), (205, 175, 115), (170, 110, 50), (150, 95, 45),
    (230, 185, 140), (190, 160, 130), (200, 150, 80), (140, 105, 65),
]  # fmt: skip


@dataclass(frozen=True)
class Years:
    """Which year and season each unrolled pixel belongs to."""

    radii_px: Field
    edges: NDArray[np.float64]
    """(angles, radii + 1): year plus season at each pixel's inner and outer edge."""

    @classmethod
    def lay_out(cls, radii_px: Field, latewood_share: Field, columns: int) -> "Years":
        knots = np.repeat(radii_px, 2, axis=0)[:-1].astype(float)
        knots[1::2] += np.diff(radii_px, axis=0) * (1 - latewood_share)
        times, pixel_edges = np.arange(len(knots)) / 2, np.arange(columns + 1) - 0.5
        return cls(radii_px, np.array([np.interp(pixel_edges, ray, times) for ray in knots.T]))

    @property
    def count(self) -> int:
        return len(self.radii_px) - 1

    @property
    def shape(self) -> tuple[int, int]:
        return self.edges.shape[0], self.edges.shape[1] - 1

    def shade(self, profiles: NDArray[np.floating], strength: Field) -> Field:
        """Spread `profiles` (years, steps) times `strength` (years, angles) over the pixels.

        A pixel takes the mean over the seasons that it covers, so a boundary lands between pixels.
        """
        running = np.concatenate([[0], np.cumsum(profiles, dtype=float)])
        position = self.edges * PROFILE_STEPS
        step = np.minimum(position.astype(np.int32), profiles.size - 1)
        total = running[step] + (position - step) * profiles.ravel()[step]
        mean = (np.diff(total) / np.maximum(np.diff(position), 1e-6)).astype(np.float32)
        return mean * np.take_along_axis(strength.T, step[:, :-1] // PROFILE_STEPS, axis=1)


def draw_plain_pine(rng: Generator, radii_px: Field, columns: int) -> Field:
    """As `draw_wood`, with nothing that could be mistaken for a ring."""
    count, angles = len(radii_px) - 1, radii_px.shape[1]
    shares = rng.uniform(0.25, 0.4, (count, 1)) * np.exp(
        0.1 * waves(rng, count, angles, (1, 12), 1)
    )
    years = Years.lay_out(radii_px, shares.astype(np.float32), columns)
    late = np.tile(smoothstep((SEASON - 0.5) / 0.15) * (0.6 + 0.5 * SEASON), (count, 1))
    picture = _plain(np.array([0.9, 0.77, 0.56], np.float32), years.shape)
    tint(
        picture,
        np.array([0.28, 0.47, 0.62]),
        years.shade(late, np.ones((count, angles), np.float32)),
    )
    _grain(rng, picture, 0.02)
    paint(
        picture,
        np.array([0.5, 0.33, 0.2], np.float32),
        smoothstep(radii_px[0, :, None] - np.arange(columns)),
    )
    return picture


def draw_wood(rng: Generator, wood: Wood, radii_px: Field, columns: int) -> Field:
    """Return the wood as (3, angles, columns) from 0 to 1, a column being one pixel of radius."""
    count, angles = len(radii_px) - 1, radii_px.shape[1]
    youth = np.exp(-np.arange(count) / rng.uniform(1, 5))[:, None].astype(np.float32)
    share = rng.uniform(0.25, 0.62) if wood is Wood.PINE else rng.uniform(0.15, 0.5)
    if wood is Wood.RING_POROUS:
        share = rng.uniform(0.5, 0.8)
    shares = share * np.exp(
        rng.normal(0, 0.25, (count, 1))
        + rng.uniform(0.05, 0.25) * remembered(waves(rng, count, angles, (1, 24), 1), 0.5)
        - rng.uniform(0.3, 1.3) * youth
    )
    years = Years.lay_out(radii_px, np.clip(shares, 0.04, 0.82).astype(np.float32), columns)
    strength = np.exp(
        rng.normal(0, 0.18, (count, 1))
        + rng.uniform(0.05, 0.25) * waves(rng, count, angles, (1, 10), 1)
        - rng.uniform(0.2, 1.2) * youth
    ).astype(np.float32)
    if wood in (Wood.PINE, Wood.FIR):
        picture = _conifer(rng, wood, years, strength, youth)
    else:
        picture = _broadleaf(rng, wood, years, strength)
    _heartwood(rng, wood, picture, radii_px)
    _pith(rng, wood, picture, radii_px[0])
    return picture


def _plain(colour: Field, shape: tuple[int, int]) -> Field:
    return np.broadcast_to(colour[:, None, None], (3, *shape)).copy()


def _conifer(rng: Generator, wood: Wood, years: Years, strength: Field, youth: Field) -> Field:
    count, angles = strength.shape

    def yearly(low: float, high: float) -> Field:
        return rng.uniform(low, high, (count, 1)).astype(np.float32)

    softness = log_uniform(rng, 0.02, 0.2 if wood is Wood.PINE else 0.45) * yearly(0.5, 1.6)
    late = smoothstep((SEASON - 0.5) / (softness + 0.35 * youth * yearly(0.2, 1)))
    late *= 1 + rng.uniform(0, 1.2) * yearly(-0.4, 1) * (SEASON - 0.8)
    late += rng.uniform(0, 0.5) * yearly(0, 1) * SEASON
    late += rng.uniform(0, 0.4) * yearly(0, 1) * smoothstep((SEASON - 0.93) / 0.07)
    if rng.random() < 0.3:
        # Felled in the growing season, before the last ring had its latewood.
        late[-1] *= rng.uniform(0, 0.6)
    density = years.shade(late, strength)

    # False rings fade on both sides and come and go round the stem; a year's end does neither.
    bands = np.zeros_like(late)
    chance = rng.uniform(0.1, 0.6) if wood is Wood.PINE else rng.uniform(0, 0.15)
    for _ in range(3):
        centre = yearly(0.25, 0.5) - 0.2 * youth * yearly(0, 1)
        band = np.exp(-(((SEASON - centre) / yearly(0.012, 0.06)) ** 2))
        bands += band * yearly(0.1, 0.55) * (yearly(0, 1) < chance * (0.4 + 1.5 * youth))
    for _ in range(2):
        pause = np.exp(-(((SEASON - yearly(0.6, 0.88)) / yearly(0.03, 0.1)) ** 2))
        bands -= pause * yearly(0.1, 0.5) * (yearly(0, 1) < chance)
    coming_and_going = np.clip(0.8 + 0.45 * waves(rng, count, angles, (1, 8), 0.8), 0, 1.4)
    density += years.shade(bands, strength * coming_and_going)

    if wood is Wood.PINE or rng.random() < 0.3:
        density += _juvenile_arcs(rng, years, youth)
    if rng.random() < 0.5:
        compressed = smoothstep((SEASON - yearly(0.05, 0.35)) / 0.12) * smoothstep(5 - 9 * SEASON)
        side = remembered(waves(rng, count, angles, (1, 5), 1.3), 0.6)
        density += years.shade(compressed, strength * smoothstep(2 * side - 2.4) * yearly(0.2, 0.9))

    picture = _plain(colour_near(rng, *EARLYWOOD_COLOURS), years.shape)
    absorption = np.array([rng.uniform(0.25, 0.9), 1, rng.uniform(0.9, 1.7)])
    if rng.random() < 0.5:
        density *= 1 + rng.uniform(0, 0.25) * blobs(rng, years.shape, (rng.uniform(1, 3), 12))
    tint(picture, absorption * log_uniform(rng, 0.16, 0.7), density)
    _grain(rng, picture, log_uniform(rng, 0.008, 0.05))
    if rng.random() < (0.65 if wood is Wood.FIR else 0.15):
        # The saw tears soft earlywood and leaves latewood smooth.
        torn = unrolled_specks(rng, years.shape, rng.uniform(1.2, 4))
        picture *= 1 + rng.uniform(0.04, 0.2) * torn * np.clip(1.1 - density, 0.2, 1)
    return picture


def _juvenile_arcs(rng: Generator, years: Years, youth: Field) -> Field:
    """A sapling grows in flushes and sways, which fills its first years with fine dark arcs."""
    angles = years.shape[0]
    arcs = np.zeros(years.shape, np.float32)
    for _ in range(2):
        lines = blobs(rng, (years.count, PROFILE_STEPS), (1, rng.uniform(1, 3.5)))
        lines = np.clip(lines + rng.uniform(-0.3, 0.6), 0, 2) * (SEASON < 0.9)
        lines *= smoothstep((SEASON - rng.uniform(-0.2, 0.4, (years.count, 1))) / 0.15)
        side = waves(rng, years.count, angles, (1, 4), 1.5) + rng.uniform(-0.6, 1)
        arcs += years.shade(lines, smoothstep(side) * youth**1.5 * np.float32(rng.uniform(0, 0.35)))
    return arcs


def _broadleaf(rng: Generator, wood: Wood, years: Years, strength: Field) -> Field:
    stained = wood is Wood.MICROSECTION
    colour = colour_near(rng, *EARLYWOOD_COLOURS)
    absorption = np.array([0.8, 1, 1.2])
    if stained:
        colour = colour_near(
            rng, (205, 140, 200), (222, 195, 225), (215, 110, 150), (170, 150, 205)
        )
        absorption = np.array([0.6, 1.2, 0.55])
    picture = _plain(colour, years.shape)
    ones = np.ones((years.count, 1), np.float32)
    # Flattened cells close the year: dark under the microscope, often pale to the eye.
    line = smoothstep((SEASON - rng.uniform(0.8, 0.94)) / 0.08) * rng.uniform(0.1, 0.4)
    if not stained and rng.random() < 0.4:
        line *= -0.7
    rise = SEASON ** rng.uniform(1, 3) * rng.uniform(0.02, 0.25)
    tint(picture, absorption, years.shade(ones * (line + rise), strength))

    if wood is Wood.RING_POROUS or (stained and rng.random() < 0.45):
        crowding = smoothstep((rng.uniform(0.15, 0.45) - SEASON) / 0.12) * rng.uniform(1.2, 2.6)
    else:
        crowding = (1 - SEASON) * rng.uniform(0.1, 1)
    vessel_px = log_uniform(rng, 1.2, 5 if stained else 3)
    vessels = unrolled_specks(rng, years.shape, vessel_px)
    vessels += years.shade(ones * crowding, np.sqrt(strength)) - rng.uniform(0.9, 1.7)
    lumen = colour * rng.uniform(0.3, 0.65) if rng.random() < 0.75 else np.sqrt(colour)
    if stained:
        lumen = colour_near(rng, (240, 232, 240), spread=0.01)
    paint(picture, lumen, smoothstep(vessels * 3) * np.float32(rng.uniform(0.5, 1)))

    rays = blobs(rng, years.shape, (rng.uniform(1, 2), years.shape[1] * rng.uniform(0.1, 0.6)))
    ray_colour = colour ** rng.uniform(0.4, 0.9) if not stained else colour ** rng.uniform(1.2, 2.5)
    paint(picture, ray_colour, smoothstep(2 * (rays - rng.uniform(0.8, 2))) * np.float32(0.8))
    _grain(rng, picture, log_uniform(rng, 0.02, 0.09))
    if stained:
        walls = unrolled_specks(rng, years.shape, rng.uniform(1, 2.5))
        walls += blobs(rng, years.shape, (1, rng.uniform(2, 30)))
        tint(picture, absorption * rng.uniform(0.02, 0.14), walls)
    return picture


def _grain(rng: Generator, picture: Field, depth: float) -> None:
    """Streaks along the rays, and slow changes of colour from year to year."""
    shape = picture.shape[1:]
    streaks = blobs(rng, shape, (rng.uniform(1, 3), log_uniform(rng, 5, 80)))
    # Near the pith they are finer than a pixel.
    picture *= 1 + depth * streaks * smoothstep(np.linspace(-1, 8, shape[1]))
    zones = blobs(rng, shape, (shape[0] / rng.uniform(2, 9), shape[1] / rng.uniform(3, 25)))
    tint(picture, rng.uniform(0, 0.05) + rng.normal(0, 0.012, 3), zones)


def _heartwood(rng: Generator, wood: Wood, picture: Field, radii_px: Field) -> None:
    """A core of another colour, whose edge wanders across the rings and must not count as one."""
    angles, columns = picture.shape[1:]
    radius = np.arange(columns, dtype=np.float32)
    edges = []
    if rng.random() < {Wood.PINE: 0.1, Wood.MICROSECTION: 0.15}.get(wood, 0.7):
        edges.append(radii_px[int(len(radii_px) * rng.uniform(0.25, 0.85))])
    if wood is Wood.PINE and rng.random() < 0.85:
        edges.append(radii_px[1] * (1 if rng.random() < 0.2 else rng.uniform(0.3, 1.2)))
    for edge in edges:
        size_px = float(edge.mean())
        wander = waves(rng, 1, angles, (1, 30), 1.2)[0] * size_px**0.6 * rng.uniform(0.05, 0.7)
        depth = (edge + wander)[:, None] - radius
        softness_px = log_uniform(rng, 0.003, 0.03) * columns
        absorption = np.array([rng.uniform(-0.5, 0.8), 1, rng.uniform(-0.2, 1.3)])
        tint(picture, absorption * log_uniform(rng, 0.05, 0.45), smoothstep(depth / softness_px))
        if rng.random() < 0.55:
            dry_rim = smoothstep(1 - abs(depth / (columns * rng.uniform(0.006, 0.02)) + 1))
            tint(picture, -np.array([0.8, 1, 1.2]) * rng.uniform(0.05, 0.25), dry_rim)


def _pith(rng: Generator, wood: Wood, picture: Field, outline_px: Field) -> None:
    reach = min(int(outline_px.max() * 2) + 4, picture.shape[2])
    centre = picture[:, :, :reach]
    depth = outline_px[:, None] - np.arange(reach, dtype=np.float32)
    colour = centre[:, :, -1].mean(axis=1) * np.array([1, 0.85, 0.85]) * rng.uniform(0.55, 1.25)
    if wood is Wood.MICROSECTION:
        colour = colour_near(rng, (225, 228, 240), (150, 175, 220), (220, 190, 215))
    softness_px = max(1, outline_px.mean() * rng.uniform(0.02, 0.3))
    paint(centre, colour.astype(np.float32), smoothstep(depth / softness_px))
    spongy = unrolled_specks(rng, depth.shape, max(1.5, outline_px.mean() / rng.uniform(3, 12)))
    tint(centre, np.full(3, rng.uniform(0, 0.15)), spongy * (depth > 0))
    if rng.random() < 0.6:
        # A hole, or the pencil point where someone has marked the middle.
        hole_px = outline_px.mean() * rng.uniform(0.12, 0.4)
        hole = smoothstep((hole_px - np.arange(reach)) / max(1, hole_px / 3))
        tint(centre, np.full(3, rng.uniform(0.3, 1.8)), hole)
    rim = np.exp(-((depth / (outline_px.mean() * 0.2)) ** 2)) * (depth > -1)
    tint(centre, np.full(3, rng.uniform(0, 0.35)), cv2.blur(rim.astype(np.float32), (3, 1)))
