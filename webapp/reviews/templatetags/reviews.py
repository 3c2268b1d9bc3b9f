"""The review's parts of other apps' pages."""

from typing import Any

from django import template

from webapp.discs.models import Disc
from webapp.projects.models import Project
from webapp.reviews.forms import AssignForm, BlindForm, LabPeople, SubmitForm
from webapp.reviews.notices import notices_for
from webapp.reviews.queue import turns_of
from webapp.reviews.status import read_case, summary_of

register = template.Library()


@register.inclusion_tag("reviews/bell.html", takes_context=True)
def bell(context: template.Context) -> dict[str, Any]:
    user = context["user"]
    return {
        "waiting": turns_of(user).count(),
        "has_news": notices_for(user).filter(seen=False).exists(),
    }


def _dialogs(context: template.Context, project: Project, can: dict[str, bool]) -> dict[str, Any]:
    request = context["request"]
    common = {"request": request, "project": project, "can": can}
    if not can["annotator"]:
        return common
    people = LabPeople(project.lab)
    return common | {
        "assign_form": AssignForm(people, request.user),
        "submit_form": SubmitForm(people, request.user),
        "blind_form": BlindForm(people),
    }


@register.inclusion_tag("reviews/card.html", takes_context=True)
def review_card(context: template.Context, disc: Disc) -> dict[str, Any]:
    """For a disc that has the user's role."""
    review = summary_of(read_case(disc, context["user"]))
    parts = _dialogs(context, disc.project, disc.can)
    if form := parts.get("submit_form"):
        form.initial["revision"] = review["revision"]
    return parts | {"disc": disc, "review": review}


@register.inclusion_tag("reviews/dialogs.html", takes_context=True)
def review_dialogs(context: template.Context, project: Project) -> dict[str, Any]:
    """Inside the form of ticked discs."""
    return _dialogs(context, project, project.can)
