import pytest

from rings.training.drawing.example import example_disc
from tests.fixtures.web import client_for, run_jobs
from webapp.jobs.models import Job


def detect(cast, disc, **wish):
    return client_for(cast.annotator).post(f"/api/discs/{disc.pk}/detect/", wish)


def test_a_run_takes_its_projects_method_unless_it_names_one_and_a_new_pith_keeps_that(
    cast, make_photo_disc
):
    drawn = example_disc(size_px=400, years=5)
    disc = make_photo_disc(drawn.rgb)
    project_url = f"/api/projects/{cast.project.pk}/"
    client_for(cast.admin).patch(project_url, {"method": "cstrd"})

    methods = []
    for wish in {}, {"method": "deepcstrd-fast"}, {"pith_xy": drawn.pith_xy}, {}:
        assert detect(cast, disc, **wish).status_code == 202
        run_jobs()
        disc.refresh_from_db()
        methods.append(disc.current_revision.method)

    assert methods == ["cstrd", "deepcstrd-fast", "deepcstrd-fast", "cstrd"]


@pytest.mark.parametrize(
    ("wish", "cause"),
    [
        ({"method": "magic"}, "magic"),
        ({"method": "cstrd", "settings": {"angle": 30}}, "cstrd has no setting angle"),
        ({"method": "deepcstrd", "settings": {"tile_px": 100}}, "multiple of 32"),
        ({"method": "deepcstrd", "settings": {"rotations": 1e9}}, "1 to 36"),
    ],
)
def test_a_wrong_choice_is_refused_before_anything_is_queued(cast, make_disc, wish, cause):
    answer = detect(cast, make_disc(), **wish)
    assert (answer.status_code, Job.objects.count()) == (400, 0)
    assert cause in answer.content.decode()


@pytest.mark.parametrize(
    ("method", "settings"), [("deepcstrd", {"rotations": 3, "threshold": 0.35}), ("inbd", {})]
)
def test_the_page_passes_settings_only_to_the_method_that_has_them(
    cast, make_disc, method, settings
):
    fields = {"disc": make_disc().pk, "method": method, "rotations": "3", "threshold": "0,35"}
    client_for(cast.annotator).post(
        f"/projects/{cast.project.pk}/discs/detect/", fields, "multipart"
    )
    assert Job.objects.get().arguments == {"pith_xy": None, "method": method, "settings": settings}
