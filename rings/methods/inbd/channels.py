"""What INBD's channels mean."""

from enum import IntEnum

GRID_CHANNELS = 6
"""Red, green, blue, background, boundary and radius. The network adds the wedging signal."""


class Segment(IntEnum):
    BACKGROUND = 0
    BOUNDARY = 1
    CENTRE = 2
