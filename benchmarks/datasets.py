"""Time freezing 10,000 discs, and exporting and importing 10-megapixel photos.

    .ci/with-servers .venv/bin/python -m benchmarks.datasets [--discs N] [--photos N]

`benchmarks.pages --only dataset` times the pages.
"""

import argparse
import json
import time
from contextlib import contextmanager

import cv2
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import override_settings

from benchmarks.pages import build_world, cpu_clock, measure
from rings.formats.datasets.listing import LAYOUTS
from rings.images.tiles import encode_jpeg
from rings.training.drawing.example import example_disc
from tests.fixtures.datasets import exported, frozen, new_dataset, zipped
from tests.fixtures.web import circle, client_for, run_jobs
from webapp.jobs.models import Queue
from webapp.projects.models import Project


@contextmanager
def timed(label, count=1):
    wall, cpu = time.perf_counter(), cpu_clock()
    yield
    wall, cpu = time.perf_counter() - wall, cpu_clock() - cpu
    print(f"{label:44} {wall / count:6.2f} s, {cpu / count:6.2f} s of CPU", flush=True)


def time_freezing(world):
    client = client_for(world.admin)
    dataset = new_dataset(world, include_detected=True)
    with timed("Freezing all discs"):
        version = client.post(f"/api/datasets/{dataset}/versions/").data["id"]
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    for url in (f"/datasets/{dataset}/", f"/dataset-versions/{version}/?page=50"):
        wall_ms, cpu_ms, queries, _ = measure(client, url)
        print(f"{url:44} {wall_ms:6.0f} ms, {cpu_ms:5.0f} ms of CPU, {queries} queries")


def traced_zip(count):
    rgb = cv2.resize(example_disc(size_px=1600).rgb, (3200, 3200))
    curves = [circle(radius, (1600, 1600), 1000).tolist() for radius in range(20, 1500, 60)]
    rings = json.dumps({"shapes": [{"points": each} for each in curves]})
    files = {f"{number}.jpg": encode_jpeg(rgb + number) for number in range(count)}
    return zipped(files | {f"{number}.json": rings for number in range(count)})


def time_transfers(world, count):
    client = client_for(world.admin)
    project = Project.objects.create(lab=world.lab, name="Photos", created_by=world.admin)
    body = {"file": SimpleUploadedFile("traced.zip", traced_zip(count))}
    with timed("Preview, a disc", count):
        source = client.post(f"/api/projects/{project.pk}/imports/", body, "multipart").data["id"]
        run_jobs(Queue.BULK)
    with timed("Import, a disc", count):
        client.post(f"/api/imports/{source}/confirm/", {"innermost": "pith"})
        run_jobs(Queue.BULK)
    run_jobs()
    version = frozen(world, new_dataset(world, projects=[project.pk], include_imported=True))
    for layout, label in LAYOUTS.items():
        with timed(f"Export as {label}, a disc", count):
            exported(world, version, layout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--discs", type=int, default=10_000)
    parser.add_argument("--photos", type=int, default=5)
    options = parser.parse_args()
    database = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        world = build_world(options.discs)
        time_freezing(world)
        time_transfers(world, options.photos)
    finally:
        connection.creation.destroy_test_db(database, verbosity=0)


if __name__ == "__main__":
    with override_settings(ALLOWED_HOSTS=["testserver"]):
        main()
