import html
import re

import numpy as np
from django.core.files.storage import default_storage

from tests.fixtures.web import circles, client_for, run_jobs
from webapp.annotations.models import Revision
from webapp.annotations.storing import amend_revision
from webapp.discs.models import Disc
from webapp.projects.models import Project


def test_undo_restores_what_one_deletion_moved_and_nothing_else(cast, make_disc):
    earlier, disc, annotator = make_disc("earlier"), make_disc(), client_for(cast.annotator)
    annotator.delete(f"/api/discs/{earlier.pk}/")
    page = annotator.post(f"/discs/{disc.pk}/delete/", follow=True)
    for url in disc.get_absolute_url(), f"/api/revisions/{disc.current_revision_id}/":
        assert annotator.get(url).status_code == 404

    annotator.post(html.unescape(re.search(r'action="([^"]*restore[^"]*)"', page.text)[1]))
    assert list(Disc.objects.filter(binned_at=None)) == [disc]


def test_a_project_takes_its_discs_along_and_only_an_admin_restores_it(cast, make_disc):
    disc, admin = make_disc(), client_for(cast.admin)
    admin.delete(f"/api/projects/{cast.project.pk}/")
    assert admin.get(disc.get_absolute_url()).status_code == 404

    url, body = f"/api/labs/{cast.lab.pk}/bin/restore/", {"projects": [cast.project.pk]}
    assert client_for(cast.reviewer).post(url, body).status_code == 403
    admin.post(url, body)
    assert admin.get(disc.get_absolute_url()).status_code == 200


def test_deleting_for_good_takes_only_binned_things_and_unshared_files(cast, make_photo_disc):
    disc = make_photo_disc(np.full((400, 400, 3), 90, np.uint8), circles())
    amend_revision(disc.current_revision, cast.admin, mm_per_px=0.1)
    section = Disc.objects.create(project=cast.project, image=disc.image, name="second section")
    admin, url = client_for(cast.admin), f"/api/labs/{cast.lab.pk}/bin/delete/"

    admin.delete(f"/api/discs/{disc.pk}/")
    admin.post(url, {"discs": [disc.pk, section.pk], "projects": [cast.project.pk]})
    run_jobs()
    assert (list(Disc.objects.all()), Revision.objects.count()) == ([section], 0)
    assert default_storage.exists(disc.image.original_file)

    admin.delete(f"/api/projects/{cast.project.pk}/")
    admin.post(url, {"projects": [cast.project.pk]})
    run_jobs()
    assert not Project.objects.exists()
    assert not default_storage.exists(disc.image.folder)
