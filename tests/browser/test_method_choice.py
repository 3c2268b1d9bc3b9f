from playwright.sync_api import expect

from rings.training.drawing.example import example_disc
from tests.fixtures.browser import PATIENCE_S


def test_a_method_is_chosen_for_the_project_and_another_for_one_run(
    cast, page_for, make_photo_disc
):
    disc = make_photo_disc(example_disc(size_px=500, years=6).rgb)
    page = page_for(cast.admin)
    page.goto(f"/projects/{cast.project.pk}/settings/")
    page.get_by_label("Detection method").select_option("deepcstrd")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()

    page.goto(disc.get_absolute_url())
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Detect with another method").click()
    expect(page.get_by_label("Rotations")).to_be_visible()
    page.get_by_label("Method").select_option("cstrd")
    expect(page.get_by_label("Rotations")).to_be_hidden()
    page.get_by_role("button", name="Detect", exact=True).click()

    expect(page.get_by_text("Detected by cstrd,")).to_be_visible(timeout=PATIENCE_S * 1000)
    expect(page.locator(".ring-table tbody tr").first).to_be_visible()
