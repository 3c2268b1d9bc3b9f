"""Real photos as training material: traced by people, or labelled by a model."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rings.detection.fast import FastMethod
from rings.detection.runtime import Runtime
from rings.detection.spider_web import Trace, trace_rings
from rings.geometry.rays import even_angles, radii_on_rays
from rings.geometry.ringset import Points, RingSet
from rings.images.photo import Photo
from rings.preprocessing.disc_finder import box_around
from rings.preprocessing.locating import locate_disc
from rings.preprocessing.unrolling import smooth_closed
from rings.training.labelled import LabelledDisc

ANGLES = even_angles(1024)
LARGEST_SIDE_PX = 3400
SURE_SUPPORT, DOUBTFUL_SUPPORT = 0.78, 0.25
FAINT_RIDGE = 0.15


def traced_disc(photo: Photo, ring_set: RingSet, outline_xy: Points | None = None) -> LabelledDisc:
    """Estimated arcs teach nothing. With no `outline_xy`, the bark counts as background."""
    curves = ring_set.curves_xy()
    unsure = [
        (each.points_xy, each.estimated) for each in ring_set.boundaries if each.estimated.any()
    ]
    return _cut_out(
        photo, ring_set.pith_xy, curves, unsure, curves[-1] if outline_xy is None else outline_xy
    )


def model_labelled_disc(runtime: Runtime, photo: Photo, years: int | None = None) -> LabelledDisc:
    """Take the model's own clear rings as labels, and leave its doubtful ones untaught.

    A count of `years` settles most doubts: the best curves up to it are rings, and the rest are
    not. Counts can be one off, so one never overrules a clear ring, nor makes a ring of nothing.
    """
    disc = locate_disc(partial(runtime.run, "locator"), photo)
    evidence = FastMethod(runtime).examine(photo, disc)
    tracing = trace_rings(evidence.probability, evidence.seen, runtime.card.threshold)
    ranked = sorted([*tracing.rings, *tracing.rejected], key=lambda trace: -trace.support)
    if years is None:
        rings = [trace for trace in ranked if trace.support >= SURE_SUPPORT]
        doubtful = [trace for trace in ranked[len(rings) :] if trace.support >= DOUBTFUL_SUPPORT]
    else:
        rings = [trace for trace in ranked[: years - 1] if trace.support >= DOUBTFUL_SUPPORT]
        doubtful = ranked[len(rings) : years - 1]
        doubtful += [trace for trace in ranked[years - 1 :] if trace.support >= SURE_SUPPORT]

    def points_of(trace: Trace) -> Points:
        return evidence.curve_xy(evidence.smoothed(trace.steps))

    rings.sort(key=lambda trace: trace.steps.mean())
    unsure = [(points_of(trace), np.ones(len(trace.steps), np.bool_)) for trace in doubtful]
    for trace in tracing.pith, *rings, tracing.edge:
        unsure.append((points_of(trace), smooth_closed(trace.height, 0.01) < FAINT_RIDGE))
    curves = [points_of(trace) for trace in (tracing.pith, *rings, tracing.edge)]
    return _cut_out(photo, disc.pith_xy, curves, unsure, disc.outline_xy)


def _cut_out(
    photo: Photo,
    pith_xy: tuple[float, float],
    curves: Sequence[Points],
    unsure: Sequence[tuple[Points, NDArray[np.bool_]]],
    outline_xy: Points,
) -> LabelledDisc:
    left, top, right, _ = box = box_around(outline_xy, 0.12, (0, 0, photo.width, photo.height))
    rgb = photo.read_rgb(LARGEST_SIDE_PX, box)
    scale = rgb.shape[1] / (right - left)

    def radii_of(points_xy: Points) -> NDArray[np.float64]:
        return np.nan_to_num(radii_on_rays(points_xy, pith_xy, ANGLES)) * scale

    unsure_px = []
    for points_xy, applies in unsure:
        if applies.any():
            x, y = (points_xy - pith_xy).T
            on_ray = np.interp(ANGLES, np.arctan2(y, x), applies, period=2 * np.pi) > 0.5
            unsure_px.append(np.where(on_ray, radii_of(points_xy), np.nan))
    radii_px = np.maximum.accumulate([radii_of(points_xy) for points_xy in curves])
    x, y = (np.add(pith_xy, (0.5 - left, 0.5 - top)) * scale - 0.5).tolist()
    return LabelledDisc(
        rgb,
        (x, y),
        radii_px.astype(np.float32),
        np.maximum(radii_of(outline_xy), radii_px[-1]).astype(np.float32),
        np.array(unsure_px, np.float32).reshape(-1, len(ANGLES)),
    )
