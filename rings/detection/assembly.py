"""Turn traced curves into a detection in image pixels, with its doubts spelled out."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rings.detection.evidence import Evidence
from rings.detection.result import Detection
from rings.detection.spider_web import Trace, Tracing
from rings.geometry.ringset import Boundary, BoundaryKind, Points, RingSet
from rings.preprocessing.unrolling import smooth_closed

FULL_RIDGE = 0.8
LEAST_SEEN_SHARE = 0.04
UNREADABLE_BELOW = 0.6
CUT_OFF = (
    "Part of the disc is cut off. Arcs there are estimated, and so are the areas of their rings."
)
NO_PITH = "The pith is not in the picture, so the age is a minimum."
NO_EDGE = "The wood's outer edge is not in the picture, so the age is a minimum."
UNREADABLE = (
    "The model could not read this disc well, and the ring count is probably wrong. "
    "Check every ring, or sand the face and photograph it again."
)


def assemble(
    evidence: Evidence, tracing: Tracing, outline_xy: Points, method: str, model: str
) -> Detection:
    traces = [tracing.pith, *tracing.rings, tracing.edge]
    steps = np.array([evidence.smoothed(trace.steps) for trace in traces])
    steps = np.maximum.accumulate(np.minimum(steps, steps[-1]))
    kinds = [BoundaryKind.PITH] + [BoundaryKind.YEAR_END] * (len(traces) - 1)
    boundaries = [_boundary(evidence, *parts) for parts in zip(kinds, steps, traces, strict=True)]

    pith_seen = evidence.seen[:, 0].any()
    edge_seen = (~boundaries[-1].estimated).mean() > LEAST_SEEN_SHARE
    if not edge_seen:
        boundaries.pop()
    ring_set = replace(
        RingSet.from_boundaries(evidence.web.pith_xy, boundaries),
        pith_present=bool(pith_seen),
        last_ring_present=bool(edge_seen),
    )

    candidates = []
    for trace in tracing.rejected:
        outer = int(
            np.clip(np.searchsorted(steps.mean(axis=1), trace.steps.mean()), 1, len(steps) - 1)
        )
        fitted = np.clip(evidence.smoothed(trace.steps), steps[outer - 1], steps[outer])
        candidates.append(_boundary(evidence, BoundaryKind.YEAR_END, fitted, trace))

    confidence = _confidence(tracing)
    doubts = {
        UNREADABLE: confidence < UNREADABLE_BELOW,
        CUT_OFF: any(each.estimated.any() for each in boundaries),
        NO_PITH: not pith_seen,
        NO_EDGE: not edge_seen,
    }
    warnings = tuple(text for text, applies in doubts.items() if applies)
    return Detection(
        ring_set,
        tuple(candidates),
        outline_xy,
        confidence,
        warnings,
        method,
        model,
        evidence.boundary_map,
    )


def _boundary(
    evidence: Evidence, kind: BoundaryKind, steps: NDArray[np.float64], trace: Trace
) -> Boundary:
    points_xy = evidence.curve_xy(steps)
    columns = np.minimum(steps.astype(int), evidence.seen.shape[1] - 1)
    seen = evidence.seen[np.arange(len(steps)), columns]
    height = smooth_closed(trace.height, 3 / len(steps))
    confidence = np.clip(height / FULL_RIDGE, 0, 1) * trace.support * seen
    return Boundary(kind, points_xy, confidence.astype(np.float32), ~seen)


def _confidence(tracing: Tracing) -> float:
    """High when accepted rings are clear all the way round and little else looked like a ring."""
    accepted = np.array([trace.support for trace in tracing.rings])
    rivals = sum(trace.support for trace in tracing.rejected)
    return float((accepted**2).sum() / (len(accepted) + rivals)) if len(accepted) else 0.0
