"""Pair detected boundaries with true ones, along rays from the pith."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from rings.geometry.rays import TURN, even_angles, radii_on_rays
from rings.geometry.ringset import Points

RAY_SHARE = 0.9
SAME_ARC_PX = 0.5
_ANGLES = even_angles(360)
_NO_MATCH_PX = 1e9


class Match(NamedTuple):
    true_index: int
    detected_index: int
    radial_error_px: float


def match_boundaries(truth: Sequence[Points], detected: Sequence[Points]) -> list[Match]:
    """One-to-one pairs, by true index. Both lists are innermost first.

    A detected boundary can pair with the true one that is nearest to it on 90 % of 360 rays. An
    arc that wedging rings share counts for each of them.
    """
    if not truth or not detected:
        return []
    centre_xy = truth[0].mean(axis=0)
    true_radii = np.array([_radii(each, centre_xy) for each in truth])
    errors = np.empty((len(truth), len(detected)))
    for index, boundary in enumerate(detected):
        distance = np.abs(true_radii - _radii(boundary, centre_xy))
        nearest_share = (distance <= distance.min(axis=0) + SAME_ARC_PX).mean(axis=1)
        errors[:, index] = np.where(nearest_share >= RAY_SHARE, distance.mean(axis=1), _NO_MATCH_PX)
    return [
        Match(int(row), int(column), float(errors[row, column]))
        for row, column in zip(*linear_sum_assignment(errors), strict=True)
        if errors[row, column] < _NO_MATCH_PX
    ]


def _radii(points_xy: Points, centre_xy: NDArray[np.float64]) -> NDArray[np.float64]:
    radii = radii_on_rays(points_xy, centre_xy, _ANGLES)
    met = ~np.isnan(radii)
    if not met.any():
        return np.full_like(radii, np.hypot(*(points_xy - centre_xy).T).mean())
    # A misplaced pith outline does not go round the centre, so some rays miss it.
    return np.interp(_ANGLES, _ANGLES[met], radii[met], period=TURN)
