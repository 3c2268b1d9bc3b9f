"""Comments, their replies, and resolving them."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.api import GatedView
from webapp.discs.models import Disc
from webapp.reviews import comments
from webapp.reviews.api.common import MAX_TEXT
from webapp.reviews.models import Comment


class ReplySerializer(serializers.ModelSerializer):
    author = serializers.CharField(read_only=True)
    text = serializers.CharField(max_length=MAX_TEXT)

    class Meta:
        model = Comment
        fields = ["id", "author", "text", "created_at"]
        read_only_fields = ["created_at"]


class ThreadSerializer(ReplySerializer):
    place_xy = serializers.ListField(
        child=serializers.FloatField(), min_length=2, max_length=2, allow_null=True, default=None
    )
    ring_id = serializers.CharField(max_length=200, allow_blank=True, default="")
    resolved_by = serializers.CharField(read_only=True, allow_null=True)
    replies = ReplySerializer(many=True, read_only=True)

    class Meta(ReplySerializer.Meta):
        fields = [*ReplySerializer.Meta.fields, "place_xy", "ring_id", "resolved_by", "replies"]


@extend_schema(tags=["review"])
class ThreadsView(GatedView[Disc]):
    model = Disc
    serializer_class = ThreadSerializer
    pagination_class = None

    @extend_schema(responses=ThreadSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        threads = comments.threads_of(self.target, self.user)
        return Response(ThreadSerializer(threads, many=True).data)

    def post(self, request: Request, pk: int) -> Response:
        """Comment on a place, a ring, both, or the whole disc."""
        thread = comments.pin_comment(self.target, self.user, **self.validated(ThreadSerializer))
        return Response(ThreadSerializer(thread).data, status.HTTP_201_CREATED)


@extend_schema(tags=["review"])
class RepliesView(GatedView[Comment]):
    model = Comment
    serializer_class = ReplySerializer

    def post(self, request: Request, pk: int) -> Response:
        reply = comments.reply(self.target, self.user, **self.validated(ReplySerializer))
        return Response(ReplySerializer(reply).data, status.HTTP_201_CREATED)


class Resolution(serializers.Serializer):
    resolved = serializers.BooleanField()


class ResolveView(GatedView[Comment]):
    model = Comment

    @extend_schema(request=Resolution, responses={204: None}, tags=["review"])
    def patch(self, request: Request, pk: int) -> Response:
        """Resolve the comment's thread, or open it again."""
        comments.resolve(self.target, self.user, **self.validated(Resolution))
        return Response(status=status.HTTP_204_NO_CONTENT)
