"""The forms of the review's dialogs, for one disc or a selection."""

from typing import Any

from django import forms

from webapp.accounts.models import Lab, Role, User
from webapp.errors import RefusedError
from webapp.reviews.api.common import MAX_TEXT

NOBODY = "nobody"


class LabPeople:
    """Read once for all the forms of a page."""

    def __init__(self, lab: Lab) -> None:
        self.tracers = list(lab.members(Role.ANNOTATOR))
        self.reviewers = list(lab.members(Role.REVIEWER))


def _person_field(
    label: str, people: list[User], *other_choices: tuple[str, str], **options: Any
) -> forms.TypedChoiceField:
    by_id = {str(each.pk): each for each in people}
    return forms.TypedChoiceField(
        label=label,
        choices=[*other_choices, *((pk, str(each)) for pk, each in by_id.items())],
        coerce=by_id.get,
        required=False,  # The dialogs share one form, so the browser must not insist.
        **options,
    )


class AssignForm(forms.Form):
    prefix = "assign"

    def __init__(self, people: LabPeople, user: User, data: Any = None) -> None:
        super().__init__(data)
        same = ("", "Leave as it is")
        may_direct = user in people.reviewers
        tracers = people.tracers if may_direct else [user]
        self.fields["assignee"] = _person_field("Traces", tracers, same, (NOBODY, "Nobody"))
        if may_direct:
            anyone = (NOBODY, "Any reviewer")
            self.fields["reviewer"] = _person_field("Reviews", people.reviewers, same, anyone)

    def clean(self) -> dict[str, Any]:
        if chosen := {job: who for job, who in self.cleaned_data.items() if who != ""}:
            return chosen
        raise RefusedError("Choose someone.")


class SubmitForm(forms.Form):
    prefix = "submit"

    def __init__(self, people: LabPeople, user: User, data: Any = None) -> None:
        super().__init__(data)
        others = [each for each in people.reviewers if each != user]
        self.fields["reviewer"] = _person_field(
            "Reviewer", others, ("", "As assigned, or any"), empty_value=None
        )
        self.fields["note"] = forms.CharField(
            label="Note (optional)",
            required=False,
            max_length=MAX_TEXT,
            widget=forms.Textarea({"rows": 3}),
        )
        self.fields["revision"] = forms.IntegerField(required=False, widget=forms.HiddenInput)


class BlindForm(forms.Form):
    prefix = "blind"

    def __init__(self, people: LabPeople, data: Any = None) -> None:
        super().__init__(data)
        for side in ("first", "second"):
            label = f"{side.capitalize()} tracer"
            self.fields[side] = _person_field(label, people.tracers, ("", "Choose…"))
        self.fields["start"] = forms.ChoiceField(
            label="They start from",
            choices=[("model", "The model's rings"), ("nothing", "No rings")],
            help_text="Two people who correct one proposal agree more than two who trace freely.",
        )

    def clean(self) -> dict[str, Any]:
        tracers = [self.cleaned_data.get(side) for side in ("first", "second")]
        if not all(tracers):
            raise RefusedError("Choose two tracers.")
        return {"tracers": tracers, "from_model": self.cleaned_data.get("start") == "model"}
