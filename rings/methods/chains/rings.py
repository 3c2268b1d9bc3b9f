"""From pieces of curve to rings, for CS-TRD and DeepCS-TRD alike."""

import numpy as np

from rings.methods.chains.closing import close_rings
from rings.methods.chains.connection import connect
from rings.methods.chains.web import Radii, web_of
from rings.methods.placed import Curve

BRIDGED_CONFIDENCE = 0.2


def rings_from(
    chains: list[tuple[int, Radii]], border_px: Radii
) -> tuple[list[Curve], list[Curve]]:
    """Return the rings inside `border_px`, innermost first, and the best rejected ones."""
    web = connect(web_of(chains, border_px))
    accepted, rejected = (
        [
            Curve(web.radii_px[:, each], np.where(web.observed[:, each], 1, BRIDGED_CONFIDENCE))
            for each in part
        ]
        for part in close_rings(web)
    )
    return accepted, rejected
