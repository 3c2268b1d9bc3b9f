"""What a detection returns. Nothing here needs torch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rings.geometry.ringset import Boundary, Points, RingSet


@dataclass(frozen=True, eq=False)
class BoundaryMap:
    """How likely each place is to lie on a boundary, 0 to 255, as a picture of the disc.

    The centre of `strength[row, column]` is at `origin_xy + (column, row) * image_px_per_px`.
    """

    strength: NDArray[np.uint8]
    origin_xy: tuple[float, float]
    image_px_per_px: float


@dataclass(frozen=True, eq=False)
class Detection:
    """Rings and their evidence, in the pixels of the uploaded image."""

    ring_set: RingSet
    candidates: tuple[Boundary, ...]
    """Boundaries that were considered and rejected. Each fits between two accepted ones."""
    outline_xy: Points
    """The disc's outer edge, bark included."""
    confidence: float
    warnings: tuple[str, ...]
    """Sentences for the user, such as that the disc is cut off or could not be read."""
    method: str
    model: str
    """The model's name and the start of its SHA-256."""
    draw_boundary_map: Callable[[], BoundaryMap]
    """Drawn on demand, since only the editor needs it."""
