"""The folder that holds all of a clinic's state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def create(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "tmp").mkdir(mode=0o700, exist_ok=True)


def secret(path: Path) -> str:
    """The key in this file, generated on first use."""
    if path.exists():  # perhaps on a read-only mount
        return path.read_text().strip()
    with FileLock(path.with_name(".keys.lock")):
        if not path.exists():
            partial = path.with_suffix(".partial")
            partial.touch(mode=0o600)
            with partial.open("w") as file:
                file.write(secrets.token_urlsafe(48))
                file.flush()
                os.fsync(file.fileno())  # photos are about to depend on it
            partial.replace(path)
    return path.read_text().strip()
