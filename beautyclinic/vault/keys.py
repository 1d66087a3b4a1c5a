"""The clinic's key. The database holds its fingerprint, so that a host with another key is stopped before it writes."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

from beautyclinic import home
from beautyclinic.errors import Refused

SHORTEST = 32


def secret() -> str:
    return _read(settings.KEY_FILE)


def derived(purpose: str) -> bytes:
    return hashlib.sha256(f"{purpose} {secret()}".encode()).digest()


def ensure(fingerprints: Any) -> None:
    """Makes the key of a new clinic, or checks an existing clinic's. `fingerprints` is that model's manager."""
    if not fingerprints.exists():
        home.secret(settings.KEY_FILE)
        fingerprints.get_or_create(pk=1, defaults={"digest": derived("fingerprint").hex()})
    if fingerprints.get().digest != derived("fingerprint").hex():
        raise Refused(
            f"{settings.KEY_FILE} is not the key of this clinic's database. Copy the clinic's own key file there."
        )


@cache
def _read(path: Path) -> str:
    try:
        text = path.read_text().strip()
    except OSError as error:
        raise Refused(
            f"The clinic's key, {path}, cannot be read: {error.strerror}. Its photos cannot be opened without it. "
            "Copy it from another of the clinic's hosts, or restore a backup into a new home."
        ) from error
    if len(text) < SHORTEST:
        raise Refused(f"{path} is too short to be a key. Make one with `openssl rand -base64 48`.")
    return text
