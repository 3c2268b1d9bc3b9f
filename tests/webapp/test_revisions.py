from dataclasses import replace

import numpy as np
import pytest
from django.db.models import Q

from rings.detection.result import BoundaryMap
from rings.errors import InvalidRingsError
from rings.geometry.ringset import Boundary, BoundaryKind, Year
from rings.measurement.table import measure
from tests.fixtures.web import circle, circles, detection_of
from webapp.annotations import models
from webapp.annotations.detections import save_boundary_map, settle_proposal, store_detection
from webapp.annotations.loading import load_boundary_map, load_candidates, load_ring_set, load_table
from webapp.annotations.storing import amend_revision, store_revision
from webapp.annotations.visibility import shown_revision, visible_revisions
from webapp.discs.models import ReviewState
from webapp.errors import ConflictError


def widened(disc, user, **options):
    """Store the disc's rings with the outermost moved out."""
    rings = load_ring_set(disc.current_revision)
    moved = replace(rings.boundaries[-1], points_xy=circle(130))
    rings = replace(rings, boundaries=(*rings.boundaries[:-1], moved))
    return store_revision(disc, rings, author=user, parent=disc.current_revision, **options)


def test_rings_and_their_table_come_back_as_stored(cast, make_disc):
    rings = circles()
    half_seen = replace(
        rings.boundaries[2], estimated=np.arange(180) < 90, confidence=np.full(180, 0.25, "f4")
    )
    rings = replace(
        rings,
        boundaries=(*rings.boundaries[:2], half_seen, rings.boundaries[3]),
        years=(rings.years[0], Year(None), *rings.years[1:], Year(None, unmeasurable=True)),
        pith_present=False,
    )
    disc = make_disc(rings=None)
    store_revision(disc, rings, author=cast.annotator, parent=None, mm_per_px=0.1, last_year=2020)

    disc.refresh_from_db()
    loaded = load_ring_set(disc.current_revision)
    assert (loaded.years, loaded.pith_xy, loaded.pith_present) == (rings.years, (200, 200), False)
    for before, after in zip(rings.boundaries, loaded.boundaries, strict=True):
        assert (before.id, before.kind) == (after.id, after.kind)
        np.testing.assert_allclose(after.points_xy, before.points_xy, atol=0.0005, rtol=0)
        np.testing.assert_array_equal(after.estimated, before.estimated)
        np.testing.assert_array_equal(after.confidence, before.confidence)
    assert load_table(disc.current_revision) == measure(loaded, 0.1, 2020)


@pytest.mark.parametrize("radii_px", [(80, 40), (40, 5e6)])
def test_impossible_rings_are_refused(cast, make_disc, radii_px):
    disc = make_disc(rings=None)
    with pytest.raises(InvalidRingsError):
        store_revision(disc, circles(radii_px), author=cast.annotator, parent=None)
    assert not disc.revisions.exists()


def test_a_revision_cannot_be_saved_again(make_disc):
    with pytest.raises(TypeError, match="never changed"):
        make_disc().current_revision.save()


def test_an_edit_records_who_made_each_boundary(cast, make_disc):
    disc = make_disc()
    detection = disc.current_revision
    edit = widened(disc, cast.annotator)
    scaled = amend_revision(edit, cast.reviewer, mm_per_px=0.5)

    assert [row.maker for row in scaled.boundaries.all()] == [None, None, None, cast.annotator]
    assert detection.lines_digest != edit.lines_digest == scaled.lines_digest
    assert (scaled.rings_added, scaled.rings_changed, scaled.rings_removed) == (0, 1, 0)
    assert (scaled.number, scaled.model, scaled.detection) == (3, "given-rings", detection)


def test_a_detection_replaces_untouched_rings_and_keeps_the_scale(cast, make_disc):
    disc = make_disc()
    amend_revision(disc.current_revision, cast.annotator, mm_per_px=0.5)
    again = store_detection(disc, detection_of(circles([50, 100])))

    disc.refresh_from_db()
    assert (disc.current_revision, disc.proposal, again.mm_per_px) == (again, None, 0.5)


@pytest.mark.parametrize("work", ["corrected", "approved"])
def test_a_detection_is_only_proposed_beside_a_persons_work(cast, make_disc, work):
    disc = make_disc()
    if work == "corrected":
        widened(disc, cast.annotator)
    else:
        disc.review_state = ReviewState.APPROVED
        disc.save()
    kept = disc.current_revision
    proposal = store_detection(disc, detection_of(circles([50, 100])))

    disc.refresh_from_db()
    assert (disc.current_revision, disc.proposal) == (kept, proposal)


def test_taking_a_proposal_keeps_a_scale_that_was_set_meanwhile(cast, make_disc):
    disc = make_disc()
    edit = widened(disc, cast.annotator)
    proposal = store_detection(disc, detection_of(circles([50, 100])))
    amend_revision(edit, cast.annotator, mm_per_px=0.25)
    settle_proposal(proposal, cast.annotator, accept=True)

    disc.refresh_from_db()
    assert (disc.current_revision.year_count, disc.current_revision.mm_per_px) == (2, 0.25)
    with pytest.raises(ConflictError):
        settle_proposal(proposal, cast.annotator, accept=True)


def test_an_edit_keeps_the_detections_map_and_unused_candidates(cast, make_disc):
    disc = make_disc(rings=None)
    strength = np.arange(12, dtype=np.uint8).reshape(3, 4)
    candidate = Boundary.certain(BoundaryKind.YEAR_END, circle(60))
    store_detection(
        disc,
        detection_of(circles(), candidates=(candidate,)),
        boundary_map=save_boundary_map(disc, BoundaryMap(strength, (1.5, 2.5), 3.0)),
    )
    disc.refresh_from_db()
    edit = widened(disc, cast.annotator)

    assert [each.id for each in load_candidates(edit)] == [candidate.id]
    boundary_map = load_boundary_map(edit)
    np.testing.assert_array_equal(boundary_map.strength, strength)
    assert (boundary_map.origin_xy, boundary_map.image_px_per_px) == ((1.5, 2.5), 3.0)


def test_a_hidden_revision_gives_way_to_the_latest_visible_one(cast, make_disc, monkeypatch):
    def others_work(user):
        return Q(author__isnull=False) & ~Q(author=user)

    monkeypatch.setattr(models, "HIDING_RULES", [others_work])
    disc = make_disc()
    detection = disc.current_revision
    edit = widened(disc, cast.annotator)

    assert shown_revision(cast.annotator, disc) == edit
    assert shown_revision(cast.reviewer, disc) == detection
    assert not visible_revisions(cast.stranger).exists()
