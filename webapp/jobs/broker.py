"""The Celery app. The web process only sends on it, by task name."""

import logging

from celery import Celery
from kombu.exceptions import OperationalError

WAKE_TASK = "latewood.run_queue"

app = Celery("latewood", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")


def wake(queue: str) -> None:
    """Tell a worker to look at the queue. If the broker is down, the sweep does so later."""
    try:
        app.send_task(WAKE_TASK, args=[str(queue)], queue=str(queue))
    except (OperationalError, OSError) as error:
        logging.getLogger(__name__).warning("The broker cannot be reached: %s", error)
