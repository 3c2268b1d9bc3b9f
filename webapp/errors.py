"""Refusals whose message is written for the user."""

from rings.errors import RingsError


class RefusedError(RingsError):
    """A rule of the app forbids the request. The API answers 400."""


class ConflictError(RefusedError):
    """Someone else changed the thing first. The API answers 409."""
