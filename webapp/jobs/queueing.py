"""Asking for work."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.accounts.models import User
from webapp.errors import RefusedError
from webapp.jobs.broker import wake
from webapp.jobs.models import UNFINISHED, Job, JobState, Queue


def enqueue(
    kind: str,
    queue: Queue,
    *,
    lab_id: int,
    user: User,
    arguments: dict[str, Any] | None = None,
    disc_id: int | None = None,
    urgent: bool = False,
) -> Job:
    job = Job.objects.create(
        kind=kind,
        queue=queue,
        lab_id=lab_id,
        disc_id=disc_id,
        created_by=user,
        arguments=arguments or {},
        urgent=urgent,
    )
    transaction.on_commit(partial(wake, queue))
    return job


def retry(job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, state__in=[JobState.FAILED, JobState.CANCELLED])
    if not stopped.update(
        state=JobState.QUEUED, stage="", progress=0, crashes=0, error="", finished_at=None
    ):
        raise RefusedError("Only a failed or cancelled job can be tried again.")
    transaction.on_commit(partial(wake, job.queue))
    job.refresh_from_db()


def cancel(jobs: QuerySet[Job]) -> int:
    """A running job stops at its next report, and stores nothing."""
    return jobs.filter(state__in=UNFINISHED).update(
        state=JobState.CANCELLED, finished_at=timezone.now()
    )
