"""Follow the boundary map: a whole ring from one click, or an arc from one drag."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from rings.detection.cyclic_path import FORBIDDEN, best_cyclic_path
from rings.detection.result import BoundaryMap
from rings.editing.band import Band
from rings.editing.corridor import Corridor, GestureError, fit, open_limit
from rings.editing.curves import circle
from rings.editing.drawing import bump, kind_of_new, splice
from rings.editing.lanes import Grid, Lanes, blur_round
from rings.geometry.ringset import Boundary, Points

Place = tuple[float, float]

RUNG_MAP_PX = 3.0
FEWEST_RUNGS, MOST_RUNGS = 48, 1000
STEP_COST = 0.7
MAX_STEP = 1
STRAYING_COST, MOST_STRAYING_COST = 0.02, 0.6
RIDGE_MAP_PX = 2.5
"""From a ridge's crest to its foot."""
FAINTEST_RIDGE = 0.08
LOYALTY = 0.05
"""A re-routed ring's reward for staying where it was."""
REJOINED_MAP_PX = 1.0


@dataclass(frozen=True, eq=False)
class Traced:
    boundary: Boundary
    pins_xy: tuple[Place, ...]
    """The places that the user chose, moved onto the boundary."""


def add_ring(
    boundary_map: BoundaryMap, corridor: Corridor, click_xy: Place, reach_px: float
) -> Traced:
    """Trace the ring that passes within `reach_px` of a click, or else through the click."""
    band, share = _band_from(click_xy, boundary_map, corridor)
    lanes = Lanes.around(boundary_map, band, share, share)
    evidence = _unclaimed(lanes, corridor)
    pins = {0: _snap(lanes, evidence, share, reach_px / boundary_map.image_px_per_px)}
    shares, confidence = _best_course(lanes, evidence, 0.0, pins)
    points_xy = band.curve(shares)
    ring = replace(
        Boundary.certain(kind_of_new(points_xy, corridor), points_xy), confidence=confidence
    )
    return Traced(fit(ring, corridor), (_place(points_xy[0]),))


def reroute(
    boundary_map: BoundaryMap,
    corridor: Corridor,
    boundary: Boundary,
    to_xy: Place,
    reach_px: float,
    pins_xy: Sequence[Place] = (),
) -> Traced:
    """Lead a boundary through `to_xy`, changing it only until it meets its old course or a pin."""
    band, share = _band_from(to_xy, boundary_map, corridor, boundary.points_xy)
    old = band.shares_of(boundary.points_xy)
    lanes = Lanes.around(boundary_map, band, min(share, old.min()), max(share, old.max()))
    count = len(band)
    rungs_away = np.minimum(np.arange(count), count - np.arange(count))
    rung_px = np.hypot(*np.diff(band.curve(share), axis=0).T).mean()
    pull_px = float(np.hypot(*(band.curve(old)[0] - to_xy)))
    half_width = float(np.clip(3 * pull_px / rung_px, 5, count / 4))

    # A pin right beside the new one would force a kink, and the newer choice is the better.
    kept = {band.locate(xy)[0]: xy for xy in pins_xy}
    kept = {rung: xy for rung, xy in kept.items() if rungs_away[rung] > max(half_width / 3, 2)}
    half_width = min([half_width, *rungs_away[list(kept)]])
    pull = bump(rungs_away, half_width)

    # The old course is wrong here, however strong its ridge.
    on_old = bump(lanes.map_px_from(old), 1.6 * RIDGE_MAP_PX).astype(np.float32)
    evidence = _unclaimed(lanes, corridor) * (1 - np.minimum(2 * on_old * pull[:, None], 1))
    evidence = evidence.astype(np.float32)
    target = _snap(lanes, evidence, share, reach_px / boundary_map.image_px_per_px)
    # Where there is no ridge to follow, the line bends like a spring.
    beyond = target in (0, 1)
    shift = (target - old[0]) * (
        pull_px / band.widths_px[0] / abs(target - old[0] + 1e-9)
    ) ** beyond
    sprung = np.clip(old + shift * pull, 0, 1)
    spring = LOYALTY * (1 + 4 * pull[:, None]) * bump(lanes.map_px_from(sprung), RIDGE_MAP_PX)
    pins = {rung: float(old[rung]) for rung in kept} | {0: target}
    shares, confidence = _best_course(lanes, evidence, spring, pins, sprung)

    rejoined = np.abs(shares - old) * lanes.widths_map_px < REJOINED_MAP_PX
    rejoined = gaussian_filter1d(rejoined.astype(float), 2, mode="wrap") > 0.9
    rejoined &= rungs_away >= half_width
    rejoined[list(kept)] = True
    new_pins = (*kept.values(), _place(band.curve(shares)[0]))
    if rejoined.sum() < 2:
        whole = Boundary.certain(boundary.kind, band.curve(shares))
        return Traced(
            fit(replace(whole, id=boundary.id, confidence=confidence), corridor), new_pins
        )
    ends = np.flatnonzero(rejoined)
    arc = np.arange(ends[-1] - count, ends[0] + 1)
    shares[arc[[0, -1]]] = old[arc[[0, -1]]]
    rerouted = splice(boundary, band.curve(shares)[arc], confidence[arc])
    return Traced(fit(rerouted, corridor), new_pins)


def _place(xy: Points) -> Place:
    return float(xy[0]), float(xy[1])


def _band_from(
    xy: Place, boundary_map: BoundaryMap, corridor: Corridor, holding_xy: Points | None = None
) -> tuple[Band, float]:
    """The corridor as a band whose rung 0 passes through a place, and the place's share."""
    pith_xy = corridor.pith_xy
    radius_px = float(np.hypot(xy[0] - pith_xy[0], xy[1] - pith_xy[1]))
    if radius_px < 1:
        raise GestureError("That is the pith itself. Click on a boundary.")
    inner_xy = circle(pith_xy, 0.01) if corridor.inner_xy is None else corridor.inner_xy
    outer_xy = corridor.outer_xy
    if outer_xy is None:
        outer_xy = open_limit(
            corridor, np.array([xy]) if holding_xy is None else np.vstack([xy, holding_xy])
        )
    rungs = 2 * np.pi * radius_px / boundary_map.image_px_per_px / RUNG_MAP_PX
    band = Band.between(inner_xy, outer_xy, pith_xy, int(np.clip(rungs, FEWEST_RUNGS, MOST_RUNGS)))
    rung, share = band.locate(xy)
    return band.starting_at(rung), share


def _unclaimed(lanes: Lanes, corridor: Corridor) -> Grid:
    """The map's strength, without the ridges of the two neighbours."""
    evidence = lanes.strength.copy()
    for share, neighbour_xy in enumerate((corridor.inner_xy, corridor.outer_xy)):
        if neighbour_xy is not None:
            evidence *= np.clip(lanes.map_px_from(share) / RIDGE_MAP_PX * 1.5 - 0.6, 0, 1)
    return evidence


def _snap(lanes: Lanes, evidence: Grid, share: float, reach_map_px: float) -> float:
    """The share of the likeliest ridge within reach on rung 0; `share` if there is none."""
    profile = blur_round(np.sqrt(evidence), 4, 0.8)[0]
    apart = lanes.map_px_from(share)[0] / max(reach_map_px, 1e-6)
    sides = np.pad(profile, 1)
    crests = (profile >= sides[:-2]) & (profile >= sides[2:]) & (profile**2 > FAINTEST_RIDGE)
    likelihood = np.where(crests & (apart <= 1), profile * np.exp(-3 * apart**2), 0)
    return float(lanes.shares[0, np.argmax(likelihood)]) if likelihood.any() else share


def _best_course(
    lanes: Lanes,
    evidence: Grid,
    bonus: NDArray[np.floating] | float,
    pins: dict[int, float],
    fallback: NDArray[np.float64] | None = None,
) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    """The share and the confidence, on each rung, of the best ring through all pins."""
    # The root lets a faint ridge that leads on outweigh a hop to a strong one.
    reward = np.sqrt(evidence) + bonus
    pinned = [np.argmin(np.abs(lanes.shares[rung] - share)) for rung, share in pins.items()]
    expected = np.interp(np.arange(len(reward)), list(pins), pinned, period=len(reward))
    astray = lanes.map_px_from(lanes.shares_along(expected))
    reward = reward - np.minimum(astray * STRAYING_COST, MOST_STRAYING_COST)
    reward[list(pins)] = FORBIDDEN / 1000
    reward[list(pins), pinned] = 0
    path = best_cyclic_path(reward, STEP_COST, MAX_STEP)

    rungs = np.arange(len(path))[:, None]
    beside = np.clip(path[:, None] + np.arange(-3, 4), 0, evidence.shape[1] - 1)
    weights = evidence[rungs, beside].astype(np.float64) ** 2 + 1e-9
    crest = (weights * beside).sum(axis=1) / weights.sum(axis=1)
    seen = evidence[rungs[:, 0], path].astype(np.float64)
    shares = lanes.shares_along(_bridged(crest, seen**2 + 1e-4))
    if fallback is not None:
        trust = np.clip(gaussian_filter1d(seen, 6, mode="wrap") / FAINTEST_RIDGE, 0, 1)
        on_fallback = np.abs(lanes.shares[rungs[:, 0], path] - fallback) * lanes.widths_map_px < 1
        springy = gaussian_filter1d(on_fallback * (1 - trust), 2, mode="wrap")
        shares += springy * (fallback - shares)

    confidence = 2 * gaussian_filter1d(lanes.strength[rungs[:, 0], path], 3, mode="wrap")
    for rung, share in pins.items():
        near = bump((rungs[:, 0] - rung + len(path) / 2) % len(path) - len(path) / 2, 8)
        confidence = np.maximum(confidence, near)
        if seen[rung] < FAINTEST_RIDGE:
            shares += near * (share - shares[rung])
    return np.clip(shares, 0, 1), np.minimum(confidence, 1).astype(np.float32)


def _bridged(values: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Smooth a closed course a little where it is seen, and much across its gaps."""
    total, weight = (
        gaussian_filter1d(each, 1.5, mode="wrap") + 0.02 * gaussian_filter1d(each, 8, mode="wrap")
        for each in (values * weights, weights)
    )
    return total / weight
