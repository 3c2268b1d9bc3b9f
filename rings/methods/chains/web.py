"""Chains: pieces of curve, sampled where they meet the rays from the pith."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from rings.geometry.rays import TURN
from rings.geometry.ringset import Points

RAYS = 360
"""One a degree, so that a count of rays is also an angle."""
FEWEST_NODES = 2
MOST_CHAINS = 12_000
"""Only noise gives more. The shortest are then dropped, which bounds time and memory."""
CENTRE, BORDER = 0, 1
"""The first two chains of a web are closed: the pith itself, and the disc's outline."""
BACKWARD, FORWARD = -1, 1
"""A chain's two ends, as the way in which the ray number runs when leaving by each."""

Radii = NDArray[np.float64]


class Web(NamedTuple):
    radii_px: Radii
    """(RAYS, chains), NaN where a chain has no node."""
    observed: NDArray[np.bool_]
    """(RAYS, chains), false for a node that was interpolated."""
    first: NDArray[np.int64]
    """Each chain's first ray."""
    size: NDArray[np.int64]
    """Each chain's count of nodes: `RAYS` when it is closed, 0 when it has joined another."""

    def only(self, chains: NDArray[np.int64]) -> "Web":
        return Web._make(np.ascontiguousarray(part[..., chains]) for part in self)


def web_of(chains: list[tuple[int, Radii]], border_px: Radii) -> Web:
    """Each of `chains` is its first ray and its radii from there on."""
    longest = sorted(chains, key=lambda chain: -len(chain[1]))[:MOST_CHAINS]
    chains = [(0, np.zeros(RAYS)), (0, border_px), *longest]
    radii_px = np.full((RAYS, len(chains)), np.nan)
    for number, (first, nodes) in enumerate(chains):
        radii_px[(first + np.arange(len(nodes))) % RAYS, number] = nodes
    first, size = np.array([(first, len(nodes)) for first, nodes in chains], np.int64).T.copy()
    return Web(radii_px, ~np.isnan(radii_px), first, size)


def sample_curves(
    points_xy: Points,
    ends: NDArray[np.int64],
    kept: NDArray[np.bool_],
    pith_xy: tuple[float, float],
) -> list[tuple[int, Radii]]:
    """Sample closed contours, laid end to end in `points_xy`, breaking them at points not `kept`.

    A contour passes each pixel of a thin line twice, once either way. Only the forward pass counts.
    """
    right, down = (points_xy - pith_xy).T
    rays = np.arctan2(down, right) % TURN * (RAYS / TURN)
    nodes = np.array(_nodes(rays, np.hypot(right, down), ends, kept)).reshape(-1, 3)
    pieces = np.split(nodes, np.flatnonzero(nodes[:, 0]))
    return [(int(each[0, 1]), each[:RAYS, 2]) for each in pieces if len(each) >= FEWEST_NODES]


@numba.njit(cache=True, nogil=True)
def _nodes(
    rays: Radii, radii_px: Radii, ends: NDArray[np.int64], kept: NDArray[np.bool_]
) -> list[tuple[float, float, float]]:
    """For each node: whether it begins a chain, its ray and its radius."""
    nodes, start = [], 0
    for end in ends:
        count, last_ray = end - start, -1
        # Beginning at a break keeps the contour's own start from cutting a chain in two.
        offset = np.argmin(kept[start:end])
        for step in range(offset, offset + count):
            here, there = start + step % count, start + (step + 1) % count
            if not (kept[here] and kept[there]):
                last_ray = -1
                continue
            sweep = (rays[there] - rays[here] + RAYS / 2) % RAYS - RAYS / 2
            for ray in range(int(rays[here]) + 1, int(np.floor(rays[here] + sweep)) + 1):
                if ray % RAYS != last_ray:
                    rise_px = (radii_px[there] - radii_px[here]) * (ray - rays[here]) / sweep
                    begins = last_ray < 0 or (ray - last_ray) % RAYS != 1
                    last_ray = ray % RAYS
                    nodes.append((1.0 * begins, 1.0 * last_ray, radii_px[here] + rise_px))
        start = end
    return nodes


@numba.njit(cache=True, nogil=True)
def end_ray(web: Web, chain: int, way: int) -> int:
    return int((web.first[chain] + (web.size[chain] - 1) * (way == FORWARD)) % RAYS)


@numba.njit(cache=True, nogil=True)
def shared_rays(web: Web, one: int, other: int) -> int:
    start = (web.first[other] - web.first[one]) % RAYS
    end = start + web.size[other]
    return int(max(min(end, web.size[one]) - start, 0) + max(min(end - RAYS, web.size[one]), 0))


@numba.njit(cache=True, nogil=True)
def extend(web: Web, chain: int, way: int, bridge_px: Radii, other: int, taken: int) -> None:
    """Add `bridge_px` to one end of `chain`, then `taken` nodes of `other`, which is used up."""
    ray = end_ray(web, chain, way)
    for step in range(len(bridge_px) + taken):
        ray = (ray + way) % RAYS
        bridging = step < len(bridge_px)
        web.radii_px[ray, chain] = bridge_px[step] if bridging else web.radii_px[ray, other]
        web.observed[ray, chain] = not bridging and web.observed[ray, other]
    web.size[chain] += len(bridge_px) + taken
    if way == BACKWARD:
        web.first[chain] = ray
    if other != chain:
        web.size[other] = 0
        for ray in range(RAYS):
            web.radii_px[ray, other] = np.nan
