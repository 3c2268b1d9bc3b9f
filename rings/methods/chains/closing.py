"""Make further rings from the chains that are left between two closed ones."""

from itertools import pairwise

import numba
import numpy as np
from numpy.typing import NDArray

from rings.methods.chains.likeness import UNLIKE, Rules, blocked, difference_px
from rings.methods.chains.web import (
    BACKWARD,
    BORDER,
    CENTRE,
    FEWEST_NODES,
    FORWARD,
    RAYS,
    Radii,
    Web,
    end_ray,
    extend,
    shared_rays,
)

RULES = Rules(45, 0.2, 3.0, 2.0, straight=False)
MOST_SHARED_RAYS = 45
CLOSES_ALONE, CLOSES_TOGETHER, CLOSES_ANYHOW = 0.75 * RAYS, 0.5 * RAYS, 0.95 * RAYS
LEAST_CANDIDATE = 0.2 * RAYS

Band = tuple[int, int]
"""The closed chains inside and outside."""


def close_rings(web: Web) -> tuple[list[int], list[int]]:
    """Return the rings, innermost first, and the best rejected chain of each band, closed too."""
    for chain in np.flatnonzero((web.size >= CLOSES_ANYHOW) & (web.size < RAYS)):
        _close(web, int(chain), _band_of(web, int(chain)))
    bands, finished = list(pairwise(_closed(web))), []
    while bands:
        band = bands.pop()
        ring = _grow_one(web, band)
        if ring is None:
            finished.append(band)
        else:
            bands += [(band[0], ring), (ring, band[1])]
    for band in finished:
        _gather(web, band)

    closed, rejected = _closed(web), []
    for band in pairwise(closed):
        for chain in _within(web, band)[:1].tolist():
            if web.size[chain] >= LEAST_CANDIDATE:
                _close(web, chain, band)
                rejected.append(chain)
    return closed[1:-1], rejected


def _closed(web: Web) -> list[int]:
    rings = [int(chain) for chain in np.flatnonzero(web.size == RAYS) if chain > BORDER]
    return [CENTRE, *sorted(rings, key=lambda chain: web.radii_px[:, chain].sum()), BORDER]


def _band_of(web: Web, chain: int) -> Band:
    closed, nodes = _closed(web), web.radii_px[web.first[chain]]
    outer = 1 + int((nodes[closed[1:-1]] < nodes[chain]).sum())
    return closed[outer - 1], closed[outer]


def _within(web: Web, band: Band) -> NDArray[np.int64]:
    """The open chains whose observed nodes all lie in `band`, longest first."""
    inner_px, outer_px = web.radii_px[:, list(band)].T
    starts_px = web.radii_px[web.first, np.arange(len(web.size))]
    starts_inside = (starts_px > inner_px[web.first]) & (starts_px < outer_px[web.first])
    chains = np.flatnonzero(starts_inside & (web.size < RAYS))
    radii_px = web.radii_px[:, chains].T
    strays = ((radii_px <= inner_px) | (radii_px >= outer_px)) & web.observed[:, chains].T
    chains = chains[~strays.any(axis=1)]
    return chains[np.argsort(-web.size[chains], kind="stable")]


def _grow_one(web: Web, band: Band) -> int | None:
    """Grow each chain as far as it goes, until one is long enough to close."""
    chains = _within(web, band)
    for chain in chains.tolist():
        while 0 < web.size[chain] < RAYS:
            unlikeness, way, other, gap, taken = min(
                _continuation(web, chains, chain, way, band) for way in (BACKWARD, FORWARD)
            )
            if unlikeness == UNLIKE:
                break
            extend(web, chain, way, _between(web, chain, way, other, gap, band), other, taken)
        if web.size[chain] >= CLOSES_ALONE:
            _close(web, chain, band)
            return int(chain)
    return None


@numba.njit(cache=True, nogil=True)
def _continuation(
    web: Web, chains: NDArray[np.int64], chain: int, way: int, band: Band
) -> tuple[float, int, int, int, int]:
    """The nearest piece that continues one end, once cut back to the rays that `chain` lacks.

    Returns its unlikeness, `way`, its chain, the gap before it and the count of its nodes.
    """
    ray, room = end_ray(web, chain, way), RAYS - web.size[chain]
    support, own_px = _nearer(web, chain, way, band), web.radii_px[ray, chain]
    best, least_px = (UNLIKE, way, chain, 0, 0), np.inf
    for other in chains:
        shared = shared_rays(web, chain, other)
        if web.size[other] == 0 or shared > MOST_SHARED_RAYS or shared >= web.size[chain]:
            continue
        gap, ahead = 0, (way * (end_ray(web, other, way) - ray) - 1) % RAYS
        if np.isnan(web.radii_px[(ray + way) % RAYS, other]):
            gap = ahead - web.size[other] + 1
        taken = min(ahead + 1, room) - gap
        if gap + 1 >= RULES.reach_rays or taken < FEWEST_NODES:
            continue
        rise_px = web.radii_px[(ray + way * (gap + 1)) % RAYS, other] - own_px
        distance_px = np.hypot(rise_px, own_px * np.radians(gap + 1))
        if distance_px < least_px:
            unlikeness = difference_px(web, chain, way, other, gap, taken, support, RULES)
            if unlikeness < UNLIKE:
                best, least_px = (unlikeness, way, other, gap, taken), distance_px
    return best


@numba.njit(cache=True, nogil=True)
def _nearer(web: Web, chain: int, way: int, band: Band) -> int:
    nodes = web.radii_px[end_ray(web, chain, way)]
    return band[0] if nodes[chain] - nodes[band[0]] < nodes[band[1]] - nodes[chain] else band[1]


def _gather(web: Web, band: Band) -> None:
    """If chains that share no ray cover half the circle together, make one ring of them."""
    apart: list[int] = []
    for chain in _within(web, band).tolist():
        if not any(shared_rays(web, chain, other) for other in apart):
            apart.append(chain)
    if web.size[apart].sum() <= CLOSES_TOGETHER:
        return
    chain, *others = apart
    for other in sorted(others, key=lambda other: (web.first[other] - web.first[chain]) % RAYS):
        gap = (web.first[other] - end_ray(web, chain, FORWARD) - 1) % RAYS
        joint, support = (web, chain, FORWARD, other, gap), _nearer(web, chain, FORWARD, band)
        alike = difference_px(*joint, web.size[other], support, RULES) < UNLIKE
        if alike and not blocked(*joint, support):
            extend(web, chain, FORWARD, _between(*joint, band), other, web.size[other])
    _close(web, chain, band)


def _close(web: Web, chain: int, band: Band) -> None:
    bridge_px = _between(web, chain, FORWARD, chain, RAYS - web.size[chain], band)
    extend(web, chain, FORWARD, bridge_px, chain, 0)


def _between(web: Web, chain: int, way: int, other: int, gap: int, band: Band) -> Radii:
    """Radii across a gap, whose share of the band's width changes evenly."""
    rays = (end_ray(web, chain, way) + way * np.arange(gap + 2)) % RAYS
    inner_px = web.radii_px[rays, band[0]]
    width_px = np.maximum(web.radii_px[rays, band[1]] - inner_px, 1e-6)
    ends_px = web.radii_px[rays[[0, -1]], [chain, other]]
    shares = np.clip((ends_px - inner_px[[0, -1]]) / width_px[[0, -1]], 0, 1)
    return np.asarray(inner_px + np.linspace(shares[0], shares[1], gap + 2) * width_px)[1:-1]
