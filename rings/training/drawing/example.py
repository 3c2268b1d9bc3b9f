"""The drawn disc that an empty project offers."""

import numpy as np

from rings.training.drawing.disc import DrawnDisc, draw_disc
from rings.training.drawing.stem import Wood


def example_disc(seed: int = 0, size_px: int = 1200, years: int = 18) -> DrawnDisc:
    """An undamaged pine on white, the same for the same arguments."""
    return draw_disc(np.random.default_rng(seed), size_px, Wood.PINE, years, clean=True, fill=0.92)
