"""Blind double annotation."""

from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from rings.geometry.validation import MAX_BOUNDARIES, MAX_YEARS
from webapp.accounts.models import Role
from webapp.discs.api import ProjectBaseView, SelectionSerializer
from webapp.reviews import blind
from webapp.reviews.api.common import DiscReviewView, MemberField, documented, outcome_response
from webapp.reviews.cases import for_each_case, open_case
from webapp.reviews.status import trial_of


class BlindStart(SelectionSerializer):
    tracers = serializers.ListField(child=MemberField(), min_length=2, max_length=2)
    from_model = serializers.BooleanField(default=True, help_text="Else they begin with no rings.")


@documented
class TrialsView(ProjectBaseView):
    write_role = Role.REVIEWER

    def get(self, request: Request, pk: int) -> Response:
        """The project's blind tracings, the newest first, with their agreement once revealed."""
        trials: Any = self.paginate_queryset(blind.trials_of(self.target))
        return self.get_paginated_response([trial_of(each, self.user) for each in trials])

    @extend_schema(request=BlindStart)
    def post(self, request: Request, pk: int) -> Response:
        """Have two people trace each disc. The answer says which were skipped, and why."""
        body = self.validated(BlindStart)
        discs = self.discs(body.pop("discs"))
        return outcome_response(for_each_case(discs, self.user, partial(blind.start, **body)))


@documented
class HandInView(DiscReviewView):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Say that your tracing is complete. Once both have, each sees the other's."""
        with open_case(pk, self.user) as case:
            blind.hand_in(case)
        return self.status()


@documented
class EndView(DiscReviewView):
    write_role = Role.REVIEWER

    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """End blind tracing without a merge. The disc gets its earlier rings back."""
        with open_case(pk, self.user) as case:
            blind.end(case)
        return self.status()


class Merge(serializers.Serializer):
    choices = serializers.ListField(
        child=serializers.ChoiceField(blind.SIDES, allow_null=True),
        max_length=2 * (MAX_BOUNDARIES + MAX_YEARS),
        help_text="One for each row of the two revisions' comparison. Null leaves the ring out.",
    )
    rest = serializers.ChoiceField(
        blind.SIDES, default="first", help_text="Whose pith, defects, scale and dating to keep."
    )


@documented
class MergeView(DiscReviewView):
    @extend_schema(request=Merge)
    def post(self, request: Request, pk: int) -> Response:
        """Merge and submit. `cut_back` counts the rings that would have crossed a neighbour."""
        revision, mended = blind.merge(self.target, self.user, **self.validated(Merge))
        return Response({"revision": revision.pk, "cut_back": mended}, status.HTTP_201_CREATED)
