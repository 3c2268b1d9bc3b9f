"""The one Celery task, and the sweep that makes up for lost messages and lost workers."""

import logging
import os
import time
from collections.abc import Sequence

from django.db import DatabaseError, close_old_connections

from webapp.jobs.broker import WAKE_TASK, app, wake
from webapp.jobs.models import Job, JobState
from webapp.jobs.running import release_stale, worker_name
from workers.handlers import run_queue

SWEEP_EVERY_S = 10


@app.task(name=WAKE_TASK)
def work_through(queue: str) -> None:
    close_old_connections()
    run_queue(queue, worker_name(os.getpid()))


def sweep(queues: Sequence[str]) -> None:
    release_stale()
    jobs = Job.objects.filter(queue__in=queues)
    # A busy worker looks at its queue again by itself.
    if jobs.filter(state=JobState.RUNNING, worker=worker_name(os.getpid())).exists():
        return
    for queue in jobs.filter(state=JobState.QUEUED).values_list("queue", flat=True).distinct():
        wake(queue)


def sweep_forever(queues: Sequence[str]) -> None:
    while True:
        try:
            close_old_connections()
            sweep(queues)
        except DatabaseError as error:
            logging.getLogger(__name__).warning("The sweep cannot reach the database: %s", error)
        time.sleep(SWEEP_EVERY_S)
