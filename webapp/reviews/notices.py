"""News for the bell, and by mail for those who ask."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from webapp.accounts.access import reachable
from webapp.accounts.models import User
from webapp.jobs.models import Queue
from webapp.jobs.queueing import enqueue
from webapp.reviews.models import MailWish, Notice, Task

MAIL = "mail-notices"
APPROVED, COMMENT = "approved", "comment"
WORDS = {
    Task.TRACE: "{discs}: assigned to you",
    Task.BLIND: "{discs}: for you to trace blind",
    Task.MERGE: "{discs}: both blind tracings are in",
    Task.SUBMIT: "{discs}: changed since approval, and not submitted",
    Task.REVIEW: "{discs}: waiting for your review",
    Task.CHECK: "{discs}: corrections for you to confirm",
    Task.CONFIRM: "{discs}: scale or dating for you to confirm",
    Task.FIX: "{discs}: changes requested",
    APPROVED: "{discs}: approved",
    COMMENT: "{discs}: a new comment",
}


class News(NamedTuple):
    user_id: int
    subject: str
    disc_id: int


def words_of(notice: Notice) -> str:
    others = f" and {notice.other_discs:,} more" if notice.other_discs else ""
    return WORDS[notice.subject].format(discs=f"{notice.disc}{others}")


def notices_for(user: User) -> QuerySet[Notice]:
    return reachable(user, Notice).filter(user=user).select_related("disc", "actor")


def mail_is_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def wish_for_mail(user: User, site_url: str | None) -> None:
    """With no address of the site, stop the mail."""
    if site_url is None:
        MailWish.objects.filter(user=user).delete()
    else:
        MailWish.objects.update_or_create(user=user, defaults={"site_url": site_url.rstrip("/")})


@transaction.atomic
def send_news(actor: User | None, news: Iterable[News]) -> None:
    """One notice for each person and subject, however many discs. Nobody hears of their own act."""
    discs = defaultdict(list)
    for each in news:
        if actor is None or each.user_id != actor.pk:
            discs[each.user_id, each.subject].append(each.disc_id)
    if not discs:
        return
    wishes = MailWish.objects.filter(user__in={user for user, _ in discs}).exclude(user__email="")
    by_mail = set(wishes.values_list("user", flat=True)) if mail_is_set_up() else set()
    notices = Notice.objects.bulk_create(
        Notice(
            user_id=user,
            actor=actor,
            subject=subject,
            disc_id=ids[0],
            other_discs=len(ids) - 1,
            to_mail=user in by_mail,
        )
        for (user, subject), ids in discs.items()
    )
    if first := next((each for each in notices if each.to_mail), None):
        enqueue(MAIL, Queue.LIGHT, lab_id=first.disc.project.lab_id, user=actor or first.user)


def mail_notices() -> None:
    """One message a person, with all that they have neither seen nor been sent."""
    unsent = Notice.objects.filter(to_mail=True, seen=False)
    for wish in MailWish.objects.filter(user__in=unsent.values("user")).select_related("user"):
        # Claimed one by one, so that two workers send no notice twice.
        notices = [
            each
            for each in notices_for(wish.user).filter(to_mail=True, seen=False).reverse()
            if unsent.filter(pk=each.pk).update(to_mail=False)
        ]
        if not notices:
            continue
        lines = [" ".join(words_of(each).split()) for each in notices]
        queue_url = wish.site_url + reverse("reviews:queue")
        body = "\n".join([*lines, "", f"Your queue, where you can also stop these: {queue_url}"])
        try:
            send_mail(f"Latewood: {lines[-1]}", body, None, [wish.user.email])
        except OSError:
            Notice.objects.filter(pk__in=[each.pk for each in notices]).update(to_mail=True)
            raise
