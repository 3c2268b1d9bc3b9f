"""The choice of a detection method."""

from typing import Any

from django import template

from webapp.discs.forms import MethodForm
from webapp.projects.models import Project

register = template.Library()


@register.inclusion_tag("discs/method_fields.html")
def method_fields(project: Project) -> dict[str, Any]:
    return {"form": MethodForm(initial={"method": project.method})}
