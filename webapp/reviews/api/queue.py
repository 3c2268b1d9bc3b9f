"""Your queue and your notices, from all your labs."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.access import signed_in
from webapp.reviews import notices, queue
from webapp.reviews.api.common import MAX_SELECTION, documented, id_field, outcome_response
from webapp.reviews.models import Notice, Task


def _valid(serializer: type[serializers.Serializer], values: Any) -> dict[str, Any]:
    checked = serializer(data=values)
    checked.is_valid(raise_exception=True)
    return checked.validated_data


class QueueFilter(serializers.Serializer):
    task = serializers.ChoiceField(Task.choices, required=False)


@documented
class QueueView(GenericAPIView):
    @extend_schema(parameters=[QueueFilter])
    def get(self, request: Request) -> Response:
        """The discs that wait for you, the oldest first."""
        user = signed_in(request)
        turns = queue.turns_of(user).filter(**_valid(QueueFilter, request.query_params))
        page: Any = self.paginate_queryset(turns.select_related("disc__project"))
        return self.get_paginated_response(queue.describe_turns(page, user))


class Confirmation(serializers.Serializer):
    revisions = serializers.ListField(child=id_field(), max_length=MAX_SELECTION)


@documented
class ConfirmView(GenericAPIView):
    @extend_schema(request=Confirmation)
    def post(self, request: Request) -> Response:
        """Accept revisions that change only the scale or dating of approved lines."""
        revision_ids = _valid(Confirmation, request.data)["revisions"]
        return outcome_response(queue.confirm_revisions(signed_in(request), revision_ids))


class NoticeSerializer(serializers.ModelSerializer):
    text = serializers.SerializerMethodField()
    actor = serializers.CharField(allow_null=True)

    class Meta:
        model = Notice
        fields = ["id", "disc", "subject", "text", "actor", "seen", "created_at"]

    def get_text(self, notice: Notice) -> str:
        return notices.words_of(notice)


class Seen(serializers.Serializer):
    up_to = id_field(help_text="The newest notice that you have seen.")


@extend_schema(tags=["review"])
class NoticesView(GenericAPIView):
    @extend_schema(responses=NoticeSerializer(many=True))
    def get(self, request: Request) -> Response:
        page = self.paginate_queryset(notices.notices_for(signed_in(request)))
        return self.get_paginated_response(NoticeSerializer(page, many=True).data)

    @extend_schema(request=Seen, responses={204: None})
    def post(self, request: Request) -> Response:
        """Mark notices as seen."""
        notices.mark_seen(signed_in(request), **_valid(Seen, request.data))
        return Response(status=status.HTTP_204_NO_CONTENT)


class MailChoice(serializers.Serializer):
    wanted = serializers.BooleanField()


class MailView(GenericAPIView):
    @extend_schema(request=MailChoice, responses={204: None}, tags=["review"])
    def put(self, request: Request) -> Response:
        """Ask for your notices by mail too, or stop them."""
        notices.wish_for_mail(request, **_valid(MailChoice, request.data))
        return Response(status=status.HTTP_204_NO_CONTENT)
