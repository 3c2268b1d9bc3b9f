"""The boundary map: the network on overlapping tiles, averaged over turns about the pith."""

from collections.abc import Callable
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from rings.images.photo import Rgb
from rings.methods.canvas import WHITE

Map = NDArray[np.float32]
Network = Callable[[Map], Map]
"""Pictures (batch, rows, columns, channels) to logits (batch, channels, rows, columns)."""

OVERLAP = 0.1


def network_input(rgb: Rgb) -> Map:
    """BGR from 0 to 1, as the authors' checkpoints expect."""
    return np.divide(rgb[..., ::-1], 255, dtype=np.float32)


def boundary_probability(
    network: Network, rgb: Rgb, pith_xy: tuple[float, float], tile_px: int, rotations: int
) -> Map:
    """A `tile_px` of 0 shows the network the whole picture."""
    size = rgb.shape[1::-1]
    total, looks = np.zeros((2, *rgb.shape[:2]), np.float32)
    for degrees in np.linspace(0, 360, max(rotations, 1), endpoint=False):
        turn = cv2.getRotationMatrix2D(pith_xy, degrees, 1)
        turned = cv2.warpAffine(rgb, turn, size, flags=cv2.INTER_CUBIC, borderValue=(WHITE,) * 3)
        found = tiled_probability(network, np.asarray(turned, np.uint8), tile_px or max(size))
        # Round an off-centre pith, wood turns out of the picture. That is no vote against a ring.
        for sums, values in (total, found), (looks, np.ones_like(found)):
            sums += cv2.warpAffine(
                values, turn, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            )
    return np.asarray(total / looks)


def tiled_probability(network: Network, rgb: Rgb, tile_px: int) -> Map:
    stride = round(tile_px * (1 - OVERLAP))
    total, looks = np.zeros((2, *rgb.shape[:2]), np.float32)
    starts = (range(0, max(side - tile_px, 0) + stride, stride) for side in rgb.shape[:2])
    for top, left in product(*starts):
        place = np.s_[top : top + tile_px, left : left + tile_px]
        looks[place] += 1
        if rgb[place].min() < WHITE:
            rows, columns = total[place].shape
            tile = np.zeros((1, tile_px, tile_px, 3), np.float32)
            tile[0, :rows, :columns] = network_input(rgb[place])
            total[place] += expit(network(tile)[0, 0, :rows, :columns])
    return np.asarray(total / looks)
