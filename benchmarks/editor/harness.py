"""A real server with its workers, a signed-in annotator, and Chromium, for the benchmarks."""

import os
import time
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")  # A data folder for one run.
django.setup()

from tests.fixtures.browser import chromium, serving  # noqa: E402
from tests.fixtures.editor import EditorPage  # noqa: E402
from tests.fixtures.web import add_member, client_for  # noqa: E402
from webapp.accounts.models import Lab, Role  # noqa: E402
from webapp.annotations.detections import save_boundary_map, store_detection  # noqa: E402
from webapp.discs.intake import add_image  # noqa: E402
from webapp.discs.models import Disc  # noqa: E402
from webapp.projects.models import Project  # noqa: E402

WINDOW = {"width": 1600, "height": 1000}


@dataclass(frozen=True)
class Bench:
    server: Any
    browser: Any
    user: Any
    project: Any

    def upload(self, path, *, detect=False):
        return add_image(self.project, self.user, path, path.name, detect=detect).disc

    def add_disc(self, path, detection):
        disc = self.upload(path)
        while not (disc := Disc.objects.get(pk=disc.pk)).image.prepared:
            assert not disc.job.error, disc.job.error
            time.sleep(0.5)
        boundary_map = save_boundary_map(disc, detection.draw_boundary_map())
        store_detection(disc, detection, boundary_map=boundary_map)
        return Disc.objects.get(pk=disc.pk)

    @contextmanager
    def editor(self, disc):
        with self.page() as page:
            yield EditorPage(page, disc)

    @contextmanager
    def page(self):
        """A tab in a browser profile with nothing cached."""
        context = self.browser.new_context(base_url=self.server.url, viewport=WINDOW)
        session = client_for(self.user).cookies["sessionid"].value
        context.add_cookies([{"name": "sessionid", "value": session, "url": self.server.url}])
        yield context.new_page()
        context.close()


@contextmanager
def bench():
    with serving() as server, chromium() as browser:
        lab = Lab.objects.create(name="Benchmark")
        user = add_member(lab, "annotator", Role.ANNOTATOR)
        project = Project.objects.create(lab=lab, name="Benchmark", created_by=user)
        yield Bench(server, browser, user, project)
