"""Which revisions a user may see. Every page, API view and download asks here.

`access.fetch(user, Revision, pk)` obeys the same rules, which are `models.HIDING_RULES`.
"""

from collections.abc import Iterable

from django.db.models import Max, QuerySet

from webapp.accounts.access import reachable
from webapp.accounts.models import User
from webapp.annotations.models import Revision
from webapp.discs.models import Disc


def visible_revisions(user: User) -> QuerySet[Revision]:
    return reachable(user, Revision).select_related("author")


def shown_revisions(user: User, discs: Iterable[Disc]) -> dict[int, Revision]:
    """By disc id: the current revision or, where that is hidden, the latest that is not."""
    current = {disc.pk: disc.current_revision_id for disc in discs if disc.current_revision_id}
    visible = visible_revisions(user).order_by()
    shown = {each.disc_id: each for each in visible.filter(pk__in=current.values())}
    if hidden := current.keys() - shown.keys():
        others = visible.filter(disc__in=hidden, is_proposal=False)
        latest = others.values("disc").annotate(latest=Max("pk")).values("latest")
        shown |= {each.disc_id: each for each in visible.filter(pk__in=latest)}
    return shown


def shown_revision(user: User, disc: Disc) -> Revision | None:
    return shown_revisions(user, [disc]).get(disc.pk)


def shown_proposal(user: User, disc: Disc) -> Revision | None:
    if disc.proposal_id is None:
        return None
    return visible_revisions(user).filter(pk=disc.proposal_id).first()
