"""From a mask of thin lines to ordered points."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Contours:
    """Closed walks round every line, laid end to end."""

    pixels_xy: NDArray[np.int32]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, lines: NDArray[np.bool_]) -> "Contours":
        """Suzuki and Abe's border following."""
        found, _ = cv2.findContours(lines.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        pixels_xy = np.concatenate([np.empty((0, 1, 2), np.int32), *found])[:, 0]
        return cls(pixels_xy, np.cumsum([len(each) for each in found], dtype=np.int64))

    def tangents_xy(self, reach: int = 1) -> NDArray[np.int32]:
        """From the pixel `reach` places before each one to the pixel as many after it."""
        counts = np.diff(self.ends, prepend=0)
        start, count = np.repeat(self.ends - counts, counts), np.repeat(counts, counts)
        place = np.arange(len(start)) - start
        after, before = (self.pixels_xy[start + (place + way * reach) % count] for way in (1, -1))
        return np.asarray(after - before)

    def headings(self, pith_xy: tuple[float, float], reach: int = 1) -> NDArray[np.float64]:
        """Degrees between the walk and a circle about the pith, walked forward.

        This is also the angle between the curve's normal and the ray.
        """
        forward = (self.pixels_xy - pith_xy) @ np.array([1j, -1])
        tangents = self.tangents_xy(reach) @ np.array([1, 1j])
        return np.where(tangents == 0, 90, abs(np.angle(tangents * forward.conj(), deg=True)))
