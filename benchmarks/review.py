"""Time review's actions in a large project. benchmarks/pages.py times its pages.

.ci/with-servers .venv/bin/python -m benchmarks.review [--discs N]
"""

import argparse
import time

from django.db import connection
from django.test.utils import override_settings

from benchmarks.pages import add_disc, build_world, cpu_clock
from tests.fixtures.reviews import edit, moved, status_of
from tests.fixtures.web import add_member, client_for
from webapp.discs.models import Disc

SELECTED = 1000


def timed(name, action, *arguments):
    wall, cpu = time.perf_counter(), cpu_clock()
    answer = action(*arguments)
    print(f"{1000 * (time.perf_counter() - wall):8.0f} {1000 * (cpu_clock() - cpu):10.0f}  {name}")
    assert getattr(answer, "status_code", 200) == 200, answer.content


def time_a_round(world, rings):
    disc = add_disc(world, 110 + rings // 50, rings, points=1000)
    detected, url = disc.current_revision, f"/api/discs/{disc.pk}/review/"
    seen = {"revision": edit(disc, world.annotator, moved(1, 9)).pk}
    author, reviewer = client_for(world.annotator), client_for(world.reviewer)
    timed(f"{rings} rings: submit", author.post, url + "submit/", seen)
    first = {"keys": [status_of(disc, world.reviewer)["changes"][2]["key"]]}
    timed(f"{rings} rings: open the review", reviewer.get, url)
    timed(f"{rings} rings: what changed", reviewer.get, f"{url}differences/?since={detected.pk}")
    timed(f"{rings} rings: accept one", reviewer.post, url + "accept/", seen | first)
    timed(f"{rings} rings: accept the rest", reviewer.post, url + "accept/", seen)
    comparison = f"/api/revisions/{detected.pk}/compare/{seen['revision']}/"
    timed(f"{rings} rings: compare two revisions", reviewer.get, comparison)


def time_bulk_actions(world):
    drafts = list(Disc.objects.filter(review_state="draft").values_list("pk", flat=True)[:SELECTED])
    url, admin = f"/api/projects/{world.project.pk}/discs/", client_for(world.admin)
    body = {"discs": drafts, "assignee": world.annotator.pk}
    timed(f"assign {len(drafts):,} discs", admin.post, url + "assign/", body)
    timed(f"submit {len(drafts):,} discs", admin.post, url + "submit/", body)
    waiting = Disc.objects.filter(review_state="submitted").count()
    timed(f"a reviewer joins, {waiting:,} waiting", add_member, world.lab, "new", "reviewer")
    timed("the queue's page", client_for(world.reviewer).get, "/queue/")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--discs", type=int, default=10_000)
    options = parser.parse_args()
    database = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        world = build_world(options.discs)
        client_for(world.reviewer).get("/queue/")  # Templates are compiled on first use.
        print(f"{connection.vendor}, one run each\n{'ms':>8} {'ms of CPU':>10}")
        for rings in (50, 300):
            time_a_round(world, rings)
        time_bulk_actions(world)
    finally:
        connection.creation.destroy_test_db(database, verbosity=0)


if __name__ == "__main__":
    with override_settings(ALLOWED_HOSTS=["testserver"]):
        main()
