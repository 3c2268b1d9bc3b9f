"""The first and last boundaries, which chain connection does not promise to find."""

import cv2
import numpy as np

from rings.detection.cyclic_path import best_cyclic_path
from rings.formats.labelme_shapes import LARGEST_PITH_SHARE
from rings.methods.chains.web import RAYS
from rings.methods.placed import Curve, PlacedDisc, Radii
from rings.preprocessing.unrolling import Web, smooth_closed

USUAL_PITH_SHARE = 0.018
EDGE_ERROR_SHARE, BARK_SHARE = 0.025, 0.15
SAME_EDGE_PX = 3.5


def wood_edge(disc: PlacedDisc) -> Curve:
    """The strongest change of colour that runs right round near the disc finder's rough edge."""
    rough_px = disc.rough_edge_px(RAYS)
    steps = round(rough_px.mean())
    # A person's outline may include the bark.
    inward = BARK_SHARE if disc.disc.outline_given else EDGE_ERROR_SHARE
    outward = 0.002 if disc.disc.outline_given else EDGE_ERROR_SHARE
    columns = np.arange(steps * (1 - 2 * inward) - 3, steps * (1 + 2 * outward) + 4)
    turns = np.arange(RAYS) / RAYS
    web = Web(disc.pith_xy, rough_px, steps)
    colour = np.log(web.unroll(disc.canvas.with_background, turns, columns) + np.float32(24))
    slopes = np.gradient(cv2.GaussianBlur(colour, (0, 1), 1.5), axis=1)
    aside = columns / steps - 1
    likely = np.exp(-0.5 * np.where(aside < 0, aside / inward, aside / (outward + 0.005)) ** 2)
    change = np.linalg.norm(slopes, axis=2) * likely
    change = np.minimum(change / (np.median(change.max(axis=1)) + 1e-6), 1.3)
    change[~disc.in_view(rough_px * (1 + outward))] = 0.3 * likely
    path = best_cyclic_path(change, step_cost=0.12, max_step=4)
    radii_px = smooth_closed(columns[path] * rough_px / steps, 1 / RAYS)
    return Curve(radii_px, change[np.arange(RAYS), path].clip(0, 1))


def with_ends(rings: list[Curve], edge: Curve) -> list[Curve]:
    """Add the wood's edge and a pith's outline, unless the outermost or innermost ring is one."""

    def inside_px(ring: Curve) -> Radii:
        return edge.radii_px - ring.radii_px

    inner = [ring for ring in rings if np.percentile(inside_px(ring), 60) > SAME_EDGE_PX]
    on_edge = [
        ring for ring in rings[len(inner) :] if abs(np.median(inside_px(ring))) <= SAME_EDGE_PX
    ]
    curves = [*inner, on_edge[-1] if on_edge else edge]
    radius_px = edge.radii_px.mean()
    if curves[0].radii_px.mean() < LARGEST_PITH_SHARE * radius_px:
        return curves
    return [Curve(np.full(RAYS, USUAL_PITH_SHARE * radius_px), np.zeros(RAYS), True), *curves]
