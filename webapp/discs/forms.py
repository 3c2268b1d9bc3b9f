"""Forms for a disc's details and scale."""

from typing import Any

from django import forms

from rings.detection.methods import DEEPCSTRD, SETTING_HELP, Settings
from webapp.annotations.scale import ScaleUnit, to_mm_per_px
from webapp.discs.details import DETAIL_LABELS
from webapp.discs.models import HEIGHT_RANGE_M
from webapp.pages import cleaned
from webapp.projects.models import method_choices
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


def _setting_field(name: str, label: str) -> TypedNumberField:
    text = SETTING_HELP[name]
    return TypedNumberField(
        label=label,
        required=False,
        initial=getattr(Settings, name),
        help_text=f"{text[0].upper()}{text[1:]}.",
    )


class MethodForm(forms.Form):
    method = forms.ChoiceField(choices=method_choices, required=False)
    tile_px = _setting_field("tile_px", "Tile size (px)")
    rotations = _setting_field("rotations", "Rotations")
    threshold = _setting_field("threshold", "Threshold")
    angle = _setting_field("angle", "Angle")

    def choice(self) -> dict[str, Any]:
        """The method and settings for `queue_detection`."""
        if self.data.get("method") != DEEPCSTRD:
            # The settings were hidden, so whatever they hold was not meant.
            self.data = {"method": self.data.get("method")}
        values = cleaned(self)
        settings = {name: values[name] for name in SETTING_HELP if values[name] is not None}
        return {"method": values["method"], "settings": settings}
