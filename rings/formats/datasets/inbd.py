"""INBD's label images: -1 background, 0 boundary, 1 centre, then 2, 3 and so on outward."""

import os
from pathlib import Path

import cv2
import numpy as np
import pyvips
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from rings.errors import FormatError
from rings.formats.labelme import LabelmeFile
from rings.formats.labelme_shapes import Curve, Innermost, Shapes, foreign_ring_set
from rings.geometry.ringset import Points, RingSet
from rings.images.filetypes import file_type
from rings.images.photo import Photo, decoding, load_stored
from rings.scoring.regions import region_map

BACKGROUND, BOUNDARY, CENTRE = -1, 0, 1
MAX_LABEL = 127
"""INBD casts labels to int8."""
MAX_PIXELS = 300_000_000
_SPECK_PIXELS = 10
# From the centres of a region's last pixels to its edge, averaged over all directions.
_HALF_PIXEL = 0.45

Labels = NDArray[np.int32]


def write_label_image(path: Path, ring_set: RingSet, size_wh: tuple[int, int]) -> None:
    curves = ring_set.curves_xy()
    if not 1 <= len(curves) <= MAX_LABEL:
        raise FormatError(f"INBD's layout holds 1 to {MAX_LABEL} curves a disc, not {len(curves)}.")
    _check_size(size_wh)
    # Filling also takes the pixels that the line itself runs through.
    regions = region_map([_grown(each, -_HALF_PIXEL) for each in curves], size_wh[::-1])
    labels = regions.astype(np.int8)
    labels[regions == 0] = BACKGROUND
    # The pixels on both sides of a change, so that the line is centred on the boundary.
    changes = cv2.morphologyEx(
        regions, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    )
    labels[changes > 0] = BOUNDARY
    if not ((labels == BACKGROUND).any() and (labels == CENTRE).any()):
        raise FormatError("INBD needs both the centre and some background to be in the image.")
    pyvips.Image.new_from_array(labels).cast("int").tiffsave(
        os.fsencode(path), compression="deflate"
    )


def read_label_image(path: Path, innermost: Innermost | None = None) -> LabelmeFile:
    """Trace each region's outer edge, down the middle of the boundary band."""
    photo = Photo.open(path)
    _check_size((photo.width, photo.height))
    if file_type(path) == "tiff":
        with decoding():
            labels = load_stored(path, "tiff", "sequential").cast("int").numpy()
    else:
        labels = _labels_of_colours(photo.read_rgb())
    if labels.ndim != 2 or labels.max() > 10_000 or not (labels == CENTRE).any():
        raise FormatError("It is not an INBD annotation: no region is marked as the centre.")
    labels = _without_boundaries(labels)
    curves = []
    rows, columns = slice(labels.shape[0], 0), slice(labels.shape[1], 0)
    for label, box in enumerate(ndimage.find_objects(np.maximum(labels, 0)), 1):
        if box is not None:
            rows, columns = (
                slice(min(old.start, new.start), max(old.stop, new.stop))
                for old, new in zip((rows, columns), box, strict=True)
            )
            inside = (labels[rows, columns] >= CENTRE) & (labels[rows, columns] <= label)
            curves.append(Curve("", _outline(inside) + np.array([columns.start, rows.start])))
    x, y = shapely.polygons(curves[0].points_xy).centroid.coords[0]
    ring_set, _ = foreign_ring_set(Shapes(curves, (x, y), ()), innermost or "pith")
    size_wh = photo.width, photo.height
    return LabelmeFile(ring_set, image_size_wh=size_wh, innermost_guessed=innermost is None)


def _check_size(size_wh: tuple[int, int]) -> None:
    if size_wh[0] * size_wh[1] > MAX_PIXELS:
        raise FormatError(f"An INBD annotation can have {MAX_PIXELS // 10**6} megapixels at most.")


def _without_boundaries(labels: Labels) -> Labels:
    """Give each boundary pixel to the nearest region."""
    band = (labels == BOUNDARY).astype(np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(
        band, cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    # OpenCV numbers the pixels outside the band from 1, in reading order.
    return labels[band == 0][nearest - 1]


def _outline(inside: NDArray[np.bool_]) -> Points:
    contours, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    pixels_xy = max(contours, key=cv2.contourArea)[:, 0].astype(np.float64)
    if len(pixels_xy) < 4:
        raise FormatError("A region of the annotation is too small to outline.")
    # A staircase of pixels is 5 % longer than the curve that it stands for.
    sigma = min(2.0, len(pixels_xy) / 100)
    smooth_xy = ndimage.gaussian_filter1d(pixels_xy, sigma, axis=0, mode="wrap")
    return _grown(smooth_xy, _HALF_PIXEL)


def _grown(points_xy: Points, by_px: float) -> Points:
    grown = shapely.polygons(points_xy).buffer(by_px).simplify(0.05)
    if grown.is_empty:
        return points_xy
    return shapely.get_coordinates(max(shapely.get_parts(grown), key=shapely.area).exterior)[:-1]


def _labels_of_colours(rgb: NDArray[np.uint8]) -> Labels:
    """The older PNG form: black background, white boundary, red centre and a colour a ring."""
    colours = rgb.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    sizes = np.bincount(colours.ravel(), minlength=1 << 24)
    label_of = np.full(len(sizes), BOUNDARY, np.int32)
    black, red, white = 0, 0xFF0000, 0xFFFFFF
    rings = [
        each for each in np.flatnonzero(sizes > _SPECK_PIXELS) if each not in (black, red, white)
    ]
    if not sizes[red] or len(rings) > 1000:
        raise FormatError("It is not an INBD annotation: it needs a red centre and plain colours.")
    label_of[black], label_of[red] = BACKGROUND, CENTRE
    label_of[rings] = np.arange(len(rings)) + 2
    return _numbered_outward(_without_boundaries(label_of[colours]))


def _numbered_outward(labels: Labels) -> Labels:
    """Next is always the ring with the most of its edge on those already numbered."""
    count = labels.max() + 2
    contact = np.zeros((count, count))
    for one, other in ((labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1])):
        differ = one != other
        np.add.at(contact, (one[differ], other[differ]), 1)
    contact += contact.T
    order, waiting = [CENTRE], list(range(2, count - 1))
    while waiting:
        shares = contact[np.ix_(waiting, order)].sum(axis=1) / contact[waiting].sum(axis=1)
        order.append(waiting.pop(int(shares.argmax())))
    # The last slot is the one that index -1, the background, reaches.
    number_of = np.full(count, BACKGROUND, np.int32)
    number_of[order] = np.arange(len(order)) + 1
    return number_of[labels]
