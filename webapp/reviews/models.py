"""What review keeps about a disc. All but comments is written while the disc's row is locked."""

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from webapp.accounts.models import LabOwned, User
from webapp.annotations.models import Revision
from webapp.discs.models import Disc


class Approval(models.Model):
    """Never changed or taken back. Later work is a later revision."""

    revision = models.OneToOneField(
        Revision, models.CASCADE, primary_key=True, related_name="approval"
    )
    traced_by = models.JSONField(help_text="Ids of those who made or submitted its lines.")
    approved_by = models.JSONField(help_text="Ids of those who accepted another's changes.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"approval of revision {self.revision_id}"


class Review(models.Model):
    disc = models.OneToOneField(Disc, models.CASCADE, primary_key=True, related_name="review")
    changes = models.JSONField(default=dict, help_text="By key: a ledger.Change not yet approved.")
    authors = models.JSONField(
        default=list, help_text="[user id, number of the revision that they first submitted]"
    )
    submitter = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reviewer = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="+", help_text="Asked before the others."
    )
    approval = models.ForeignKey(
        Approval, models.SET_NULL, null=True, related_name="+", help_text="The latest."
    )

    def __str__(self) -> str:
        return f"review of disc {self.disc_id}"


class Action(models.TextChoices):
    ASSIGNED = "assigned", "assigned it"
    SUBMITTED = "submitted", "submitted it"
    WITHDRAWN = "withdrawn", "withdrew it"
    ACCEPTED = "accepted", "accepted"
    REJECTED = "rejected", "rejected"
    CHANGES_REQUESTED = "changes_requested", "requested changes"
    APPROVED = "approved", "completed the approval"
    BLIND_STARTED = "blind_started", "started blind tracing"
    HANDED_IN = "handed_in", "handed in a blind tracing"
    BLIND_ENDED = "blind_ended", "ended blind tracing without a merge"


class Event(models.Model):
    disc = models.ForeignKey(Disc, models.CASCADE, related_name="review_events")
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=20, choices=Action)
    keys = models.JSONField(default=list, help_text="Of the changes accepted or rejected.")
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.user} {self.get_action_display()}"


class Task(models.TextChoices):
    FIX = "fix", "Changes requested"
    CHECK = "check", "Corrections to confirm"
    REVIEW = "review", "To review"
    CONFIRM = "confirm", "Scale or dating to confirm"
    MERGE = "merge", "To merge"
    SUBMIT = "submit", "To submit"
    BLIND = "blind", "To trace blind"
    TRACE = "trace", "To trace"


class Turn(LabOwned):
    """A disc in someone's queue. Dealt afresh whenever the disc, its project or its lab changes."""

    lab_lookup = "disc__project__lab"
    bin_lookups = ("disc__binned_at", "disc__project__binned_at")

    user = models.ForeignKey(User, models.CASCADE, related_name="turns", db_index=False)
    disc = models.ForeignKey(Disc, models.CASCADE, related_name="turns")
    task = models.CharField(max_length=10, choices=Task)
    since = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["user", "disc"], name="one_turn_a_disc")]

    def __str__(self) -> str:
        return f"{self.task} disc {self.disc_id}"


class Notice(LabOwned):
    """News for one person. It never says anything of the rings, which may be hidden from them."""

    lab_lookup = "disc__project__lab"
    bin_lookups = ("disc__binned_at", "disc__project__binned_at")

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    actor = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    subject = models.CharField(max_length=10, help_text="A key of notices.WORDS.")
    disc = models.ForeignKey(Disc, models.CASCADE, related_name="+")
    other_discs = models.PositiveIntegerField(default=0, help_text="In the same bulk action.")
    seen = models.BooleanField(default=False)
    to_mail = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.subject} disc {self.disc_id}"


class MailWish(models.Model):
    """This person wants their notices by mail too."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    site_url = models.CharField(max_length=300, help_text="As their browser reaches the server.")

    def __str__(self) -> str:
        return f"mail for {self.user}"


class Comment(LabOwned):
    """The first of a thread says where it is pinned and whether it is resolved."""

    lab_lookup = "disc__project__lab"
    bin_lookups = ("disc__binned_at", "disc__project__binned_at")

    disc = models.ForeignKey(Disc, models.CASCADE, related_name="comments")
    thread = models.ForeignKey("self", models.CASCADE, null=True, related_name="replies")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()
    place_xy = models.JSONField(null=True, help_text="In the image's pixels.")
    ring_id = models.TextField(blank=True, help_text="A boundary's id, or an absent year's.")
    resolved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    @classmethod
    def hidden_from(cls, user: User) -> Q:
        return Q(disc__in=unrevealed_tracings(user).values("trial__disc"))


class Stage(models.TextChoices):
    TRACING = "tracing", "Being traced"
    REVEALED = "revealed", "To merge"
    MERGED = "merged", "Merged"
    ENDED = "ended", "Ended"


OPEN_STAGES = (Stage.TRACING, Stage.REVEALED)


class BlindTrial(models.Model):
    """Two people trace one disc, and neither sees the other's work until both have handed in."""

    disc = models.ForeignKey(Disc, models.CASCADE, related_name="blind_trials")
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.TRACING, db_index=True)
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    from_model = models.BooleanField(help_text="Else they begin with no rings.")
    before = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    state_before = models.CharField(max_length=20)
    after_number = models.PositiveIntegerField(help_text="Later revisions belong to the trial.")
    agreement = models.JSONField(null=True, help_text="A pairing.Agreement, once revealed.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["disc"], condition=Q(stage__in=OPEN_STAGES), name="one_open_blind_trial"
            )
        ]

    def __str__(self) -> str:
        return f"blind tracing of disc {self.disc_id}"

    def get_absolute_url(self) -> str:
        first, second = (each.latest_id for each in self.tracings.all())
        query = {"first": first, "second": second}
        return reverse("reviews:compare", args=[self.disc_id], query=query)


class BlindTracing(models.Model):
    trial = models.ForeignKey(BlindTrial, models.CASCADE, related_name="tracings")
    tracer = models.ForeignKey(User, models.PROTECT, related_name="+")
    start = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    latest = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    handed_in = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"blind tracing by {self.tracer}"


def unrevealed_tracings(user: User) -> models.QuerySet[BlindTracing]:
    return BlindTracing.objects.filter(tracer=user, trial__stage=Stage.TRACING)


def hidden_revisions(user: User) -> Q:
    """A blind tracer sees their start and their own work. The rest of the lab sees what came
    before, so that nothing they export or build can carry one tracing to the other tracer."""
    in_trial = BlindTrial.objects.filter(
        stage=Stage.TRACING, disc=OuterRef("disc"), after_number__lt=OuterRef("number")
    )
    tracings = unrevealed_tracings(user)
    own = tracings.filter(
        Q(start=OuterRef("pk"))
        | Q(tracer=OuterRef("author"), trial__after_number__lt=OuterRef("number")),
        trial__disc=OuterRef("disc"),
    )
    return (Q(Exists(in_trial)) | Q(disc__in=tracings.values("trial__disc"))) & ~Q(Exists(own))
