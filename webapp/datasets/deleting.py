"""Datasets in the bin."""

from django.db import transaction
from django.db.models import ProtectedError, RestrictedError
from django.utils import timezone

from webapp.accounts.models import User
from webapp.datasets.models import Dataset, Export
from webapp.errors import RefusedError
from webapp.jobs.models import Job
from webapp.jobs.queueing import cancel


@transaction.atomic
def bin_dataset(dataset: Dataset, user: User) -> None:
    cancel(Job.objects.filter(pk__in=Export.objects.filter(version__dataset=dataset).values("job")))
    Dataset.objects.filter(pk=dataset.pk).update(binned_at=timezone.now(), binned_by=user)


def restore_dataset(dataset: Dataset) -> None:
    Dataset.objects.filter(pk=dataset.pk).update(binned_at=None, binned_by=None)


def erase_dataset(dataset: Dataset) -> None:
    """Its versions and exports go. The discs stay, and can be erased in their turn."""
    try:
        dataset.delete()
    except (ProtectedError, RestrictedError) as error:
        raise RefusedError("A version of this dataset is in use, so it is kept.") from error
