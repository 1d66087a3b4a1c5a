"""Files as responses, for the pages and the API."""

import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404

from beautyclinic.tables import write_csv, write_xlsx


def stored_file(name: str, content_type: str = "image/jpeg", download_as: str = "") -> FileResponse:
    if not name or not default_storage.exists(name):
        raise Http404
    return FileResponse(
        default_storage.open(name),
        content_type=content_type,
        as_attachment=bool(download_as),
        filename=download_as or "image",
    )


def written(write: Callable[[IO[bytes]], object], name: str) -> FileResponse:
    file = tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115 (the response closes it)
    write(file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name)


def table_download(rows: Iterable[list[Any]], name: str, kind: str) -> FileResponse:
    if kind not in ("csv", "xlsx"):
        raise Http404
    return written(partial(write_csv if kind == "csv" else write_xlsx, rows), f"{name}.{kind}")
