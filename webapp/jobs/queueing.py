"""Asking for work."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.accounts.models import User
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


def retry(jobs: QuerySet[Job]) -> int:
    """Queue those that failed or were cancelled again."""
    stopped = jobs.filter(state__in=[JobState.FAILED, JobState.CANCELLED])
    queues = set(stopped.values_list("queue", flat=True))
    count = stopped.update(
        state=JobState.QUEUED, stage="", progress=0, crashes=0, error="", finished_at=None
    )
    for queue in queues:
        transaction.on_commit(partial(wake, queue))
    return count


def cancel(jobs: QuerySet[Job]) -> int:
    """A running job stops at its next report, and stores nothing."""
    return jobs.filter(state__in=UNFINISHED).update(
        state=JobState.CANCELLED, finished_at=timezone.now()
    )
