"""Every stored file goes through the default storage, under a name that says nothing."""

import hashlib
import uuid
from typing import IO

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage


def store(folder: str, content: bytes | File) -> str:
    name = uuid.uuid4().hex
    return default_storage.save(
        f"{folder}/{name[:2]}/{name}", ContentFile(content) if isinstance(content, bytes) else content
    )


def read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def discard(*names: str) -> None:
    for name in filter(None, names):
        default_storage.delete(name)


def sha256(file: IO[bytes]) -> str:
    running = hashlib.sha256()
    for chunk in File(file).chunks():
        running.update(chunk)
    return running.hexdigest()
