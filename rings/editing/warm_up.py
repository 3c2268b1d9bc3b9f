"""Compile, or load from numba's cache, all that a gesture runs."""

from functools import cache

import numpy as np

from rings.detection.result import BoundaryMap
from rings.editing.corridor import Corridor
from rings.editing.curves import circle
from rings.editing.tracing import add_ring, reroute


@cache
def warm_up() -> None:
    """Takes seconds after an installation and a fraction of one afterwards."""
    pith_xy = (32.0, 32.0)
    blank = BoundaryMap(np.zeros((64, 64), np.uint8), (0, 0), 1)
    lobed_xy = circle(pith_xy, 10)
    lobed_xy[0] = pith_xy + 1.3 * (lobed_xy[4] - pith_xy)
    corridor = Corridor(pith_xy, lobed_xy, circle(pith_xy, 30))
    ring = add_ring(blank, corridor, (52, 32), 1).boundary
    reroute(blank, corridor, ring, (55, 32), 1)
