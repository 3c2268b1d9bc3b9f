"""Drafts: one person's unfinished changes to a disc, kept as differences from a revision."""

from django.db import models
from django.utils import timezone

from rings.geometry.ringset import Boundary, BoundaryKind
from webapp.accounts.models import User
from webapp.annotations.models import Revision
from webapp.discs.models import Disc
from webapp.fields import FlagsField, PointsField, SharesField


class Draft(models.Model):
    """Only its author sees it. Once finished it stays, without lines, as a record of the work."""

    disc = models.ForeignKey(Disc, models.CASCADE, related_name="drafts")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    uid = models.CharField(max_length=32, help_text="Chosen by the editor, which may be offline.")
    base = models.ForeignKey(Revision, models.RESTRICT, null=True, related_name="+")
    version = models.PositiveIntegerField(default=0)
    writer = models.CharField(max_length=32, help_text="The opening of the editor that saved last.")
    layout = models.JSONField(default=dict, help_text="All of the tracing but boundaries' points.")
    gestures = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    saved_at = models.DateTimeField(default=timezone.now)
    finished_as = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="drafts")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["disc", "author", "uid"], name="one_draft_an_id")
        ]

    def __str__(self) -> str:
        return f"draft {self.uid}"


class DraftBoundary(models.Model):
    """A boundary that the draft's base revision lacks, or has in another form."""

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="boundaries", db_index=False)
    uid = models.TextField()
    kind = models.CharField(max_length=16)
    points_xy = PointsField()
    confidence = SharesField()
    estimated = FlagsField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["draft", "uid"], name="one_boundary_an_id_in_a_draft")
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.uid}"

    def to_boundary(self) -> Boundary:
        kind = BoundaryKind(self.kind)
        return Boundary(kind, self.points_xy, self.confidence, self.estimated, self.uid)
