import numpy as np
import pytest

from rings.geometry.ringset import new_id
from rings.geometry.serialization import boundary_to_dict
from tests.fixtures.editor import radii_of, ringed_wood
from tests.fixtures.web import circle, circles, client_for, detection_of
from webapp.annotations.detections import store_detection
from webapp.annotations.scale import set_scale
from webapp.editor.evidence import picture_from_tiles
from webapp.editor.models import Draft


class Tab:
    """What one opening of the editor sends."""

    def __init__(self, user, disc):
        self.client, self.url = client_for(user), f"/api/discs/{disc.pk}/editor/"
        opened = self.get("tracing/")
        self.tracing, draft = opened["tracing"], opened["draft"]
        self.uid, self.version = draft["id"] or new_id(), draft["version"]
        self.base, self.writer = draft["base_revision"], new_id()

    def get(self, path):
        return self.client.get(self.url + path).json()

    def resize(self, position, radius_px, **layout):
        boundary = self.tracing["ring_set"]["boundaries"][position]
        boundary["points_xy"] = circle(radius_px).tolist()
        return self.save([boundary], **layout)

    def save(self, boundaries=(), **layout):
        rings = self.tracing["ring_set"]
        ids = [each["id"] for each in rings["boundaries"]]
        self.sent = {
            "writer": self.writer,
            "base_revision": self.base,
            "after_version": self.version,
            "version": self.version + 1,
            "layout": {**self.tracing, **rings, "boundary_ids": ids, **layout},
            "boundaries": list(boundaries),
        }
        response = self.send()
        self.version += response.status_code == 200
        return response

    def send(self):
        return self.client.put(f"{self.url}drafts/{self.uid}/", self.sent)

    def finish(self, **body):
        url = f"{self.url}drafts/{self.uid}/finish/"
        return self.client.post(url, {"version": self.version, **body})

    def saved_radii(self):
        boundaries = self.get(f"tracing/?draft={self.uid}")["tracing"]["ring_set"]["boundaries"]
        return [round(radii_of(each["points_xy"]).mean()) for each in boundaries]


@pytest.fixture
def disc(make_disc):
    return make_disc()


@pytest.fixture
def tab(cast, disc):
    return Tab(cast.annotator, disc)


def test_a_draft_stores_only_what_changed_and_leaves_the_disc_alone(tab, disc):
    tab.resize(2, 90)
    assert tab.saved_radii() == [5, 40, 90, 120]
    assert Draft.objects.get().boundaries.count() == 1
    assert disc.revisions.count() == 1


def test_a_save_or_a_finish_that_is_sent_twice_counts_once(tab, disc):
    tab.resize(2, 90)
    assert tab.send().status_code == 200
    assert tab.finish().json() == tab.finish().json()
    assert disc.revisions.count() == 2


@pytest.mark.parametrize(
    ("radius_px", "layout", "cause"),
    [
        (130, {}, "cross"),
        (90, {"pith_xy": [10, 10]}, "round the pith"),
        (90, {"years": []}, "one year"),
        (90, {"boundary_ids": ["unknown"]}, "never sent"),
        (90, {"scale": {"mm_per_px": 0}}, "positive"),
        (90, {"outline_xy": [[1, "a"]]}, "[x, y]"),
    ],
)
def test_a_bad_save_is_refused_and_the_draft_stays_as_it_was(tab, radius_px, layout, cause):
    tab.resize(2, 85)
    response = tab.resize(2, radius_px, **layout)
    assert (response.status_code, cause in response.text) == (400, True)
    assert tab.saved_radii() == [5, 40, 85, 120]


def test_reordering_unchanged_rings_is_refused_too(tab):
    rings = tab.tracing["ring_set"]
    rings["boundaries"][1:], rings["years"] = rings["boundaries"][:0:-1], rings["years"][::-1]
    assert "cross" in tab.save().text


def test_a_later_tab_cannot_overwrite_or_finish_or_revive_a_draft(tab, cast, disc):
    tab.resize(2, 85)
    later = Tab(cast.annotator, disc)
    tab.resize(2, 90)
    assert later.resize(2, 70).status_code == later.finish().status_code == 409
    assert tab.saved_radii() == [5, 40, 90, 120]
    tab.finish()
    assert tab.resize(2, 95).status_code == 409


def test_a_draft_is_its_authors_alone(tab, cast, disc):
    tab.resize(2, 90)
    colleague = Tab(cast.admin, disc)
    assert colleague.version == 0
    assert colleague.get("versions/")["others_editing"] == ["annotator"]
    assert colleague.client.get(f"{tab.url}tracing/?draft={tab.uid}").status_code == 404
    assert colleague.client.delete(f"{tab.url}drafts/{tab.uid}/").status_code == 404


def test_work_is_not_saved_under_whoever_signed_in_since(tab, cast):
    tab.resize(2, 90)
    tab.client = client_for(cast.reviewer)
    tab.sent["author"] = cast.annotator.pk
    assert "Someone else is signed in" in tab.send().text
    assert Draft.objects.get().author == cast.annotator


def test_another_discs_revision_cannot_be_a_base(tab, make_disc):
    elsewhere = make_disc("B01").current_revision_id
    assert tab.save(taken_from=elsewhere).status_code == 404
    tab.base = elsewhere
    assert tab.save().status_code == 404


def test_finishing_over_a_colleague_must_name_their_revision(tab, cast, disc):
    colleague = Tab(cast.reviewer, disc)
    colleague.resize(1, 45)
    theirs = colleague.finish().json()["revision"]
    tab.resize(2, 90)
    assert tab.finish().status_code == 409
    assert tab.finish(over_revision=theirs).status_code == 200
    assert disc.revisions.count() == 3


def test_a_scale_set_meanwhile_is_kept_and_is_no_conflict(tab, cast, disc):
    tab.resize(2, 90)
    set_scale(disc, cast.reviewer, 0.25)
    assert tab.finish().status_code == 200
    assert disc.revisions.last().mm_per_px == 0.25


def test_a_detection_is_a_proposal_only_while_there_is_a_draft(tab, disc):
    tab.resize(2, 90)
    assert store_detection(disc, detection_of(circles())).is_proposal
    tab.client.delete(f"{tab.url}drafts/{tab.uid}/")
    assert not store_detection(disc, detection_of(circles())).is_proposal


def test_tools_answer_without_a_worker_and_name_what_is_wrong(cast, make_photo_disc):
    tab = Tab(cast.annotator, make_photo_disc(ringed_wood()))
    corridor = {"pith_xy": [200, 200], "inner_xy": circle(40).tolist()}
    added = tab.client.post(tab.url + "add-ring/", {**corridor, "click_xy": [283, 200]}).json()
    assert radii_of(added["boundary"]["points_xy"]) == pytest.approx(80, abs=1)
    inside = boundary_to_dict(circles((20,)).boundaries[1])
    assert (
        "absent year"
        in tab.client.post(tab.url + "fit-ring/", {**corridor, "boundary": inside}).text
    )
    for boundary in (None, [], "ring", {**inside, "points_xy": [[1, 2]]}):
        response = tab.client.post(tab.url + "fit-ring/", {**corridor, "boundary": boundary})
        assert response.status_code == 400


@pytest.mark.parametrize("long_side_px", [2000, 600])
def test_a_picture_from_tiles_knows_where_it_lies(make_photo_disc, long_side_px):
    rgb = np.zeros((700, 1300, 3), np.uint8)
    rgb[600:620, 1100:1120] = 255
    picture = picture_from_tiles(make_photo_disc(rgb).image, (131, 77, 1300, 700), long_side_px)
    centre_xy = np.argwhere(picture.rgb[..., 0] > 127).mean(axis=0)[::-1]
    found_xy = centre_xy * picture.image_px_per_px + picture.origin_xy
    assert found_xy == pytest.approx((1109.5, 609.5), abs=0.1)
