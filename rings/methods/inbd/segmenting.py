"""Run the segmentation network over a whole picture."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from rings.images.photo import Rgb
from rings.methods.inbd.polar import Scene
from rings.preprocessing.unrolling import Web, wood_levels

Network = Callable[[NDArray[np.float32]], NDArray[np.float32]]


def segment(
    network: Network, rgb: Rgb, pith_xy: tuple[float, float], edge_px: NDArray[np.floating]
) -> Scene:
    """`edge_px` is the wood's rough edge, within which its colour is measured."""
    levels = wood_levels(rgb, Web(pith_xy, edge_px.astype(float), 1))
    logits = network(np.asarray(cv2.LUT(rgb, levels), np.float32)[None])[0]
    segments = cv2.merge([np.uint8(128 + 127.5 * np.tanh(0.5 * each)) for each in logits])
    return Scene(rgb, levels, np.asarray(segments, np.uint8), pith_xy)
