"""Background work. The row is the job; a message only wakes a worker."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from webapp.accounts.models import Lab, LabOwned, User


class Queue(models.TextChoices):
    """Each has workers of its own, so that long work never holds up short work."""

    LIGHT = "light"
    BULK = "bulk"
    DETECTION = "detection"
    TRAINING = "training"


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.QUEUED, JobState.RUNNING)


class Job(LabOwned):
    bin_lookups = ("disc__binned_at", "disc__project__binned_at")

    lab = models.ForeignKey(Lab, models.CASCADE, related_name="jobs")
    disc = models.ForeignKey("discs.Disc", models.CASCADE, null=True, related_name="jobs")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=40, help_text="A key of workers.handlers.HANDLERS.")
    queue = models.CharField(max_length=16, choices=Queue)
    urgent = models.BooleanField(default=False, help_text="Someone is watching: before batches.")
    arguments = models.JSONField(default=dict)

    state = models.CharField(max_length=16, choices=JobState, default=JobState.QUEUED)
    stage = models.CharField(max_length=80, blank=True)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    attempt = models.PositiveIntegerField(default=0, help_text="Counts claims; never reset.")
    crashes = models.PositiveIntegerField(default=0, help_text="Workers lost while running it.")
    worker = models.CharField(max_length=300, blank=True)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["queue", "lab"], condition=Q(state="queued"), name="waiting_jobs"),
            models.Index(fields=["state"], name="jobs_by_state"),
            models.Index(fields=["lab", "queue", "started_at"], name="last_turn_of_a_lab"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk} ({self.state})"

    @property
    def unfinished(self) -> bool:
        return self.state in UNFINISHED

    @property
    def stopped(self) -> bool:
        return self.state in (JobState.FAILED, JobState.CANCELLED)
