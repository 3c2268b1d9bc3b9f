"""Numbers as people type them, with a decimal point or a decimal comma."""

import re
import unicodedata
from typing import Any

from django import forms

from webapp.errors import RefusedError

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def read_number(text: str, *, may_reach_thousands: bool = True) -> float:
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if not _NUMBER.fullmatch(text):
        raise RefusedError(f"“{text}” is not a number.")
    if may_reach_thousands and _MAYBE_THOUSANDS.fullmatch(text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        raise RefusedError(f"“{text}” could be {whole} or {decimal}. Write one of those.")
    return float(text.replace(",", "."))


class TypedNumberField(forms.FloatField):
    """A text box, since a browser's number box may drop a typed comma and make 0,5 into 5."""

    widget = forms.TextInput({"inputmode": "decimal", "size": 8, "autocomplete": "off"})

    def to_python(self, value: Any) -> Any:
        if not str(value or "").strip():
            return None
        small = self.max_value is not None and self.max_value < 1000  # type: ignore[operator]
        try:
            return read_number(str(value), may_reach_thousands=not small)
        except RefusedError as error:
            raise forms.ValidationError(str(error)) from error
