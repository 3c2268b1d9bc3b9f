"""Tables as CSV that spreadsheets, R and pandas all open alike."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from rings.measurement.table import RingTable

Cell = str | int | float | bool | None

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")


def table_records(table: RingTable) -> list[dict[str, Cell]]:
    """The rows under the column names that every page, file and command uses."""
    columns = table_columns(table)
    return [
        dict(zip(columns, cells, strict=True))
        for cells in (
            (
                row.ring,
                row.year,
                row.area,
                row.cumulative_area,
                row.perimeter,
                row.width,
                row.estimated_share,
                row.confidence,
                row.absent,
                row.uncertain,
                row.incomplete,
                row.unmeasurable,
            )
            for row in table.rows
        )
    ]


def table_columns(table: RingTable) -> list[str]:
    unit = table.unit
    sizes = [f"area_{unit}2", f"cumulative_area_{unit}2", f"perimeter_{unit}", f"width_{unit}"]
    flags = ["absent", "uncertain", "incomplete", "unmeasurable"]
    return ["ring", "year", *sizes, "estimated_share", "confidence", *flags]


def table_to_csv(table: RingTable, provenance: Mapping[str, Cell] | None = None) -> str:
    """The ring table. Each entry of `provenance`, such as the model, becomes a last column."""
    extra = provenance or {}
    rows = ([*record.values(), *extra.values()] for record in table_records(table))
    return to_csv([*table_columns(table), *extra], rows)


def to_csv(header: Sequence[str], rows: Iterable[Iterable[Cell]]) -> str:
    return csv_lines([header, *rows])


def csv_lines(rows: Iterable[Iterable[Cell]]) -> str:
    """Unknown values are empty, flags are 0 or 1, and text stays text in a spreadsheet."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Cell) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    # Significant digits, not decimals: a shrub's ring of 4 µm must not round to 0.
    return f"{value:.8g}" if isinstance(value, float) else str(int(value))
