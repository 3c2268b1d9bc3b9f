"""An evaluation as a table: a row for each disc, then the means."""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from rings.formats.csv_table import to_csv
from rings.scoring.evaluation import DiscResult


class Column(NamedTuple):
    name: str
    spec: str
    read: Callable[[DiscResult], float | None]

    def value(self, result: DiscResult) -> float | None:
        value = self.read(result)
        return None if value is None or math.isnan(value) else value

    def mean(self, results: Sequence[DiscResult]) -> str:
        known = [value for value in map(self.value, results) if value is not None]
        spec = ".2f" if "d" in self.spec else self.spec
        # Too many rings on one disc do not make up for too few on another.
        return format(fmean(map(abs, known)), spec) if known else ""


def _scored(attribute: str) -> Callable[[DiscResult], float | None]:
    return lambda result: getattr(result.score, attribute, None)


COLUMNS = (
    Column("years", "d", lambda result: result.true_years),
    Column("detected", "d", lambda result: result.detected_years),
    Column("count_error", "+d", lambda result: result.count_error),
    Column("mAR", ".3f", _scored("mar")),
    Column("ARAND", ".3f", _scored("arand")),
    Column("precision", ".3f", _scored("precision")),
    Column("recall", ".3f", _scored("recall")),
    Column("F1", ".3f", _scored("f1")),
    Column("radial_px", ".2f", _scored("radial_error_px")),
    Column("right_year", ".3f", _scored("right_year_share")),
    Column("pith_error", ".2%", lambda result: result.pith_error_share),
    Column("seconds", ".2f", lambda result: result.seconds),
    Column("cpu_seconds", ".2f", lambda result: result.cpu_seconds),
)


COMPARED = ("mAR", "ARAND", "precision", "recall", "F1", "count_error", "seconds", "cpu_seconds")


def as_csv(results: Sequence[DiscResult]) -> str:
    rows = ([each.name, *(column.value(each) for column in COLUMNS)] for each in results)
    return to_csv(["disc", *(column.name for column in COLUMNS)], rows)


def as_text(results: Sequence[DiscResult]) -> str:
    columns = [["disc", *(each.name for each in results), "mean", "discs"]]
    for column in COLUMNS:
        values = [column.value(each) for each in results]
        known = [value for value in values if value is not None]
        if known:
            cells = ["" if value is None else format(value, column.spec) for value in values]
            columns.append([column.name, *cells, column.mean(results), str(len(known))])
    lines = sorted({each.source for each in results if each.source}) + _aligned(columns)
    errors = [abs(each.count_error) for each in results if each.count_error is not None]
    if errors:
        lines.append(
            f"The count is exact on {errors.count(0)} and within 1 on "
            f"{sum(error <= 1 for error in errors)} of {len(errors)} discs."
        )
    return "\n".join(lines) + "\n"


def comparison_as_csv(by_method: Mapping[str, Sequence[DiscResult]]) -> str:
    rows = (
        [method, each.name, *(column.value(each) for column in COLUMNS)]
        for method, results in by_method.items()
        for each in results
    )
    return to_csv(["method", "disc", *(column.name for column in COLUMNS)], rows)


def comparison_as_text(by_method: Mapping[str, Sequence[DiscResult]]) -> str:
    """Each method's own table, then their means side by side, as in the DeepCS-TRD paper."""
    columns, named = [["method", *by_method]], {column.name: column for column in COLUMNS}
    for name in COMPARED:
        means = [named[name].mean(results) for results in by_method.values()]
        if any(means):
            columns.append([name, *means])
    columns.append(["discs", *(str(len(results)) for results in by_method.values())])
    tables = [as_text(results) for results in by_method.values() if results]
    return "\n".join([*tables, *_aligned(columns)]) + "\n"


def _aligned(columns: Sequence[Sequence[str]]) -> list[str]:
    widths, lines = [max(map(len, cells)) for cells in columns], []
    for name, *cells in zip(*columns, strict=True):
        aligned = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        lines.append("  ".join([name.ljust(widths[0]), *aligned]).rstrip())
    return lines
