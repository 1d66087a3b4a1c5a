"""Which of an import's files are photos, and what they say of themselves."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto
from pathlib import PurePosixPath
from typing import IO

from beautyclinic import files
from beautyclinic.errors import Refused
from beautyclinic.imports.attribution import Attribution
from beautyclinic.imports.messages import Says
from beautyclinic.imports.sources import Entry
from beautyclinic.patients.intakes import photo_trace, record_trace
from scoring.findings import Defect, UnusablePhoto
from scoring.images import dicom
from scoring.images.decode import day_taken, decode, encode, identify
from scoring.messages import Says as PhotoSays
from scoring.text import Message, Text
from training.progress import Progress
from training.sheets.lines import Line
from training.sheets.names import is_photo_name

THUMBNAIL_SIDE, MOST_THUMBNAILS = 112, 20_000


class Depth(Enum):
    HEADERS = auto()
    PIXELS = auto()
    THUMBNAILS = auto()


@dataclass(frozen=True, slots=True)
class Found:
    entry: Entry
    format: str
    sha256: str
    line: Line | None
    subject: dicom.Subject | None
    taken: date | None  # looked up only where its line has no date
    thumbnail: str  # a JPEG, in base 64


@dataclass
class Scan:
    found: list[Found] = field(default_factory=list)
    refusals: list[dict[str, Text]] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # the names of what is no photo
    traces: set[str] = field(default_factory=set)  # of the refused files too


def scan(entries: list[Entry], attribution: Attribution, depth: Depth, progress: Progress) -> Scan:
    result = Scan()
    for index, entry in enumerate(entries):
        progress(Says.IMPORT_CHECKING(), index / len(entries))
        line = attribution.lines.get(entry.name)
        try:
            with _within_memory(), entry.open() as file:
                kind, sha256, subject = identify(file), files.sha256(file), dicom.subject(file)
                result.traces.add(photo_trace(sha256))
                line = line or _line_from(subject)
                taken = None if line and line.visit_date else subject.taken if subject else day_taken(file)
                thumbnail = _looked_at(file, depth, len(result.found))
        except OSError as error:
            raise Refused(Says.IMPORT_FILE_UNREADABLE(file=entry.name, cause=error.strerror)) from error
        except UnusablePhoto as refusal:
            if (line and line.row) or is_photo_name(entry.name) or _is_a_photo_all_the_same(refusal):
                result.refusals.append({"file": entry.name, "code": refusal.code, "message": refusal.message})
            else:
                result.others.append(entry.name)
        else:
            if line is None and (complaint := attribution.complaint(entry)):
                raise Refused(complaint)
            result.found.append(Found(entry, kind, sha256, line, subject, taken, thumbnail))
        result.traces.add(record_trace(line.record_number if line else record_named_by(entry)))
    if not result.found and not result.refusals:
        raise Refused(Says.IMPORT_NO_PHOTOS())
    return result


def record_named_by(entry: Entry) -> str:
    return PurePosixPath(entry.name).stem[:80]


def _looked_at(file: IO[bytes], depth: Depth, shown: int) -> str:
    """A small decoding reads every byte too."""
    if depth is Depth.HEADERS:
        return ""
    pixels = decode(file, THUMBNAIL_SIDE).pixels
    return base64.b64encode(encode(pixels)).decode() if depth is Depth.THUMBNAILS and shown < MOST_THUMBNAILS else ""


def _is_a_photo_all_the_same(refusal: UnusablePhoto) -> bool:
    named = isinstance(refusal.message, Message) and refusal.message in (
        PhotoSays.PHOTO_IS_RAW(),
        PhotoSays.PHOTO_IS_HDR(),
    )
    return named or refusal.code == Defect.UNREADABLE.code


@contextmanager
def _within_memory() -> Iterator[None]:
    """One photo that this machine cannot hold does not stop the others."""
    try:
        yield
    except MemoryError as error:
        raise UnusablePhoto(Defect.TOO_LARGE, Says.IMPORT_OUT_OF_MEMORY()) from error


def _line_from(subject: dicom.Subject | None) -> Line | None:
    if subject is None or not subject.record_number:
        return None
    return Line(0, subject.record_number[:100], subject.name[:200], subject.birth_date, sex=subject.sex)
