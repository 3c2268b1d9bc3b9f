"""A reduced part of the photo that knows where it lies."""

from dataclasses import dataclass

from rings.images.photo import Rgb


@dataclass(frozen=True, eq=False)
class Picture:
    """The centre of `rgb[row, column]` is at `origin_xy + (column, row) * image_px_per_px`."""

    rgb: Rgb
    origin_xy: tuple[float, float] = (0, 0)
    image_px_per_px: float = 1
