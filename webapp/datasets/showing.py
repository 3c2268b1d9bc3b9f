"""What pages and API both list, less the rings that blind tracing hides from the user."""

from typing import Any

from django.db.models import Case, IntegerField, Q, QuerySet, When

from webapp.accounts.models import User
from webapp.annotations.models import Revision
from webapp.datasets.models import DatasetItem, DatasetVersion, Import, ImportedFile
from webapp.errors import RefusedError


def require_all_visible(user: User, version: DatasetVersion) -> None:
    if hidden := version.items.filter(revision__in=_hidden_revisions(user)).first():
        raise RefusedError(
            f"{hidden} is being traced blind, so its rings are hidden from you until that ends."
        )


def shown_summary(user: User, version: DatasetVersion) -> dict[str, Any]:
    """Even a total of rings would give away the count of one hidden disc."""
    summary = version.summary
    if not version.items.filter(revision__in=_hidden_revisions(user)).exists():
        return summary
    return summary | {"rings": None, "parts": [each | {"rings": None} for each in summary["parts"]]}


def shown_items(version: DatasetVersion) -> QuerySet[DatasetItem]:
    return version.items.annotate(disc=_disc_unless_binned())


def shown_files(user: User, source: Import) -> QuerySet[ImportedFile]:
    hidden = When(revision__in=_hidden_revisions(user), then=None)
    return source.files.annotate(
        disc=_disc_unless_binned(), shown_curves=Case(hidden, default="curves")
    )


def _disc_unless_binned() -> Case:
    kept = Q(revision__disc__binned_at=None, revision__disc__project__binned_at=None)
    return Case(When(kept, then="revision__disc"), output_field=IntegerField())


def _hidden_revisions(user: User) -> QuerySet[Revision]:
    rule = Revision.hidden_from(user)
    return Revision.objects.filter(rule) if rule else Revision.objects.none()
