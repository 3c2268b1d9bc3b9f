"""Warp an unrolled boundary map until its ridges run straight.

All the rings near a place tell which way a ring runs there. In the flattened map a path crosses a
crack or a stain by going straight on, and cannot drift to the next ring without paying for it.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

Map = NDArray[np.float32]
"""Shape (angles, steps); the last row joins the first."""

BLURS_STEPS = (3.0, 1.5, 0.7)
"""Coarse to fine: blur hides close rings, which alias on a steep slope, until it is gentle."""
NODE_STEPS = 8
LEAST_STRETCH = 0.35


def flatten(ridges: Map, seen: NDArray[np.bool_]) -> Map:
    """Return, for each place of the flattened map, its step in `ridges`. Rows only increase."""
    count, steps = ridges.shape
    straight = np.broadcast_to(np.arange(steps, dtype=np.float32), ridges.shape)
    source = straight.copy()
    # A ridge that stops at a cut has not turned there.
    clear = np.asarray(cv2.erode(seen.view(np.uint8), np.ones((5, 13), np.uint8)), np.float32)
    for blur in BLURS_STEPS:
        flat = cv2.GaussianBlur(read_rows(ridges, source), (0, 1), blur)
        drift = _drift(
            np.asarray(flat, np.float32), read_rows(clear, source), reach_nodes=1 + blur / 2
        )
        source = read_rows(source, straight + cv2.resize(drift, (steps, count)), extend=True)
    return source


def read_rows(values: Map, steps: NDArray[np.floating], extend: bool = False) -> Map:
    """Read each row of `values` at that row's `steps`; beyond its ends is 0 unless `extend`."""
    steps = steps.astype(np.float32, copy=False)
    rows = np.broadcast_to(np.arange(len(values), dtype=np.float32)[:, None], steps.shape)
    border = cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT
    return np.asarray(cv2.remap(values, steps, rows, cv2.INTER_LINEAR, None, border), np.float32)


def blur_round(values: Map, sigma_rows: float, sigma_columns: float) -> Map:
    margin = min(int(3 * sigma_rows) + 1, len(values))
    wrapped = np.concatenate([values[-margin:], values, values[:margin]])
    blurred = cv2.GaussianBlur(wrapped, (0, 0), sigmaX=sigma_columns, sigmaY=sigma_rows)
    return np.asarray(blurred[margin:-margin], np.float32)


def _drift(flat: Map, clear: Map, reach_nodes: float) -> Map:
    """How far the ridges stray from straight, at every `NODE_STEPS`-th step."""
    following = np.roll(flat, -1, axis=0)
    across = cv2.Sobel(flat + following, -1, 1, 0, ksize=1, scale=0.25) * clear
    nodes = flat.shape[1] // NODE_STEPS, len(flat)
    evidence, pull = (
        np.asarray(cv2.resize(product, nodes, interpolation=cv2.INTER_AREA), np.float32)
        for product in (across * across, across * (flat - following))
    )

    def gathered(values: Map) -> Map:
        # Farther rings count only where there is none nearby.
        near = blur_round(values, 0.8, reach_nodes)
        return near + 0.03 * blur_round(values, 1.5, 4 * reach_nodes)

    weight = gathered(evidence) + np.float32(0.004 * evidence.mean() + 1e-9)
    slope = gathered(pull) / weight
    # A ring closes. What it lacks of that is put where its direction was least sure.
    doubt = 1 / weight
    slope -= doubt * (slope.sum(axis=0) / doubt.sum(axis=0))
    drift = np.cumsum(slope, axis=0) - slope
    drift -= drift.mean(axis=0)
    least = (LEAST_STRETCH - 1) * NODE_STEPS * np.arange(nodes[0], dtype=np.float32)
    from_inside = np.maximum.accumulate(drift - least, axis=1)
    from_outside = np.minimum.accumulate((drift - least)[:, ::-1], axis=1)[:, ::-1]
    return np.asarray((from_inside + from_outside) / 2 + least, np.float32)
