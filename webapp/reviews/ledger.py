"""The rule of approval: each change is accepted by someone other than its maker."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from webapp.accounts.models import Role


@dataclass
class Change:
    """A part that differs from the last approved revision. People are user ids."""

    maker: int
    number: int
    """Of the revision that made it."""
    by_model: bool = False
    """The model drew it, and the maker answers for it by having submitted it."""
    private: bool = False
    """The maker added it and has not submitted it, so deleting it leaves nothing to review."""
    removed_from: int | None = None
    """For a removal, the id of a revision that has the part."""
    accepted_by: list[int] = field(default_factory=list)
    rejected_by: list[int] = field(default_factory=list)


def one_of_each_standing(changes: Iterable[Change]) -> Iterable[Change]:
    """Most of a disc's changes have the same maker and verdicts, and so the same judges."""
    return {
        (each.maker, each.number, *each.accepted_by, None, *each.rejected_by): each
        for each in changes
    }.values()


class Jury:
    """Who may judge a disc's changes, and how many must."""

    def __init__(self, roles: Mapping[int, str], approvals: int, authors: dict[int, int]) -> None:
        """`authors` gives, for each who has submitted the disc, the first revision they sent."""
        self.workers = {user for user, role in roles.items() if role != Role.VIEWER}
        self.reviewers = {user for user, role in roles.items() if role in Role.REVIEWER.and_above}
        self.approvals = approvals
        self.authors = authors

    def judges(self, change: Change) -> set[int]:
        """Reviewers, and an author for a reviewer's correction. Where a lab has too few of those,
        its annotators stand in, so that it never deadlocks."""
        others = self.workers - {change.maker}
        regular = others & self.reviewers
        if change.maker in self.reviewers:
            regular |= others & {
                author for author, number in self.authors.items() if change.number > number
            }
        return regular if len(regular.union(change.accepted_by)) >= self.approvals else others

    def needed(self, change: Change) -> int:
        """A lab of two has one approval to give, even if the project asks for two."""
        return max(1, min(self.approvals, len(self.judges(change).union(change.accepted_by))))

    def objectors(self, change: Change) -> set[int]:
        return self.workers.intersection(change.rejected_by)

    def settled(self, change: Change) -> bool:
        return not self.objectors(change) and len(change.accepted_by) >= self.needed(change)

    def awaits(self, change: Change, user: int) -> bool:
        """Whether the user may judge it and has not."""
        return user in self.judges(change) - {*change.accepted_by, *change.rejected_by}
