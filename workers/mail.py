"""Sending notices by mail, away from the request that caused them."""

from webapp.errors import RefusedError
from webapp.jobs.running import Attempt
from webapp.reviews.notices import mail_notices


def send_notices(attempt: Attempt) -> None:
    if unsent := mail_notices():
        raise RefusedError(f"The mail server did not take {unsent} of the messages.")
    with attempt.finishing():
        pass
