"""What the review API's views share."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from webapp.accounts.models import User
from webapp.api import GatedView
from webapp.discs.models import Disc
from webapp.reviews.cases import Outcome
from webapp.reviews.status import status_of

MAX_TEXT = 5000
MAX_SELECTION = 20_000

documented = extend_schema(responses=OpenApiTypes.OBJECT, tags=["review"])


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**63 - 1, **options)


class MemberField(serializers.PrimaryKeyRelatedField):
    """Of a lab that the user is in too, so that no refusal names a stranger."""

    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=id_field(), **options)

    def get_queryset(self) -> Any:
        user = self.context["request"].user
        return User.objects.filter(memberships__lab__memberships__user=user).distinct()


class DiscReviewView(GatedView[Disc]):
    model = Disc
    serializer_class: Any = None

    def status(self) -> Response:
        return Response(status_of(self.target, self.user))


def outcome_response(outcome: Outcome) -> Response:
    skipped = [{"disc": disc.pk, "reason": reason} for disc, reason in outcome.skipped]
    return Response({"done": outcome.done, "skipped": skipped})
