"""Whether two chains look like parts of one ring, judged against a supporting chain."""

from typing import NamedTuple

import numba
import numpy as np

from rings.methods.chains.web import CENTRE, RAYS, Radii, Web, end_ray

NODES_COMPARED = 20
CORRIDOR_SHARE, CENTRE_CORRIDOR_SHARE = 0.1, 0.05
UNLIKE = np.inf


class Rules(NamedTuple):
    reach_rays: int
    tolerance: float
    """How much the two ends' distances from the support may differ, as a share."""
    spread: float
    """How many standard deviations about each chain's mean distance must meet the other's."""
    steepness: float
    """How much steeper than the chains themselves the joint may be."""
    straight: bool
    """Judge steepness on a bridge that ignores the support."""


@numba.njit(cache=True, nogil=True)
def bridge(web: Web, chain: int, way: int, other: int, gap: int, support: int) -> Radii:
    """Radii across `gap` rays, both ends included, whose distance from `support` changes evenly."""
    ray = end_ray(web, chain, way)
    far_ray = (ray + way * (gap + 1)) % RAYS
    near_px = web.radii_px[ray, chain] - web.radii_px[ray, support]
    far_px = web.radii_px[far_ray, other] - web.radii_px[far_ray, support]
    radii_px = np.empty(gap + 2)
    for step in range(gap + 2):
        offset_px = near_px + (far_px - near_px) * step / (gap + 1)
        radii_px[step] = web.radii_px[(ray + way * step) % RAYS, support] + offset_px
    return radii_px


@numba.njit(cache=True, nogil=True)
def difference_px(
    web: Web, chain: int, way: int, other: int, gap: int, taken: int, support: int, rules: Rules
) -> float:
    """How much the chains' mean distances from `support` differ, or `UNLIKE` if a rule fails.

    `other` is met `gap` rays beyond the end of `chain`, and has `taken` nodes from there on.
    """
    ray = end_ray(web, chain, way)
    far_ray = (ray + way * (gap + 1)) % RAYS
    own, theirs = min(web.size[chain], NODES_COMPARED), min(taken, NODES_COMPARED)
    near_px, near_mean, near_deviation = _distances(web, chain, ray, -way, own, support)
    far_px, far_mean, far_deviation = _distances(web, other, far_ray, way, theirs, support)
    ends_agree = abs(far_px - near_px) <= rules.tolerance * near_px
    if not (
        ends_agree or abs(far_mean - near_mean) <= rules.spread * (near_deviation + far_deviation)
    ):
        return UNLIKE

    across_px = bridge(web, chain, way, other, gap, support)
    if np.isnan(across_px.sum() + near_mean + far_mean):
        return UNLIKE
    if rules.straight:
        across_px = bridge(web, chain, way, other, gap, CENTRE)
    joined_px = np.empty(own + gap + theirs)
    for place in range(len(joined_px)):
        step = place - own + 1
        nodes = web.radii_px[(ray + way * step) % RAYS]
        joined_px[place] = (
            nodes[chain] if step < 1 else nodes[other] if step > gap else across_px[step]
        )
    usual = max(_steepest(joined_px[:own]), _steepest(joined_px[own + gap :]))
    smooth = _steepest(joined_px) <= rules.steepness * usual + 1e-9
    return abs(far_mean - near_mean) if smooth else UNLIKE


@numba.njit(cache=True, nogil=True)
def blocked(web: Web, chain: int, way: int, other: int, gap: int, support: int) -> bool:
    """Whether a third chain lies in the corridor round the bridge, or crosses it."""
    across_px, ray = bridge(web, chain, way, other, gap, support), end_ray(web, chain, way)
    share = CENTRE_CORRIDOR_SHARE if support == CENTRE else CORRIDOR_SHARE
    for step in range(gap + 2):
        nodes = web.radii_px[(ray + way * step) % RAYS]
        earlier = max(step - 1, 0)
        earlier_nodes = web.radii_px[(ray + way * earlier) % RAYS]
        half_width_px = share * abs(across_px[step] - nodes[support])
        for third in range(len(nodes)):
            aside_px = nodes[third] - across_px[step]
            crosses = aside_px * (earlier_nodes[third] - across_px[earlier]) < 0
            if (abs(aside_px) <= half_width_px or crosses) and third not in (chain, other):
                return True
    return False


@numba.njit(cache=True, nogil=True)
def _distances(
    web: Web, chain: int, ray: int, way: int, nodes: int, support: int
) -> tuple[float, float, float]:
    """The first distance from `support`, then their mean and deviation; NaN if under two."""
    first_px = abs(web.radii_px[ray, chain] - web.radii_px[ray, support])
    count, total, squares = 0, 0.0, 0.0
    while count < nodes:
        on_ray = web.radii_px[(ray + way * count) % RAYS]
        distance_px = abs(on_ray[chain] - on_ray[support])
        if np.isnan(distance_px):
            break
        count, total, squares = count + 1, total + distance_px, squares + distance_px**2
    if count < 2:
        return np.nan, np.nan, np.nan
    return first_px, total / count, max(squares / count - (total / count) ** 2, 0) ** 0.5


@numba.njit(cache=True, nogil=True)
def _steepest(radii_px: Radii) -> float:
    """The largest slope, by central differences, and one-sided ones at the ends."""
    steepest = max(abs(radii_px[1] - radii_px[0]), abs(radii_px[-1] - radii_px[-2]))
    for place in range(1, len(radii_px) - 1):
        steepest = max(steepest, abs(radii_px[place + 1] - radii_px[place - 1]) / 2)
    return float(steepest)
