"""Time photos from their upload to their rings, through a real `latewood serve` and its API.

    python -m benchmarks.uploads PHOTO [--batch N]

Each upload is the photo with other bytes after its end, so that none is a duplicate.
"""

import argparse
import json
import os
import statistics
import time
import uuid
from pathlib import Path
from urllib.request import Request, urlopen

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
os.environ.pop("DATABASE_URL", None)  # Never a database that holds someone's work.
os.environ.pop("REDIS_URL", None)
django.setup()

# ruff: noqa: E402
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.fixtures.browser import serving
from tests.fixtures.web import add_member
from webapp.accounts.models import Lab, Role
from webapp.accounts.tokens import create_token
from webapp.projects.models import Project


class Client:
    def __init__(self, server, photo):
        lab = Lab.objects.create(name="Lab")
        user = add_member(lab, "annotator", Role.ANNOTATOR)
        project = Project.objects.create(lab=lab, name="Project", created_by=user)
        self.url, self.photo = f"{server.url}/api/projects/{project.pk}/", photo
        self.headers = {
            "Authorization": f"Token {create_token(user, 'benchmark')[1]}",
            "Content-Type": MULTIPART_CONTENT,
        }

    def call(self, path, body=None):
        with urlopen(Request(self.url + path, body, self.headers)) as response:
            return json.load(response)

    def upload(self):
        file = SimpleUploadedFile(self.photo.name, self.photo.read_bytes() + uuid.uuid4().bytes)
        self.call("discs/", encode_multipart(BOUNDARY, {"file": file}))

    def wait(self, poll_s):
        started = time.perf_counter()
        while (activity := self.call("activity/"))["working"]:
            time.sleep(poll_s)
        assert not activity["failed"], self.call("discs/?state=failed")["results"][0]["job"]
        return time.perf_counter() - started


def cpu_seconds(server):
    """Of the server and its workers. Linux only."""
    own = server.process.pid
    children = (path.read_text() for path in Path(f"/proc/{own}/task").glob("*/children"))
    pids = [own, *" ".join(children).split()]
    fields = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path, help="a JPEG")
    parser.add_argument("--batch", type=int, default=200)
    options = parser.parse_args()
    with serving() as server:
        client, waits = Client(server, options.photo), []
        for _ in range(4):
            client.upload()
            waits.append(client.wait(poll_s=0.1))
        print(f"First photo after starting: {waits[0]:.1f} s from the upload's end to its rings")
        print(f"Later photos, one at a time: {statistics.median(waits[1:]):.1f} s")
        started, cpu = time.perf_counter(), cpu_seconds(server)
        for _ in range(options.batch):
            client.upload()
        client.wait(poll_s=1)
        seconds, cpu = time.perf_counter() - started, cpu_seconds(server) - cpu
        print(f"{options.batch} at once: {seconds:.0f} s, {cpu / options.batch:.2f} s of CPU each")


if __name__ == "__main__":
    main()
