"""Ring tables as CSV, with the columns that lead back to where their numbers came from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

from django.db.models import QuerySet
from django.dispatch import Signal
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from rings.formats.csv_table import Cell, csv_lines, table_columns, table_records
from rings.measurement.table import RingTable
from webapp.accounts.models import User
from webapp.annotations.loading import load_rows
from webapp.annotations.models import Revision
from webapp.annotations.visibility import shown_revisions
from webapp.discs.models import Disc
from webapp.errors import RefusedError

DISCS_A_QUERY = 500
Item = TypeVar("Item")

provenance_wanted = Signal()
"""Sent with `revisions`. A receiver returns more columns, such as `review`, by revision id."""


@dataclass(frozen=True)
class _Source:
    revision_id: int
    mm_per_px: float | None
    provenance: dict[str, Cell]


def revision_csv(revision: Revision) -> StreamingHttpResponse:
    return _download(_sources([(revision.disc, revision)]), revision.disc.name)


def discs_csv(user: User, discs: QuerySet[Disc], name: str) -> StreamingHttpResponse:
    """The rings that `user` is shown of each disc, in the discs' order."""
    loaded = discs.select_related("image", "tree").defer("outline_xy", "notes")
    sources = []
    for batch in _batches(list(loaded)):
        shown = shown_revisions(user, batch)
        sources += _sources([(disc, shown[disc.pk]) for disc in batch if disc.pk in shown])
    if not sources:
        raise RefusedError("None of these discs has rings yet.")
    return _download(sources, name)


def _batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + DISCS_A_QUERY] for start in range(0, len(items), DISCS_A_QUERY))


def _sources(pairs: Sequence[tuple[Disc, Revision]]) -> list[_Source]:
    added: dict[int, dict[str, Cell]] = defaultdict(dict)
    for _, answer in provenance_wanted.send(Revision, revisions=[each for _, each in pairs]):
        for pk, columns in cast(dict[int, dict[str, Cell]], answer).items():
            added[pk] |= columns
    return [
        _Source(revision.pk, revision.mm_per_px, _provenance(disc, revision) | added[revision.pk])
        for disc, revision in pairs
    ]


def _provenance(disc: Disc, revision: Revision) -> dict[str, Cell]:
    return {
        "disc": disc.name,
        "disc_id": disc.pk,
        "site": disc.site,
        "tree": disc.tree.code if disc.tree else "",
        "species": disc.species,
        "height_m": disc.height_m,
        "age_is_minimum": revision.age_is_minimum,
        "mm_per_px": revision.mm_per_px,
        "method": revision.method,
        "model": revision.model,
        "revision": revision.number,
        "corrected": revision.corrected,
        "drawn": disc.image.drawn,
    }


def _download(sources: Sequence[_Source], name: str) -> StreamingHttpResponse:
    file_name = f"{' '.join(name.split())}.csv"
    headers = {"Content-Disposition": content_disposition_header(True, file_name) or ""}
    return StreamingHttpResponse(_text(sources), "text/csv; charset=utf-8", headers=headers)


def _text(sources: Sequence[_Source]) -> Iterator[str]:
    # Millimetres and pixels never share a column, so that no sum or mean can mix them.
    tables = [RingTable((), source.mm_per_px) for source in sources]
    by_unit = {table.unit: table for table in tables}
    measured = (column for unit in sorted(by_unit) for column in table_columns(by_unit[unit]))
    header = list(dict.fromkeys(["disc", *measured, *sources[0].provenance]))
    yield csv_lines([header])
    for batch in _batches(sources):
        rows = load_rows([source.revision_id for source in batch])
        for source in batch:
            records = table_records(RingTable(tuple(rows[source.revision_id]), source.mm_per_px))
            yield csv_lines(map((record | source.provenance).get, header) for record in records)
