import pytest

from tests.fixtures.editor import EditorPage, ringed_wood
from tests.fixtures.web import circles, detection_of
from webapp.annotations.detections import store_detection


@pytest.fixture
def wood_disc(server, make_photo_disc):
    """Years end at 40, 80, 120 and 160 px. By default the detection missed the one at 80."""

    def make(rings=None, name="A01.png", **detected):
        rgb = ringed_wood()
        rgb[0, : len(name)] = [[ord(letter)] * 3 for letter in name]  # Or it is a duplicate.
        disc = make_photo_disc(rgb, name=name)
        if rings is not False:
            store_detection(disc, detection_of(rings or circles((40, 120, 160)), **detected))
        disc.refresh_from_db()
        return disc

    return make


@pytest.fixture
def edit(cast, page_for):
    return lambda disc, user=None: EditorPage(page_for(user or cast.annotator), disc)
