"""A revision's table as CSV, with the columns that lead back to where its numbers came from."""

from typing import cast

from django.dispatch import Signal

from rings.formats.csv_table import Cell, table_to_csv
from webapp.annotations.loading import load_table
from webapp.annotations.models import Revision

provenance_wanted = Signal()
"""Sent with `revision`. A receiver returns columns to add or replace, such as `review`."""


def provenance(revision: Revision) -> dict[str, Cell]:
    disc = revision.disc
    columns: dict[str, Cell] = {
        "mm_per_px": revision.mm_per_px,
        "method": revision.method,
        "model": revision.model,
        "disc": disc.name,
        "site": disc.site,
        "tree": disc.tree.code if disc.tree else "",
        "height_m": disc.height_m,
        "revision": revision.number,
        "corrected": revision.corrected,
        "age_is_minimum": revision.age_is_minimum,
        "review": "not reviewed",
    }
    if disc.image.drawn:
        columns["drawn"] = True
    for _, more in provenance_wanted.send(Revision, revision=revision):
        columns |= cast(dict[str, Cell], more or {})
    return columns


def table_csv(revision: Revision) -> str:
    return table_to_csv(load_table(revision), provenance(revision))
