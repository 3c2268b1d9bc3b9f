"""Pairing and merging two ring sets, on seeded wavy discs."""

import random
from dataclasses import replace

import numpy as np
import pytest

from rings.geometry.ringset import Boundary, BoundaryKind, RingSet, Year
from rings.geometry.validation import validate
from rings.scoring import score
from tests.fixtures.reviews import moved
from tests.fixtures.web import circle, circles
from webapp.reviews.pairing import agreement_of, merge_rings, pair_rings


def tracing(rng):
    """Some of twelve rings, each a little off, with a false ring and absent years."""
    centre_xy = np.array([200.0, 200.0])
    boundaries = [Boundary.certain(BoundaryKind.PITH, circle(rng.uniform(4, 7)))]
    for radius in range(20, 190, 15):
        if rng.random() < 0.8:
            kind = BoundaryKind.FALSE_RING if rng.random() < 0.1 else BoundaryKind.YEAR_END
            offset_xy = [rng.uniform(-3, 3), rng.uniform(-3, 3)]
            points_xy = circle(radius + rng.uniform(-3, 3), centre_xy + offset_xy, 60)
            boundaries.append(Boundary.certain(kind, points_xy))
    ring_set = RingSet.from_boundaries((200.0, 200.0), boundaries)
    years = list(ring_set.years)
    for _ in range(rng.randrange(3)):
        years.insert(rng.randrange(len(years) + 1), Year(None))
    return replace(ring_set, years=tuple(years))


def ids(ring_set):
    return [each.id for each in (*ring_set.boundaries, *ring_set.years)]


@pytest.mark.parametrize("seed", range(20))
def test_one_side_throughout_gives_it_back_and_any_mix_is_valid(seed):
    rng = random.Random(seed)
    first, second = tracing(rng), tracing(rng)
    pairs = pair_rings(first, second)
    for side, ring_set in [("first", first), ("second", second)]:
        merged, cut = merge_rings([ring for p in pairs if (ring := getattr(p, side))], ring_set)
        assert (ids(merged), cut) == (ids(ring_set), 0)
    mixed = [rng.choice([ring for ring in (p.first, p.second) if ring]) for p in pairs]
    validate(merge_rings(mixed, first)[0])
    expected = score(first.curves_xy(), second.curves_xy(), (400, 400))
    agreement = agreement_of(first, second, pairs, None)
    assert agreement.f1 == pytest.approx(expected.f1)
    assert agreement.mean_distance == pytest.approx(expected.radial_error_px)


def test_a_ring_moved_too_far_to_match_still_shares_a_row():
    first = circles([40, 80, 120])
    pairs = pair_rings(first, moved(2, 115)(first))
    assert [pair.matched for pair in pairs] == [True, True, False, True]
    assert pairs[2].distance_px == pytest.approx(35, abs=0.1)


def test_absent_years_agree_only_after_the_same_ring():
    rings = circles()
    early, late = (
        replace(rings, years=(*rings.years[:at], Year(None), *rings.years[at:])) for at in (1, 2)
    )
    assert all(pair.matched for pair in pair_rings(early, early))
    assert [pair.matched for pair in pair_rings(early, late)].count(False) == 2
