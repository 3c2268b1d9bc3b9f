"""Two people at the same moment, each on a thread and a database connection of their own."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest
from django.db import connection

from tests.fixtures.reviews import edit, move, moved, start_blind, status_of
from tests.fixtures.web import client_for
from webapp.discs.models import Disc
from webapp.reviews.models import Approval, Event
from webapp.reviews.sign_off import sign_off

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(*actions):
    barrier = Barrier(len(actions))

    def run(action):
        try:
            barrier.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def post(disc, user, path, **body):
    client, body = client_for(user), {"revision": disc.current_revision_id} | body
    return lambda: client.post(f"/api/discs/{disc.pk}/{path}/", body).status_code


@pytest.mark.parametrize("approvals", [1, 2])
def test_two_approvals_at_once_are_both_recorded_and_approve_once(cast, make_disc, approvals):
    cast.project.approvals_required = approvals
    cast.project.save()
    for _ in range(3):
        disc = make_disc()
        move(disc, cast.annotator, "submit")
        users = [cast.reviewer, cast.admin, cast.reviewer]  # One of them clicks twice.
        assert at_once(*(post(disc, user, "review/accept") for user in users)) == [200] * 3
        assert len(sign_off(disc.current_revision).approved_by) == approvals
        events = Event.objects.filter(disc=disc).exclude(action="submitted")
        assert sorted(events.values_list("action", flat=True)) == [*["accepted"] * 2, "approved"]
        assert cast.annotator.notices.filter(disc=disc).count() == 1


def test_an_edit_during_an_approval_is_kept_and_never_approved_unseen(cast, make_disc):
    for _ in range(5):
        disc = make_disc()
        move(disc, cast.annotator, "submit")
        code, edited = at_once(
            post(disc, cast.reviewer, "review/accept"),
            partial(edit, Disc.objects.get(pk=disc.pk), cast.annotator, moved(1, 44)),
        )
        status = status_of(disc, cast.reviewer)
        assert (status["revision"], sign_off(edited).approved) == (edited.pk, False)
        approvals = Approval.objects.filter(revision__disc=disc).count()
        assert (code, status["state"], approvals) in [(200, "draft", 1), (409, "submitted", 0)]


def test_handing_in_and_merging_at_once_reveal_and_merge_once(cast, make_disc):
    disc, tracers = make_disc(), (cast.annotator, cast.reviewer)
    start_blind(disc, cast.admin, *tracers)
    assert at_once(*(post(disc, each, "blind/hand-in") for each in tracers)) == [200, 200]
    merges = [post(disc, each, "blind/merge", choices=["first"] * 4) for each in tracers]
    assert sorted(at_once(*merges)) == [201, 409]
    assert disc.revisions.filter(origin="merge").count() == 1
