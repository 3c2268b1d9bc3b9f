import io
from datetime import date, datetime

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.fixtures.web import client_for
from webapp.discs.details import details_of, edit_each
from webapp.discs.models import Disc

CLEAN = """Disc,Site,Tree,Species,Height (m),Felling date,Notes
F02a,Paysandú,2,Pinus taeda,0.3,2021-03-05,"Knot, small"
007,Paysandú,11,Pinus taeda,1.3,2021-03-25,
"""
SHARED = {"site": "Paysandú", "species": "Pinus taeda"}
EXPECTED = {
    "F02a": SHARED
    | {"tree": "2", "height_m": 0.3, "felling_date": date(2021, 3, 5), "notes": "Knot, small"},
    "007": SHARED | {"tree": "11", "height_m": 1.3, "felling_date": date(2021, 3, 25), "notes": ""},
}
EUROPEAN = """Felling 2021;;;;;;\r
;;;;;;\r
FILE NAME;site;Tree ID;Species;Height;Date;Comments\r
f02A.JPG ; Paysandú;2;Pinus taeda;0,30;5.3.2021;Knot, small\r
;;;;;;\r
7;Paysandú;11;Pinus taeda;1,3 m;25.03.21;NA\r
"""


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Discs")
    sheet.append(["Felling 2021"])
    sheet.append([None, "Disc", "Site", "Tree", "Species", "height_cm", "Felled", "Notes"])
    sheet.append(
        [None, "F02a", "Paysandú", 2.0, "Pinus taeda", 30, datetime(2021, 3, 5), "Knot, small"]
    )
    sheet.append([None, 7, None, 11, "Pinus taeda", 130, "25 March 2021"])
    sheet.merge_cells("C3:C4")
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.fixture
def send(cast, make_disc):
    for name in EXPECTED:
        make_disc(name, rings=None)

    def post(content, **options):
        file = SimpleUploadedFile(
            "sheet", content.encode() if isinstance(content, str) else content
        )
        url = f"/api/projects/{cast.project.pk}/sheet/"
        return (
            client_for(cast.annotator)
            .post(url, {"file": file, **options}, format="multipart")
            .json()
        )

    return post


def stored():
    return {disc.name: details_of(disc) for disc in Disc.objects.all()}


SAVED = {
    "clean": CLEAN,
    "with a byte order mark": CLEAN.encode("utf-8-sig"),
    "semicolons and a title": EUROPEAN,
    "Windows encoding": EUROPEAN.encode("cp1252"),
    "Excel's Unicode text": EUROPEAN.replace(";", "\t").encode("utf-16"),
    "month first": CLEAN.replace("2021-03-05", "3/5/2021").replace("2021-03-25", "3/25/2021 0:00"),
    "day first": CLEAN.replace("2021-03-05", "05/03/2021").replace("2021-03-25", "25/03/2021"),
    "a row of units": CLEAN.replace(" (m)", "")
    .replace("Notes\n", "Notes\n,,,,[cm],,\n")
    .replace("0.3", "30")
    .replace("1.3", "130"),
    "by pandas": CLEAN.replace(",2,", ",2.0,").replace("007", "7.0"),
    "workbook": workbook(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_gives_the_same_details_however_it_was_saved(send, way):
    assert send(SAVED[way], apply=True)["changed"] == 2
    assert stored() == EXPECTED


def test_a_preview_changes_nothing_and_says_what_matched(send):
    before = stored()
    preview = send("Disc,Tree,Operator\nF02a,2,x\nF99,3,y\n")
    assert stored() == before
    assert [bool(row["disc"]) for row in preview["rows"]] == [True, False]
    assert (preview["ignored_columns"], preview["discs_not_in_sheet"]) == (["Operator"], 1)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("F02a,1.3,01/02/2021", "day or month first"),
        ("F02a,1.3,2021", "not a whole date"),
        ("F02a,1.3,March 2021", "not a whole date"),
        ("F02a,1.3,2021-02-30", "not a whole date"),
        ("F02a,130,", "Height (cm)"),
        ("F02a,#REF!,", "formula"),
        ("F02a,tall,", "not a number"),
        ("F02a,1,3,2021-03-05", "more cells than headings"),
        ("F02a,1.3,\nf02a,2.6,", "say different things"),
    ],
)
def test_a_doubtful_row_is_left_out_with_the_cause_and_the_rest_goes_in(send, row, cause):
    preview = send(f"Disc,Height,Felled\n{row}\n007,5,\n", apply=True)
    assert cause in preview["rows"][0]["problem"]
    assert [each["height_m"] for each in (stored()["F02a"], stored()["007"])] == [None, 5]


def test_the_user_can_say_how_dates_are_written(send):
    send("Disc,Felled\nF02a,01/02/2021\n", date_order="month_first", apply=True)
    assert stored()["F02a"]["felling_date"] == date(2021, 1, 2)


def test_a_name_that_two_discs_share_matches_neither(send, make_disc):
    make_disc("F02a", rings=None)
    assert "2 discs have this name" in send("Disc,Tree\nF02a,2\n")["rows"][0]["problem"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,b\n1,2\n", "No row of headings"),
        (b'Disc,Notes\nF02a,"open\n007,lost\n', "quotation mark"),
        (b"PK\x03\x04 cut off", "no XLSX workbook"),
        (b"\xd0\xcf\x11\xe0 old", "Save it as XLSX"),
    ],
)
def test_an_unreadable_file_is_refused_with_the_cause(send, content, cause):
    assert cause in send(content)["detail"]


def test_the_projects_own_sheet_comes_back_unchanged(cast, send):
    send(CLEAN, apply=True)
    edit_each(cast.lab.pk, {Disc.objects.first().pk: {"notes": "=1+1\nsecond line"}})
    own = client_for(cast.viewer).get(f"/api/projects/{cast.project.pk}/sheet.csv").content
    assert [(row["problem"], row["replaces"]) for row in send(own)["rows"]] == [("", {})] * 2
