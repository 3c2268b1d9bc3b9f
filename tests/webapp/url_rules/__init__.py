"""Who may use each URL. Each module here has `RULES`, by URL name, for test_every_url.py."""

from dataclasses import dataclass

ANYONE = "anyone"
SIGNED_IN = "signed in"
"""Needs no role, and must show or change only what belongs to the user."""
SERVER_ADMIN = "server admin"
VIEWER, ANNOTATOR, REVIEWER, ADMIN = "viewer", "annotator", "reviewer", "admin"

THINGS = {}


def thing(make):
    """Lets rules name, as a URL's argument, what `make(world, user)` returns.

    The world is the cast with a `disc` that has files and rings. `user` will make the request.
    """
    THINGS[make.__name__] = make
    return make


@dataclass(init=False)
class Rule:
    """The URL's arguments, as names of things or as plain values, and who may use each method.

    No method that is left out may change anything.
    """

    arguments: tuple
    roles: dict

    def __init__(self, *arguments, **roles):
        self.arguments, self.roles = arguments, roles
