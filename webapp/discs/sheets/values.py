"""Reading one cell as text, a height or a date. Raises `RefusedError` rather than guess."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

import dateutil.parser
from django.db import models

from webapp.errors import RefusedError
from webapp.typed_numbers import read_number

_MISSING = {"na", "n/a", "#n/a", "nan", "null", "-", "–", "—"}
_METRES = {"m": 1, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
_TIME = r"(?:[ T]+\d{1,2}:\d{2}.*)?"
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d{2}|(?<=\D)\d)\2(\d{2}|(?<=\D)\d)" + _TIME)
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|(?<!-)\d{2})" + _TIME)


class DateOrder(models.TextChoices):
    DAY_FIRST = "day_first", "Day first: 31/12/2024"
    MONTH_FIRST = "month_first", "Month first: 12/31/2024"


def read_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = "" if cell is None else str(cell).replace("\r\n", "\n").replace("\xa0", " ").strip()
    # The mark with which our own sheets keep text from being run as a formula.
    text = re.sub(r"^'(?=\s*[=+@-])", "", text)
    return "" if text.lower() in _MISSING else text


def read_id(cell: Any) -> str:
    """pandas saves a column of whole numbers that has a gap as 12.0, which is still tree 12."""
    return re.sub(r"^(\d+)\.0$", r"\1", read_text(cell))


def read_height_m(cell: Any, unit: str) -> float:
    number = read_text(cell)
    if own_unit := re.search(r"(mm|cm|m|ft)$", number, re.I):
        number, unit = number[: own_unit.start()], own_unit[1].lower()
    if unit in ("cm", "mm") and isinstance(cell, str) and re.fullmatch(r"[1-9]\d?\.\d{3}", number):
        raise RefusedError(f"“{number}” {unit} could have a decimal or a thousands point.")
    return round(read_number(number, may_reach_thousands=unit in ("cm", "mm")) * _METRES[unit], 6)


def date_order_of(cells: Iterable[Any]) -> DateOrder | None:
    """The order that a column's own dates prove, if they prove one."""
    orders = set()
    for cell in cells:
        if parts := _YEAR_LAST.fullmatch(read_text(cell)):
            if int(parts[3]) > 12:
                orders.add(DateOrder.MONTH_FIRST)
            elif int(parts[1]) > 12 or parts[2] == ".":
                orders.add(DateOrder.DAY_FIRST)
    return orders.pop() if len(orders) == 1 else None


def read_date(cell: Any, order: DateOrder | None) -> date:
    if isinstance(cell, date):
        return cell.date() if isinstance(cell, datetime) else cell
    text = read_text(cell)
    try:
        if parts := _YEAR_FIRST.fullmatch(text):
            return date(int(parts[1]), int(parts[3]), int(parts[4]))
        if parts := _YEAR_LAST.fullmatch(text):
            return _date_with_year_last(parts, order or date_order_of([text]))
        if re.search("[a-z]{3}", text, re.I):
            return _date_with_named_month(text)
    except (ValueError, OverflowError):
        pass
    raise RefusedError(f"“{text}” is not a whole date. Write it as 2024-12-31.")


def _date_with_year_last(parts: re.Match[str], order: DateOrder | None) -> date:
    day, month, year = int(parts[1]), int(parts[3]), int(parts[4])
    if order is None and day != month:
        raise RefusedError(f"“{parts[0]}” could be day or month first. Say how dates are written.")
    if order == DateOrder.MONTH_FIRST:
        day, month = month, day
    if len(parts[4]) == 2:  # No tree is felled in the future.
        year += 2000 if 2000 + year <= date.today().year else 1900
    return date(year, month, day)


def _date_with_named_month(text: str) -> date:
    # The parser fills in what is missing from its default, so a whole date ignores both of these.
    first, second = (
        dateutil.parser.parse(text, default=default, dayfirst=True, ignoretz=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if first != second:
        raise ValueError(text)
    two_digit_year = first > date.today() and str(first.year) not in text
    return first.replace(year=first.year - 100) if two_digit_year else first
