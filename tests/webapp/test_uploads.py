import io
import subprocess
import sys

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from rings.images.tiles import encode_jpeg
from tests.fixtures.web import client_for, picture_file, run_jobs
from webapp.discs.models import Disc, Image
from webapp.jobs.models import Queue

NOISE = np.random.default_rng(0).integers(0, 255, (300, 600, 3), np.uint8)


@pytest.fixture
def upload(cast):
    def send(file):
        url = f"/api/projects/{cast.project.pk}/discs/"
        return client_for(cast.annotator).post(url, {"file": file}, format="multipart")

    return send


def test_an_upload_is_prepared_and_then_queued_for_detection(cast, upload):
    created = upload(picture_file(NOISE, "Fichte ü 年輪.PNG"))
    assert (created.status_code, created.json()["disc"]["name"]) == (201, "Fichte ü 年輪")
    run_jobs(Queue.LIGHT)

    viewer = client_for(cast.viewer)
    disc = viewer.get(f"/api/discs/{created.json()['disc']['id']}/").json()
    image = disc["image"]
    assert (disc["job"]["kind"], disc["job"]["state"]) == ("detect", "queued")
    assert (image["width_px"], image["height_px"]) == (600, 300)
    for url in image["thumbnail_url"], image["tile_url"].format(level=10, column=1, row=0):
        assert viewer.get(url, HTTP_ACCEPT="image/jpeg").getvalue().startswith(b"\xff\xd8")
    assert viewer.get(image["tile_url"].format(level=10, column=2, row=0)).status_code == 404
    original = viewer.get(f"/api/images/{image['id']}/original")
    assert original.getvalue() == picture_file(NOISE).read()


def test_the_same_file_is_recognised_under_another_name(upload):
    first = upload(picture_file(NOISE, "a.png")).json()
    again = upload(picture_file(NOISE, "copy of a.png")).json()
    assert (again["duplicate"], again["disc"]["id"]) == (True, first["disc"]["id"])
    assert Image.objects.count() == 1


def test_uploading_a_binned_disc_again_brings_it_back(cast, upload):
    pk = upload(picture_file(NOISE)).json()["disc"]["id"]
    client_for(cast.annotator).delete(f"/api/discs/{pk}/")
    assert upload(picture_file(NOISE)).json()["disc"]["job"]["state"] == "queued"
    assert Disc.objects.get().binned_at is None


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.jpg", b"not a picture", "not a JPEG, PNG, WebP or TIFF"),
        ("empty.png", b"", "empty"),
        ("IMG_1.HEIC", b"\0\0\0\x18ftypheic" + bytes(40), "HEIC"),
        ("slide.ndpi", b"II*\0" + bytes(40), "NDPI"),
    ],
)
def test_what_is_no_usable_image_is_refused_with_the_cause(upload, name, content, cause):
    refused = upload(SimpleUploadedFile(name, content))
    assert refused.status_code == 400
    assert cause in refused.json()["detail"]
    assert not Image.objects.exists()


def test_a_truncated_photo_fails_alone_and_can_be_tried_again(cast, upload):
    jpeg = encode_jpeg(NOISE)
    upload(SimpleUploadedFile("cut.jpg", jpeg[: len(jpeg) // 2]))
    upload(SimpleUploadedFile("whole.jpg", jpeg))
    run_jobs(Queue.LIGHT)

    cut, whole = Disc.objects.order_by("name")
    assert (cut.job.state, whole.job.kind) == ("failed", "detect")
    annotator = client_for(cast.annotator)
    for page in cast.project, cut:
        assert b"truncated or damaged" in annotator.get(page.get_absolute_url()).content
    assert annotator.post(f"/api/discs/{cut.pk}/detect/").status_code == 400
    assert annotator.post(f"/api/jobs/{cut.job_id}/retry/").json()["state"] == "queued"


def test_two_files_in_one_request_are_refused_rather_than_one_lost(upload):
    assert upload([picture_file(NOISE), io.BytesIO(b"second")]).status_code == 400


def test_the_web_process_loads_no_network_library():
    script = (
        "import sys, webapp.wsgi, webapp.urls;"
        "sys.exit(', '.join({'torch', 'onnxruntime'} & set(sys.modules)) or 0)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert loaded.returncode == 0, loaded.stderr
