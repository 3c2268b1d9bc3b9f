import pytest

from tests.fixtures.reviews import approve, edit, move, moved, removed
from tests.fixtures.web import client_for
from webapp.annotations.scale import set_scale
from webapp.reviews.sign_off import sign_off


def test_a_thread_is_pinned_answered_resolved_and_reopened(cast, make_disc):
    disc = make_disc()
    move(disc, cast.annotator, "submit")
    url, author = f"/api/discs/{disc.pk}/comments/", client_for(cast.annotator)
    body = {"text": "<b>A crack?</b>", "place_xy": [240, 200], "ring_id": "first"}
    thread = f"/api/comments/{client_for(cast.reviewer).post(url, body).json()['id']}/"
    assert author.get("/api/notices/").json()["results"][0]["text"] == "A01: a new comment"
    author.post(thread + "replies/", {"text": "Mended."})
    author.patch(thread, {"resolved": True})

    [seen] = client_for(cast.viewer).get(url).json()
    assert seen.items() >= (body | {"author": "reviewer", "resolved_by": "annotator"}).items()
    assert [(each["author"], each["text"]) for each in seen["replies"]] == [
        ("annotator", "Mended.")
    ]
    assert b"&lt;b&gt;A crack?" in author.get(f"/discs/{disc.pk}/history/").content
    author.patch(thread, {"resolved": False})
    assert author.get(url).json()[0]["resolved_by"] is None


@pytest.mark.parametrize(
    "body",
    [
        {"text": " "},
        {"text": "x" * 5001},
        {"text": "Here", "place_xy": [900, 1]},
        {"text": "Here", "place_xy": ["nan", 1]},
        {"text": "Here", "place_xy": [1]},
    ],
)
def test_a_bad_comment_is_refused(cast, make_disc, body):
    answer = client_for(cast.reviewer).post(f"/api/discs/{make_disc().pk}/comments/", body)
    assert answer.status_code == 400


def restore(revision, user, **body):
    return client_for(user).post(f"/api/revisions/{revision.pk}/restore/", body)


def test_the_history_says_who_did_what_with_which_model(cast, make_disc):
    disc = make_disc()
    edit(disc, cast.annotator, moved(1, 44))
    move(disc, cast.annotator, "submit")
    for label in ("Ring 1", "Ring 2"):
        move(disc, cast.reviewer, "accept", label)
    move(disc, cast.reviewer, "accept")
    edited, detected = client_for(cast.viewer).get(f"/api/discs/{disc.pk}/history/").json()
    assert (detected["revision"]["model"], detected["events"]) == ("given-rings", [])
    assert (edited["revision"]["author_name"], edited["sign_off"]["state"]) == (
        "annotator",
        "approved",
    )
    assert [(e["user_name"], e["action"], len(e["keys"])) for e in edited["events"]] == [
        ("reviewer", "approved", 0),
        ("reviewer", "accepted", 6),
        ("annotator", "submitted", 0),
    ]


def test_restoring_the_last_approved_revision_is_approved_but_an_older_one_is_not(cast, make_disc):
    disc = make_disc()
    older = approve(disc, cast.annotator, cast.reviewer)
    edit(disc, cast.annotator, moved(1, 44))
    last = approve(disc, cast.annotator, cast.reviewer)
    slip = edit(disc, cast.annotator, removed(2), mm_per_px=3.0)

    assert restore(last, cast.annotator, over=last.pk).status_code == 409
    assert restore(slip, cast.annotator).status_code == 400
    assert restore(last, cast.annotator, over=slip.pk).status_code == 201
    disc.refresh_from_db()
    now = disc.current_revision
    assert (now.number, now.lines_digest, now.mm_per_px) == (4, last.lines_digest, None)
    assert (disc.review_state, sign_off(now).approved_by) == ("approved", ("reviewer",))

    restore(older, cast.reviewer)
    move(disc, cast.reviewer, "submit")
    assert sign_off(disc.current_revision).state == "not reviewed"
    move(disc, cast.reviewer, "accept", "Ring 1", expect=400)


def test_any_two_revisions_of_one_disc_are_compared(cast, make_disc):
    disc, client = make_disc(), client_for(cast.viewer)
    detected = disc.current_revision
    edit(disc, cast.annotator, moved(1, 44), removed(3))
    scaled = set_scale(disc, cast.annotator, 0.5)
    answer = client.get(f"/api/revisions/{detected.pk}/compare/{scaled.pk}/").json()
    assert [(row["identical"], row["distance"]) for row in answer["rows"]] == [
        (True, 0),
        (False, pytest.approx(2, abs=0.01)),
        (True, 0),
        (False, None),
    ]
    assert answer["other_differences"] == [[None, "Scale 0.5 mm/px"]]
    other = make_disc("A02").current_revision
    assert client.get(f"/api/revisions/{detected.pk}/compare/{other.pk}/").status_code == 400
    page = client.get(f"/discs/{disc.pk}/compare/?first={detected.pk}&second={other.pk}")
    assert page.status_code == 404
