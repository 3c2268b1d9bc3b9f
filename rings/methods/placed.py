"""A located disc on the canvas, and the way from curves found there to a detection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rings.detection.assembly import CUT_OFF, NO_EDGE, NO_PITH, UNREADABLE_BELOW
from rings.detection.result import BoundaryMap, Detection
from rings.geometry.rays import even_angles, points_on_rays, radii_on_rays
from rings.geometry.ringset import Boundary, BoundaryKind, Points, RingSet
from rings.images.photo import Photo
from rings.methods.canvas import Canvas, make_canvas
from rings.preprocessing.locating import LocatedDisc
from rings.preprocessing.unrolling import resample_closed

Radii = NDArray[np.float64]
"""On evenly spaced rays from the pith, in the canvas's pixels."""

OUTLINE_ALLOWANCE = 0.01
"""The disc finder's outline is widened by this share, so that the white hides no ring."""
LEAST_RADIUS_PX = 1
UNREADABLE = (
    "This method could not read the disc well, and the ring count is probably wrong. "
    "Check every ring, or try another method."
)
PITH_GUESSED = "The pith's outline was not found, so it is estimated. Check the first ring."


class Curve(NamedTuple):
    radii_px: Radii
    confidence: NDArray[np.floating]
    guessed: bool = False


@dataclass(frozen=True, eq=False)
class PlacedDisc:
    disc: LocatedDisc
    canvas: Canvas
    pith_xy: tuple[float, float]
    """On the canvas."""
    outline_xy: Points

    @classmethod
    def of(cls, photo: Photo, disc: LocatedDisc) -> "PlacedDisc":
        allowance = 0 if disc.outline_given else OUTLINE_ALLOWANCE
        outline_xy = disc.outline_xy + allowance * (disc.outline_xy - disc.outline_xy.mean(axis=0))
        canvas = make_canvas(photo, outline_xy, disc.frame)
        x, y = canvas.to_canvas(disc.pith_xy).tolist()
        return cls(disc, canvas, (x, y), canvas.to_canvas(outline_xy))

    def rough_edge_px(self, rays: int) -> Radii:
        return self._on_rays(self.disc.extent.edge_px, rays)

    def border_px(self, rays: int) -> Radii:
        """The outline, continued where the disc is cut off."""
        reach_px = radii_on_rays(self.outline_xy, self.pith_xy, even_angles(rays))
        if self.disc.outline_given and self.in_view(self.rough_edge_px(rays) * 0.9).all():
            return np.fmax(reach_px, LEAST_RADIUS_PX)
        return np.fmax(reach_px, self.rough_edge_px(rays))

    def in_view(self, radii_px: Radii) -> NDArray[np.bool_]:
        limits = self.disc.extent.seen_from_px, self.disc.extent.seen_to_px
        near_px, far_px = (self._on_rays(each.clip(-1e6, 1e6), len(radii_px)) for each in limits)
        return (radii_px >= near_px) & (radii_px <= far_px)

    def detection(
        self,
        curves: Sequence[Curve],
        rejected: Sequence[Curve],
        source: tuple[str, str],
        draw_strength: Callable[[], NDArray[np.uint8]],
    ) -> Detection:
        """`curves` are on the same rays: the pith's outline first and the wood's edge last.

        `source` is the method and the model.
        """
        radii_px = np.maximum([curve.radii_px for curve in curves], LEAST_RADIUS_PX)
        radii_px = np.maximum.accumulate(np.minimum(radii_px, radii_px[-1]))
        boundaries = [self._boundary(*pair) for pair in zip(radii_px, curves, strict=True)]
        boundaries[0] = replace(boundaries[0], kind=BoundaryKind.PITH)
        pith_seen, edge_seen = (bool(self.in_view(radii_px[end]).any()) for end in (0, -1))
        x, y = self.canvas.to_image(self.pith_xy).tolist()
        ring_set = RingSet.from_boundaries((x, y), boundaries if edge_seen else boundaries[:-1])

        candidates = []
        for curve in rejected:
            outer = np.searchsorted(radii_px[1:-1].mean(axis=1), curve.radii_px.mean()) + 1
            fitted_px = np.clip(curve.radii_px, radii_px[outer - 1], radii_px[outer])
            candidates.append(self._boundary(fitted_px, curve))

        sure, rivals = (
            np.array([each.confidence.mean() for each in part]) for part in (curves[1:-1], rejected)
        )
        confidence = float((sure**2).sum() / (len(sure) + rivals.sum())) if len(sure) else 0.0
        doubts = {
            UNREADABLE: confidence < UNREADABLE_BELOW,
            CUT_OFF: not all(self.in_view(each).all() for each in radii_px),
            NO_PITH: not pith_seen,
            NO_EDGE: not edge_seen,
            PITH_GUESSED: pith_seen and curves[0].guessed,
        }
        origin_xy, px = self.canvas.origin_xy, self.canvas.image_px_per_px
        return Detection(
            replace(ring_set, pith_present=pith_seen, last_ring_present=edge_seen),
            tuple(candidates),
            self.disc.outline_xy,
            confidence,
            tuple(text for text, applies in doubts.items() if applies),
            *source,
            lambda: BoundaryMap(draw_strength(), origin_xy, px),
        )

    def _boundary(self, radii_px: Radii, curve: Curve) -> Boundary:
        on_canvas_xy = points_on_rays(radii_px, self.pith_xy, even_angles(len(radii_px)))
        seen = self.in_view(radii_px) & (not curve.guessed)
        confidence = np.clip(curve.confidence * seen, 0, 1).astype(np.float32)
        return Boundary(
            BoundaryKind.YEAR_END, self.canvas.to_image(on_canvas_xy), confidence, ~seen
        )

    def _on_rays(self, image_radii_px: Radii, rays: int) -> Radii:
        return resample_closed(image_radii_px, np.arange(rays) / rays) / self.canvas.image_px_per_px
