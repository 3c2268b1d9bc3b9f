"""`cstrd`: edges of the grey picture, connected under the spider web's rules."""

import numpy as np
from numpy.typing import NDArray

from rings.detection.methods import CSTRD
from rings.detection.result import Detection
from rings.geometry.rays import even_angles, points_on_rays
from rings.images.photo import Photo
from rings.methods.canvas import CANVAS_PX, mask_of
from rings.methods.chains.ends import with_ends, wood_edge
from rings.methods.chains.rings import rings_from
from rings.methods.chains.web import RAYS
from rings.methods.cstrd.edges import HIGH, Gradient, edge_chains, equalised
from rings.methods.placed import PlacedDisc
from rings.preprocessing.locating import LocatedDisc, OnStage

EDGE_INSET_PX = 2


class CsTrd:
    def find_rings(self, photo: Photo, disc: LocatedDisc, on_stage: OnStage) -> Detection:
        on_stage("boundaries")
        placed = PlacedDisc.of(photo, disc)
        edge = wood_edge(placed)

        def wood_mask(inset_px: float) -> NDArray[np.uint8]:
            wood_xy = points_on_rays(edge.radii_px - inset_px, placed.pith_xy, even_angles(RAYS))
            return mask_of(wood_xy, CANVAS_PX) & mask_of(placed.outline_xy, CANVAS_PX)

        gradient = Gradient.of(equalised(placed.canvas.rgb, wood_mask(0)))
        chains = edge_chains(gradient, wood_mask(EDGE_INSET_PX), placed.pith_xy)
        on_stage("rings")
        rings, rejected = rings_from(chains, edge.radii_px)

        def draw_strength() -> NDArray[np.uint8]:
            y, x = np.ogrid[:CANVAS_PX, :CANVAS_PX]
            # Squaring narrows the ridges, which the blur has made broad.
            rise = np.clip(gradient.outward(x, y, placed.pith_xy) / (2 * HIGH), 0, 1) ** 2
            return np.asarray(255 * rise, np.uint8)

        return placed.detection(with_ends(rings, edge), rejected, (CSTRD, ""), draw_strength)
