"""The clinic's own name and logo."""

import io
from typing import IO

from django.db import transaction
from django.utils.translation import gettext
from PIL import Image, ImageOps

from beautyclinic.accounts import audit
from beautyclinic.accounts.messages import Did
from beautyclinic.accounts.models import Clinic, User
from beautyclinic.errors import Refused

LOGO_SIZE = (480, 160)
MOST_MEGAPIXELS = 25


def clinic() -> Clinic:
    return Clinic.objects.first() or Clinic(pk=1)


@transaction.atomic
def save_clinic(*, actor: User, clinic: Clinic) -> None:
    clinic.save()
    audit.record(actor, Did.CHANGED_CLINIC())


def as_logo(file: IO[bytes]) -> bytes:
    """Drawn anew, so that nothing but its pixels is served."""
    refusal = gettext("A logo is a PNG, JPEG or WebP picture of up to {megapixels} megapixels.")
    try:
        with Image.open(file, formats=("PNG", "JPEG", "WEBP")) as image:
            if image.width * image.height > MOST_MEGAPIXELS * 10**6:
                raise ValueError
            logo = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise Refused(refusal.format(megapixels=MOST_MEGAPIXELS)) from error
    logo.thumbnail(LOGO_SIZE)
    logo.info.clear()
    logo.save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()
