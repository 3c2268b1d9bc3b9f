"""Join chains end to end, under rules that are relaxed round by round."""

import numba
import numpy as np
from numpy.typing import NDArray

from rings.methods.chains.likeness import UNLIKE, Rules, blocked, bridge, difference_px
from rings.methods.chains.web import (
    BACKWARD,
    BORDER,
    FORWARD,
    RAYS,
    Web,
    end_ray,
    extend,
    shared_rays,
)

ROUNDS = (
    Rules(10, 0.1, 2.0, 1.5, straight=False),
    Rules(10, 0.2, 2.0, 1.5, straight=False),
    Rules(22, 0.1, 3.0, 1.5, straight=False),
    Rules(22, 0.2, 3.0, 1.5, straight=False),
    Rules(45, 0.1, 3.0, 1.5, straight=False),
    Rules(45, 0.2, 3.0, 1.5, straight=False),
    Rules(22, 0.1, 2.0, 2.0, straight=True),
    Rules(45, 0.2, 3.0, 2.0, straight=True),
    Rules(45, 0.2, 3.0, 2.0, straight=True),
)
NEARLY_CLOSED = 0.9 * RAYS
NONE = -1

Neighbours = NDArray[np.int64]
"""(inward or outward, backward or forward end, chains): the chain that an end sees on its ray."""


def connect(web: Web) -> Web:
    """The border takes part only in the last round."""
    border_px = web.radii_px[:, BORDER].copy()
    for number, rules in enumerate(ROUNDS, 1):
        web = web.only(np.flatnonzero(web.size))
        web.radii_px[:, BORDER] = border_px if number == len(ROUNDS) else np.nan
        neighbours = np.full((2, 2, len(web.size)), NONE, np.int64)
        _look_again(web, neighbours, np.ones(RAYS, np.bool_))
        while _sweep(web, neighbours, np.argsort(-web.size, kind="stable"), rules):
            pass
    return web.only(np.flatnonzero(web.size))


@numba.njit(cache=True, nogil=True)
def _sweep(web: Web, neighbours: Neighbours, supports: NDArray[np.int64], rules: Rules) -> bool:
    """Let each of `supports` in turn join the chains on either side of it. True if any did."""
    changed = False
    for support in supports:
        if NEARLY_CLOSED <= web.size[support] < RAYS:
            _close(web, neighbours, support)
        for seen in neighbours:
            members = [
                chain
                for chain in range(len(web.size) * (web.size[support] > 0))
                if seen[0, chain] == support or seen[1, chain] == support
            ]
            for chain in members:
                for way in (FORWARD, BACKWARD):
                    while True:
                        other = _partner(web, seen, members, chain, way, support, rules)
                        if other == NONE or chain != _partner(
                            web, seen, members, other, -way, support, rules
                        ):
                            break
                        _join(web, neighbours, chain, way, other, support)
                        changed = True
    return changed


@numba.njit(cache=True, nogil=True)
def _partner(
    web: Web,
    seen: NDArray[np.int64],
    members: list[int],
    chain: int,
    way: int,
    support: int,
    rules: Rules,
) -> int:
    """The nearest chain that passes the rules; or a likelier one that shares rays with that one."""
    end = int(way == FORWARD)
    if seen[end, chain] != support:
        return NONE
    passed = []
    for other in members:
        gap = _gap(web, chain, way, other)
        if seen[1 - end, other] != support or gap + 1 >= rules.reach_rays:
            continue
        if web.size[chain] + gap + web.size[other] <= RAYS:
            unlikeness = difference_px(web, chain, way, other, gap, web.size[other], support, rules)
            if unlikeness < UNLIKE and not blocked(web, chain, way, other, gap, support):
                passed.append((gap, unlikeness, other))
    nearest, best, least_gap, least = NONE, NONE, RAYS, UNLIKE
    for gap, _, other in passed:
        if gap < least_gap:
            nearest, least_gap = other, gap
    for _, unlikeness, other in passed:
        if unlikeness < least and shared_rays(web, nearest, other):
            best, least = other, unlikeness
    return best


@numba.njit(cache=True, nogil=True)
def _gap(web: Web, chain: int, way: int, other: int) -> int:
    return int((way * (end_ray(web, other, -way) - end_ray(web, chain, way)) - 1) % RAYS)


@numba.njit(cache=True, nogil=True)
def _close(web: Web, neighbours: Neighbours, chain: int) -> None:
    """Bridge a chain's own gap along the nearest chain that spans it, if nothing is in the way."""
    way = FORWARD
    gap, ray = RAYS - web.size[chain], end_ray(web, chain, way)
    nearest, least_px = NONE, np.inf
    for support in range(len(web.size)):
        distance_px = abs(web.radii_px[ray, support] - web.radii_px[ray, chain])
        if distance_px < least_px and not np.isnan(
            bridge(web, chain, way, chain, gap, support).sum()
        ):
            nearest, least_px = support, distance_px
    if not blocked(web, chain, way, chain, gap, nearest):
        _join(web, neighbours, chain, way, chain, nearest)


@numba.njit(cache=True, nogil=True)
def _join(web: Web, neighbours: Neighbours, chain: int, way: int, other: int, support: int) -> None:
    gap, ray = _gap(web, chain, way, other), end_ray(web, chain, way)
    touched = np.zeros(RAYS, np.bool_)
    for step in range(gap + 1):
        touched[(ray + way * step) % RAYS] = True
    bridge_px = bridge(web, chain, way, other, gap, support)[1:-1]
    extend(web, chain, way, bridge_px, other, web.size[other] * (other != chain))
    touched[end_ray(web, chain, way)] = True
    flat = neighbours.ravel()
    for place in range(len(flat)):
        if flat[place] == other:
            flat[place] = chain
    _look_again(web, neighbours, touched)


@numba.njit(cache=True, nogil=True)
def _look_again(web: Web, neighbours: Neighbours, touched: NDArray[np.bool_]) -> None:
    """Find the neighbours of the ends that lie on the `touched` rays."""
    for chain in range(len(web.size)):
        for end in range(2):
            ray, is_open = end_ray(web, chain, 2 * end - 1), 0 < web.size[chain] < RAYS
            if is_open and not touched[ray]:
                continue
            nodes, inner, outer = web.radii_px[ray], NONE, NONE
            own_px, inner_px, outer_px = nodes[chain], -np.inf, np.inf
            for other in range(len(nodes) * is_open):
                if inner_px < nodes[other] < own_px:
                    inner, inner_px = other, nodes[other]
                elif own_px < nodes[other] < outer_px:
                    outer, outer_px = other, nodes[other]
            neighbours[0, end, chain], neighbours[1, end, chain] = inner, outer
