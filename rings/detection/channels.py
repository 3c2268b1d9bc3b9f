"""What the networks' output channels mean."""

from enum import IntEnum

LOCATOR_PX = 256
LOCATOR_STRIDE = 4
RIDGE_SIGMA_STEPS = 1.25
"""A boundary is taught as a Gaussian ridge of this width, 1 at its crest."""


class LocatorChannel(IntEnum):
    WOOD = 0
    DISC = 1
    """Wood and bark."""
    PITH = 2
    TO_PITH_X = 3
    TO_PITH_Y = 4


class RingChannel(IntEnum):
    BOUNDARY = 0
    WOOD = 1
    PITH = 2
