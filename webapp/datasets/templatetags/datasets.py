from django import template
from django.db.models import QuerySet

from webapp.accounts.access import reachable
from webapp.accounts.models import Lab, User
from webapp.datasets.models import Dataset

register = template.Library()


@register.simple_tag
def binned_datasets(user: User, lab: Lab) -> QuerySet[Dataset]:
    return reachable(user, Dataset, binned=True).filter(lab=lab).select_related("binned_by")
