"""Threads of comments, pinned to a place or a ring."""

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from webapp.accounts.access import reachable
from webapp.accounts.models import Role, User
from webapp.annotations.storing import lock_disc
from webapp.discs.models import Disc
from webapp.errors import RefusedError
from webapp.reviews.models import Comment, Review, Stage
from webapp.reviews.notices import COMMENT, News, send_news


def threads_of(disc: Disc, user: User) -> QuerySet[Comment]:
    threads = reachable(user, Comment).filter(disc=disc, thread=None)
    replies = Prefetch("replies", Comment.objects.select_related("author"))
    return threads.select_related("author", "resolved_by").prefetch_related(replies)


def pin_comment(
    disc: Disc, user: User, text: str, place_xy: list[float] | None = None, ring_id: str = ""
) -> Comment:
    """With neither a place nor a ring, it is about the whole disc."""
    sizes = disc.image.width_px or 0, disc.image.height_px or 0
    if place_xy and not all(-0.5 <= px <= size for px, size in zip(place_xy, sizes, strict=True)):
        raise RefusedError("A comment must be pinned inside the picture.")
    return _add(Comment(disc=disc, author=user, text=text, place_xy=place_xy, ring_id=ring_id))


def reply(to: Comment, user: User, text: str) -> Comment:
    return _add(Comment(disc=to.disc, thread_id=to.thread_id or to.pk, author=user, text=text))


@transaction.atomic
def _add(comment: Comment) -> Comment:
    disc = lock_disc(comment.disc_id)
    if disc.blind_trials.filter(stage=Stage.TRACING).exists():
        raise RefusedError("A disc takes no comments while it is traced blind.")
    comment.save()
    concerned = {disc.assignee_id}.union(
        disc.comments.values_list("author", flat=True),
        *Review.objects.filter(disc=disc).values_list("submitter", "reviewer"),
    )
    members = disc.project.lab.members(Role.ANNOTATOR).filter(pk__in=filter(None, concerned))
    send_news(comment.author, [News(each.pk, COMMENT, disc.pk) for each in members])
    return comment


def resolve(comment: Comment, user: User, *, resolved: bool) -> None:
    thread = Comment.objects.filter(pk=comment.thread_id or comment.pk)
    thread.filter(resolved_by__isnull=resolved).update(resolved_by=user if resolved else None)
