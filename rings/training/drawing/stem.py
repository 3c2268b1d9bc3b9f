"""How a drawn stem grew: the radius of every boundary at every angle."""

from enum import StrEnum

import numpy as np
from numpy.random import Generator

from rings.training.drawing.noise import Field, log_uniform, remembered, smoothstep, waves


class Wood(StrEnum):
    PINE = "pine"
    """Fast-grown and sanded, with broad latewood and false rings."""
    FIR = "fir"
    """Slower conifers with heartwood, often rough from the saw."""
    RING_POROUS = "ring-porous"
    DIFFUSE_POROUS = "diffuse-porous"
    MICROSECTION = "microsection"


def grow_stem(rng: Generator, wood: Wood, years: int, angles: int, calm: bool = False) -> Field:
    """Return radii (years + 1, angles), the pith's outline first, the last averaging 1.

    A `calm` stem varies little from year to year, and has no wedging rings.
    """
    widths = _yearly_widths(rng, wood, years, calm)[:, None] * _unevenness(rng, years, angles, calm)
    if not calm and rng.random() < (0.5 if wood is Wood.MICROSECTION else 0.2):
        wedging = rng.random(years) < rng.uniform(0.05, 0.25)
        wedging[:2] = False
        side = remembered(waves(rng, years, angles, (1, 3), 1.5), 0.6)
        widths[wedging] *= smoothstep(side + rng.uniform(0, 0.6))[wedging]
    pith_share = (
        log_uniform(rng, 0.009, 0.032) if wood is Wood.PINE else log_uniform(rng, 0.005, 0.025)
    )
    pith_lobes = rng.uniform(0.02, 0.1)
    if wood is Wood.MICROSECTION:
        pith_share, pith_lobes = log_uniform(rng, 0.04, 0.2), rng.uniform(0.03, 0.2)
    pith = pith_share * np.exp(pith_lobes * waves(rng, 1, angles, (2, 6), 0.7))
    grown = np.cumsum(widths, axis=0)
    grown *= (1 - pith_share) / grown[-1].mean()
    # New wood fills the pith's hollows, so its lobes fade outward.
    kept = np.exp(-grown / pith_share)
    return np.vstack([pith, grown + pith * kept + pith_share * (1 - kept)]).astype(np.float32)


def _yearly_widths(rng: Generator, wood: Wood, years: int, calm: bool) -> Field:
    age = np.arange(years) / years
    slowing = rng.uniform(0.3, 2.1) if wood is Wood.PINE else rng.uniform(-0.4, 1.6)
    spread = rng.uniform(0.15, 0.45) if wood is Wood.PINE else rng.uniform(0.08, 0.4)
    if calm:
        slowing, spread = 0.7, 0.18
    weather = remembered(rng.standard_normal(years, np.float32), rng.uniform(0.1, 0.8))
    widths = np.exp(spread * weather - slowing * age ** rng.uniform(0.5, 1.5))
    widths[0] *= rng.uniform(0.4, 1.3)
    if wood is Wood.PINE:
        widths[1:3] *= rng.uniform(0.9, 1.6)
    if wood is Wood.MICROSECTION and rng.random() < 0.4:
        widths[0] *= 2
    if not calm:
        for _ in range(rng.integers(3)):
            start = rng.integers(years // 4, years)
            widths[start : start + rng.integers(1, 4)] *= rng.uniform(0.3, 0.7)
        if rng.random() < 0.4:
            widths[-rng.integers(1, 5) :] *= rng.uniform(0.3, 0.8)
    return np.maximum(widths, 0.2 * np.median(widths)).astype(np.float32)


def _unevenness(rng: Generator, years: int, angles: int, calm: bool) -> Field:
    """Factors (years, angles) on the widths: lean, lobes, flutes, and each year's own ripples."""
    lobed = not calm and rng.random() < 0.12
    lasting = float(np.exp(-rng.uniform(0.5, 3) / years))
    lean = remembered(waves(rng, years, angles, (1, 2), 1.5), lasting)
    lobes = remembered(waves(rng, years, angles, (3, 9), 1.8), lasting)
    seasons = remembered(waves(rng, years, angles, (1, 12), 1.1), rng.uniform(0, 0.7))
    # Each year evens out the last one's ripples, so they do not pile up.
    ripples = np.diff(remembered(waves(rng, years + 1, angles, (8, 70), 1.7), 0.75), axis=0)
    outward = np.linspace(0.3, 1.2, years, dtype=np.float32)[:, None]
    wildness = 0.4 if calm else 1
    log_factor = wildness * (
        log_uniform(rng, 0.04, 0.25) * lean
        + (rng.uniform(0.08, 0.2) if lobed else log_uniform(rng, 0.008, 0.06)) * lobes * outward
        + rng.uniform(0.04, 0.17) * seasons
        + log_uniform(rng, 0.02, 0.14) * ripples * outward
    )
    turn = np.linspace(0, 2 * np.pi, angles, endpoint=False)
    for _ in range(0 if calm else rng.poisson(0.7)):
        # Rings bulge or dent behind a branch or a wound, and slowly recover.
        sharpness, since = log_uniform(rng, 30, 600), np.arange(years) - rng.integers(years)
        bump = np.exp(sharpness * (np.cos(turn - rng.uniform(0, 2 * np.pi)) - 1))
        course = np.where(since >= 0, np.exp(-abs(since) / 4) * np.cos(since / 2), 0)
        log_factor += rng.uniform(-0.45, 0.45) * course[:, None] * bump
    return np.exp(log_factor).astype(np.float32)
