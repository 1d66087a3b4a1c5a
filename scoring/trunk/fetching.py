"""Fetches one tower's tensors from a checkpoint on the hub, without the rest of that file."""

import io
import json
import os
from pathlib import Path
from typing import IO

from tqdm import tqdm

_CHUNK = 2**20


class NoRanges(Exception):
    """The hub, or a mirror of it, serves only whole files."""


def fetch_part(repository: str, revision: str, name: str, prefix: str, target: Path) -> None:
    """Writes the tensors whose names have the prefix, without it, to a file. It carries on after a stop."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_url

    url = hf_hub_url(repository, name, revision=revision)
    length = int.from_bytes(_read(url, 0, 8), "little")
    own = {
        key.removeprefix(prefix): one
        for key, one in json.loads(_read(url, 8, 8 + length)).items()
        if key.startswith(prefix)
    }
    # A checkpoint's tensors are in the order of their names, so a tower's lie together.
    first, last = (edge(offset for one in own.values() for offset in one["data_offsets"]) for edge in (min, max))
    moved = {
        key: one | {"data_offsets": [offset - first for offset in one["data_offsets"]]} for key, one in own.items()
    }
    header = json.dumps(moved).encode()
    header += b" " * (-len(header) % 8)
    with target.open("ab") as file:
        if file.tell() < 8 + len(header):
            file.truncate(0)
            file.write(len(header).to_bytes(8, "little") + header)
            file.flush()
        done = target.stat().st_size - 8 - len(header)
        if first + done < last:
            with tqdm(total=last - first, initial=done, unit="B", unit_scale=True, mininterval=1) as bar:
                _copy(url, 8 + length + first + done, 8 + length + last, file, bar)


def _read(url: str, start: int, end: int) -> bytes:
    _copy(url, start, end, content := io.BytesIO())
    return content.getvalue()


def _copy(url: str, start: int, end: int, file: IO[bytes], bar: tqdm | None = None) -> None:
    from huggingface_hub import constants, get_session

    headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
    with get_session().stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
    ) as reply:
        reply.raise_for_status()
        if reply.status_code != 206:
            raise NoRanges
        for chunk in reply.iter_bytes(_CHUNK):
            file.write(chunk)
            if bar is not None:
                bar.update(len(chunk))
