"""Time every page and API read with 10,000 discs and 500,000 rings in one project.

    .ci/with-servers .venv/bin/python -m benchmarks.pages [--discs N] [--only WORD]

That uses a throw-away PostgreSQL; on its own it uses SQLite. Requests go through Django's test
client, as the lab's admin. The URLs are those that tests/webapp/url_rules lists.
"""

import argparse
import os
import statistics
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
import_module("webapp.wsgi")

# ruff: noqa: E402
from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Max
from django.test.utils import CaptureQueriesContext, override_settings
from django.urls import reverse

from tests.fixtures.reviews import approve, edit, moved
from tests.fixtures.web import add_member, circles, client_for, detection_of, picture_file, run_jobs
from tests.webapp.test_every_url import RULES_BY_MODULE
from tests.webapp.url_rules import THINGS
from webapp.accounts.models import Lab, Role
from webapp.annotations.detections import store_detection
from webapp.discs.details import edit_each
from webapp.discs.models import Disc
from webapp.jobs.models import Job, Queue
from webapp.projects.models import Project
from webapp.reviews import moves
from webapp.reviews.cases import open_case

EVERY_RING = "api-rings-csv"  # A download of all the rings, not a page: once is enough.
TARGET_MS = 200
RINGS = 50
ORIGINALS = 5
COPIED = (
    "discs.Image discs.Disc jobs.Job annotations.Revision annotations.BoundaryRow "
    "annotations.YearRow reviews.Approval reviews.Review reviews.Event reviews.Turn"
)
LIST_QUERIES = (
    "view=table",
    "page=160",
    "q=pinus+site+7",
    "state=approved&assignee=nobody",
    "sort=-years",
    "sort=tree&page=100",
)


def add_disc(world, number, rings, points):
    file = picture_file(np.full((400, 400, 3), number, np.uint8), f"disc {number}.png")
    url = f"/api/projects/{world.project.pk}/discs/"
    pk = (
        client_for(world.annotator).post(url, {"file": file}, format="multipart").data["disc"]["id"]
    )
    run_jobs(Queue.LIGHT)
    Job.objects.update(state="done")  # The rings are given, so no model runs.
    ring_set = circles(np.linspace(10, 190, rings), points=points)
    store_detection(Disc.objects.get(pk=pk), detection_of(ring_set))
    return Disc.objects.get(pk=pk)


@transaction.atomic
def copy_all_discs(times):
    """Repeat every row that belongs to a disc, with its keys shifted."""
    models = [apps.get_model(label) for label in COPIED.split()]
    stride = {model: model.objects.aggregate(top=Max("pk"))["top"] or 0 for model in models}
    with connection.cursor() as cursor:
        for model in models:
            values = {}
            for field in model._meta.concrete_fields:
                column = connection.ops.quote_name(field.column)
                shift = stride.get(field.related_model or (field.primary_key and model))
                values[column] = f"{column} + n * {shift}" if shift else column
            if model._meta.label == "discs.Image":
                number = f"(id + n * {stride[model]})"
                digits = f"substr('{'0' * 32}' || {number}, length('' || {number}) + 1)"
                cast = "::uuid" if connection.vendor == "postgresql" else ""
                values |= {'"sha256"': digits, '"key"': digits + cast}
            if model is Disc:
                values['"name"'] = "name || '-' || n"
                values['"sort_name"'] = "sort_name || '-' || n"
            table = model._meta.db_table
            cursor.execute(
                f"WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies "
                f"WHERE n < {times}) INSERT INTO {table} ({', '.join(values)}) "
                f"SELECT {', '.join(values.values())} FROM copies, {table}"
            )
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def build_world(disc_count):
    lab = Lab.objects.create(name="Lab")
    world = SimpleNamespace(lab=lab, **{role: add_member(lab, role, role) for role in Role.values})
    world.project = Project.objects.create(lab=lab, name="Project", created_by=world.admin)
    discs = [add_disc(world, number, RINGS, points=48) for number in range(ORIGINALS)]
    edit(discs[0], world.annotator, moved(1, 11))
    for disc in discs[:2]:
        approve(disc, world.annotator, world.reviewer)
    with open_case(discs[2].pk, world.annotator, parts=True) as case:
        moves.submit(case)
    copy_all_discs(disc_count // ORIGINALS - 1)
    details = {
        pk: {"site": f"Site {pk % 40}", "tree": f"T{pk // 200}", "species": "Pinus taeda"}
        for pk in Disc.objects.values_list("pk", flat=True)
    }
    started = time.perf_counter()
    edit_each(lab.pk, details)
    print(f"Giving {len(details):,} discs their details: {time.perf_counter() - started:.1f} s")
    world.disc = add_disc(world, 100, RINGS, points=1000)
    world.old_disc = add_disc(world, 101, 1000, points=1000)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    return world


def readable_urls(world):
    """Each within a transaction that undoes whatever was made for it."""
    for rules in RULES_BY_MODULE.values():
        for name, rule in rules.items():
            if "get" not in rule.roles:
                continue
            with transaction.atomic():
                things = [
                    THINGS[each](world, world.admin) if each in THINGS else each
                    for each in rule.arguments
                ]
                url = reverse(name, args=[getattr(each, "pk", each) for each in things])
                yield name, url
                if name == "project":
                    yield from ((f"project?{query}", f"{url}?{query}") for query in LIST_QUERIES)
                if name == "disc":
                    yield "disc, 1,000 rings", world.old_disc.get_absolute_url()
                transaction.set_rollback(True)


def cpu_clock():
    """Seconds of CPU used here and, on Linux, by a PostgreSQL on this machine."""
    local = connection.vendor == "postgresql" and connection.connection.info.host == "127.0.0.1"
    statistics_file = local and Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
    if statistics_file and statistics_file.exists():
        return time.process_time() + int(statistics_file.read_text().split()[0]) / 1e9
    return time.process_time()


def measure(client, url, repeats):
    with CaptureQueriesContext(connection) as queries:
        status = client.get(url).status_code
    query_count, runs = len(queries), []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), cpu_clock()
        client.get(url).getvalue()
        runs.append((time.perf_counter() - wall, cpu_clock() - cpu))
    wall_ms, cpu_ms = (1000 * statistics.median(each) for each in zip(*runs, strict=True))
    return wall_ms, cpu_ms, query_count, status


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--discs", type=int, default=10_000)
    parser.add_argument("--only", default="", help="URLs whose name holds this")
    options = parser.parse_args()
    database = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        world = build_world(options.discs)
        client = client_for(world.admin)
        results = [
            (*measure(client, url, 1 if name == EVERY_RING else 5), name)
            for name, url in readable_urls(world)
            if options.only in name
        ]
    finally:
        connection.creation.destroy_test_db(database, verbosity=0)
    print(f"{connection.vendor}, medians\n{'ms':>6} {'ms of CPU':>11} {'queries':>8} status")
    for wall_ms, cpu_ms, queries, status, name in sorted(results, reverse=True):
        print(f"{wall_ms:6.0f} {cpu_ms:11.0f} {queries:8} {status:6} {name}")
    slow = sum(result[0] > TARGET_MS for result in results)
    print(f"{slow} of {len(results)} are over {TARGET_MS} ms.")


if __name__ == "__main__":
    with override_settings(ALLOWED_HOSTS=["testserver"]):
        main()
