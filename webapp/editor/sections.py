"""Several discs in one image, each in its own box."""

from django.db import transaction

from webapp.accounts.models import User
from webapp.annotations.detections import queue_detection
from webapp.discs.models import Disc
from webapp.errors import RefusedError

SMALLEST_SIDE_PX = 32


@transaction.atomic
def box_section(disc: Disc, user: User, box_xyxy: list[int], name: str, new_disc: bool) -> Disc:
    """Give the box to a new disc of the same image, or to this one, and detect within it."""
    left, top, right, bottom = box_xyxy
    if right > (disc.image.width_px or 0) or bottom > (disc.image.height_px or 0):
        raise RefusedError("The box must lie inside the image.")
    if min(right - left, bottom - top) < SMALLEST_SIDE_PX:
        raise RefusedError(f"The box must be at least {SMALLEST_SIDE_PX} pixels each way.")
    if new_disc:
        disc = Disc.objects.create(
            project=disc.project, image=disc.image, site=disc.site, species=disc.species
        )
    disc.name, disc.box_xyxy, disc.outline_corrected = name, box_xyxy, False
    disc.save(update_fields=["name", "box_xyxy", "outline_corrected"])
    queue_detection(disc, user)
    return disc
