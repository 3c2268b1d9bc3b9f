"""Forms for a disc's details and scale."""

from typing import Any

from django import forms

from webapp.annotations.scale import ScaleUnit, to_mm_per_px
from webapp.discs.details import DETAIL_LABELS
from webapp.discs.models import HEIGHT_RANGE_M
from webapp.pages import cleaned
from webapp.typed_numbers import TypedNumberField


class DetailsForm(forms.Form):
    site = forms.CharField(required=False, max_length=120)
    tree = forms.CharField(
        required=False, max_length=120, help_text="Discs with the same site and tree are one tree."
    )
    species = forms.CharField(required=False, max_length=120)
    height_m = TypedNumberField(
        label="Height (m)", required=False, min_value=HEIGHT_RANGE_M[0], max_value=HEIGHT_RANGE_M[1]
    )
    felling_date = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))
    notes = forms.CharField(required=False, max_length=5000, widget=forms.Textarea({"rows": 2}))


class OneDiscForm(DetailsForm):
    name = forms.CharField(max_length=255)

    field_order = ["name"]


class BulkDetailsForm(DetailsForm):
    clear = forms.MultipleChoiceField(
        label="Empty these fields",
        required=False,
        choices=list(DETAIL_LABELS.items()),
        widget=forms.CheckboxSelectMultiple({"class": "choices"}),
    )

    def changes(self) -> dict[str, Any]:
        """A field left blank is kept, unless it is ticked to be emptied."""
        values = cleaned(self)
        return {
            name: values[name]
            for name in DETAIL_LABELS
            if values[name] not in ("", None) or name in values["clear"]
        }


class ScaleForm(forms.Form):
    value = TypedNumberField(label="Scale", required=False)
    unit = forms.ChoiceField(choices=ScaleUnit.choices)

    def mm_per_px(self) -> float | None:
        values = cleaned(self)
        return None if values["value"] is None else to_mm_per_px(values["value"], values["unit"])
