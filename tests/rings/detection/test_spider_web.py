"""Tracing on made-up boundary maps, whose rings are known."""

import itertools

import numpy as np
import pytest

from rings.detection.cyclic_path import best_cyclic_path
from rings.detection.spider_web import trace_rings

TURN = np.linspace(0, 2 * np.pi, 256, endpoint=False)
STEPS = np.arange(400)
PITH, EDGE = np.full(256, 8.0), np.full(256, 370.0)


def ridge(curve):
    return 0.9 * np.exp(-0.5 * ((STEPS - curve[:, None]) / 1.25) ** 2)


def traced(ridges, seen=None):
    lines = np.max([ridge(PITH), ridge(EDGE), *ridges], axis=0)
    regions = [edge[:, None] > STEPS for edge in (EDGE, PITH)]
    probability = np.array([lines, *regions], np.float32)
    return trace_rings(probability, np.ones(lines.shape, bool) if seen is None else seen, 0.5)


def worst_errors(tracing, curves):
    return [
        abs(ring.steps - curve).max() for ring, curve in zip(tracing.rings, curves, strict=True)
    ]


@pytest.mark.parametrize("seed", range(8))
def test_closed_path_is_the_best_of_all_when_one_stands_out(seed):
    rng = np.random.default_rng(seed)
    reward = rng.random((6, 4)).astype(np.float32)
    reward[0, rng.integers(4)] += 5

    def worth(path):
        moves = abs(np.diff([*path, path[0]]))
        return reward[range(6), path].sum() - 0.2 * moves.sum() if moves.max() <= 1 else -np.inf

    best = max(map(worth, itertools.product(range(4), repeat=6)))
    assert worth(best_cyclic_path(reward, 0.2, max_step=1)) == pytest.approx(best)


def test_rings_are_placed_between_pixels():
    curves = [radius + 6 * np.sin(3 * TURN + radius) for radius in (60.3, 140.7, 250.5)]
    assert max(worst_errors(traced(map(ridge, curves)), curves)) < 0.3


def test_narrow_wavy_rings_cross_their_gaps_without_hopping():
    rng = np.random.default_rng(0)
    curves = [
        radius + 14 * np.sin(2 * TURN) + 4 * np.sin(7 * TURN) for radius in range(100, 300, 8)
    ]
    gaps = [np.roll(np.arange(256) >= 30, rng.integers(256))[:, None] for _ in curves]
    tracing = traced(ridge(curve) * gap for curve, gap in zip(curves, gaps, strict=True))
    assert max(worst_errors(tracing, curves)) < 2.5


def test_a_wedging_ring_runs_into_its_neighbour():
    inner = np.full(256, 150.0)
    curves = [inner, inner + np.clip(20 * np.sin(TURN), 0, None), inner + 60]
    assert max(worst_errors(traced(map(ridge, curves)), curves)) < 4


def test_a_short_arc_is_kept_as_a_candidate_only():
    false_ring = 0.4 * ridge(np.full(256, 120.0)) * (TURN < 2)[:, None]
    tracing = traced([false_ring, ridge(np.full(256, 200.0))])
    assert [round(ring.steps.mean()) for ring in tracing.rings] == [200]
    assert [round(ring.steps.mean()) for ring in tracing.rejected] == [120]


def test_a_haze_holds_no_rings():
    assert not traced([0.3 + 0.03 * np.random.default_rng(0).random((256, 400))]).rings


def test_a_ring_is_judged_only_where_it_can_be_seen():
    seen = np.broadcast_to((TURN < 1.5)[:, None], (256, 400))
    (ring,) = traced([ridge(np.full(256, 200.0))], seen).rings
    assert abs(ring.steps - 200).max() < 2
