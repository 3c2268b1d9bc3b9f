"""Mail, where the server has been given a way to send it."""

import logging

from django.conf import settings
from django.core.mail import send_mail


def mail_is_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def try_to_mail(address: str, subject: str, text: str) -> bool:
    """Whether it was handed to the mail server. Nothing may depend on that."""
    if not (address and mail_is_set_up()):
        return False
    try:
        return bool(send_mail(" ".join(subject.split()), text, None, [address]))
    except OSError as error:
        logging.getLogger(__name__).warning("Mail could not be sent: %s", error)
        return False
