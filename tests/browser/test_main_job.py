"""From a photo in the browser, through a real worker, to rings, areas and perimeters."""

import csv
import math

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import PATIENCE_S
from webapp.discs.models import Disc

SLOW = {"timeout": PATIENCE_S * 1000}


def ring_table(page):
    """Ring, width, area, cumulative area and perimeter, as the page shows them."""
    rows = page.locator(".ring-table tbody tr").all()
    cells = (row.locator("td.number").all_text_contents() for row in rows)
    return [[float("".join(cell.split()).lstrip("≈")) for cell in row] for row in cells]


def test_a_real_disc_shows_its_22_years_with_areas_and_perimeters(cast, page_for, real_discs):
    page = page_for(cast.annotator)
    page.goto("/")
    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name").fill("Felling of 2021")
    page.get_by_role("button", name="Create the project").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose photos").click()
    chooser.value.set_files(real_discs / "counted" / "F02c.jpg")

    card = page.get_by_role("link", name="F02c")
    expect(card).to_contain_text("years", **SLOW)
    card.click()
    page.get_by_label("Scale").fill("0.163")
    page.get_by_role("button", name="Set", exact=True).click()
    expect(page.locator(".ring-table thead")).to_contain_text("mm²")
    table = ring_table(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))

    assert int(page.locator("#year-count").inner_text()) == len(table)
    for (_, _, area, enclosed, perimeter), row in zip(table, rows, strict=True):
        assert area == pytest.approx(float(row["area_mm2"]), rel=0.01)
        assert perimeter == pytest.approx(float(row["perimeter_mm"]), rel=0.01)
        assert area > 0
        assert 0.99 < perimeter / math.sqrt(4 * math.pi * enclosed) < 1.5
    assert abs(len(table) - 22) <= 2


def test_the_drawn_example_is_labelled_and_a_click_on_another_pith_detects_again(cast, page_for):
    page = page_for(cast.annotator)
    page.goto(cast.project.get_absolute_url())
    page.get_by_role("button", name="Try a drawn example").click()
    page.get_by_role("link", name="Drawn example").click()
    expect(page.get_by_text("drawn by the computer")).to_be_visible()
    expect(page.get_by_text("Detected by deepcstrd-fast")).to_be_visible(**SLOW)
    expect(page.locator("#legend")).to_contain_text("Year's end")

    # The photo, the table and the chart select together.
    stage = page.locator("#viewer").bounding_box()
    page.mouse.click(stage["width"] * 0.75, stage["y"] + stage["height"] / 2)
    expect(page.locator('.ring-table tr[aria-selected="true"]')).to_have_count(1)
    page.locator("#chart .u-over").click(position={"x": 3, "y": 50})
    expect(page.locator(".ring-table tbody tr").first).to_have_attribute("aria-selected", "true")

    first = Disc.objects.get().current_revision
    page.get_by_role("button", name="Click another pith").click()
    page.locator("#viewer").click()  # In its middle, which shows the middle of the rings.
    expect(page.get_by_text("Revision 2")).to_be_visible(**SLOW)
    second = Disc.objects.get().current_revision
    assert second.parent == first
    assert [second.pith_x, second.pith_y] == pytest.approx(second.settings["pith_xy"], abs=0.01)
    assert math.dist((second.pith_x, second.pith_y), (600, 600)) < 100


def test_bad_files_in_a_dropped_batch_are_named_and_the_rest_goes_on(cast, page_for, server):
    page = page_for(cast.annotator)
    page.goto(cast.project.get_absolute_url())
    page.evaluate(
        """async () => {
          const canvas = new OffscreenCanvas(300, 300);
          canvas.getContext("2d").fillRect(0, 0, 300, 300);
          const blank = await canvas.convertToBlob();
          const dataTransfer = new DataTransfer();
          const files = [["notes.txt", "text"], ["blank.png", blank], ["blank.png", blank]];
          for (const [name, content] of files) dataTransfer.items.add(new File([content], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
    )
    expect(page.locator("#uploads")).to_contain_text("1 added, 1 already here, 1 not added")
    expect(page.locator("#uploads")).to_contain_text("notes.txt: The file is not a JPEG")
    expect(page.locator(".disc-card")).to_contain_text("Failed", **SLOW)
    expect(page.locator(".disc-card")).to_contain_text(Disc.objects.get().job.error)

    with page.expect_response("**/retry/"):
        page.get_by_role("button", name="Try again").click()
    server.wait_for_jobs()
    assert Disc.objects.get().job.attempt == 2
