"""Tables of text from CSV and XLSX files, as people save them."""

import csv
import io
import math
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice

from rings.errors import FormatError

MAX_ROWS = 200_000
MAX_XLSX_BYTES = 500 * 1024**2
_HEADER_WITHIN_ROWS = 30


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By `column_key`, stripped. Dates from XLSX are ISO."""

    def text(self, *columns: str) -> str:
        """The first of these columns that holds anything."""
        return next(filter(None, (self.cells.get(column) for column in columns)), "")

    def number(self, column: str) -> float | None:
        """With a decimal point or comma. None for an empty cell."""
        text = self.text(column)
        if text.lower() in ("", "na", "n/a", "-"):
            return None
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise FormatError(f'Line {self.line}: {column} is "{text}", which is not a number.')
        return number


def column_key(heading: str) -> str:
    """
    >>> column_key(" Height (m) ")
    'height_m'
    """
    return re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")


def read_rows(content: bytes, key_columns: Collection[str]) -> list[Row]:
    """The rows under the first heading row that has one of `key_columns`, less the empty ones."""
    tables = _sheets(content) if content.startswith(b"PK\x03\x04") else _csv_readings(content)
    found = []
    try:
        for table in tables:
            lines = enumerate(table, 1)
            headings = [
                (line, [column_key(cell) for cell in cells])
                for line, cells in islice(lines, _HEADER_WITHIN_ROWS)
            ]
            # A title such as "Disc" also has a key column, but has fewer headings than the table.
            for line, keys in headings:
                if any(key in key_columns for key in keys):
                    found.append((sum(map(bool, keys)), line, keys, table))
                    if found[-1][0] > 1:
                        break
    except csv.Error as error:
        raise FormatError(f"The file is not a table: {error}.") from error
    if not found:
        raise FormatError(f"The table has no column headed {' or '.join(key_columns)}.")
    _, heading_line, keys, table = max(found, key=lambda each: each[0])
    if twice := {key for key in keys if key and keys.count(key) > 1}:
        raise FormatError(f"The table has two columns headed {twice.pop()}.")
    rows = []
    for line, cells in enumerate(table[heading_line:], heading_line + 1):
        if any(cell.strip() for cell in cells[len(keys) :]):
            raise FormatError(f"Line {line} has more cells than the table has headings.")
        if any(cell.strip() for cell in cells):
            rows.append(Row(line, dict(zip(keys, map(_unescaped, cells), strict=False))))
    return rows


def _unescaped(cell: str) -> str:
    """Undo the apostrophe that `to_csv` puts before what a spreadsheet would run."""
    return re.sub(r"^'(?=\s*[=+@-])", "", cell).strip()


def _csv_readings(content: bytes) -> Iterator[list[Sequence[str]]]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise FormatError('The table is not UTF-8. Save it as "CSV UTF-8" or as XLSX.') from error
    for delimiter in ",;\t":
        yield _bounded(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def _sheets(content: bytes) -> list[list[Sequence[str]]]:
    import openpyxl

    try:
        if (
            sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MAX_XLSX_BYTES
        ):
            raise FormatError(f"The workbook unpacks to over {MAX_XLSX_BYTES >> 20} MB.")
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = []
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Many programs state them wrongly.
            rows = sheet.iter_rows(values_only=True)
            sheets.append(_bounded([_cell_text(cell) for cell in row] for row in rows))
    except (zipfile.BadZipFile, KeyError, OSError, ValueError, SyntaxError) as error:
        raise FormatError("The file is not an XLSX workbook, or it is damaged.") from error
    return sheets


def _cell_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def _bounded(rows: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    table = list(islice(rows, MAX_ROWS + 1))
    if len(table) > MAX_ROWS:
        raise FormatError(f"The table has over {MAX_ROWS:,} rows.")
    return table
