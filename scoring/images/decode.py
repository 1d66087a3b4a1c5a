"""An image file in, upright sRGB pixels out. Training and scoring share this path."""

import io
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from scoring.findings import Defect, UnusablePhoto
from scoring.images import dicom, jpeg, png, sketch_mark
from scoring.images.colours import described, in_srgb
from scoring.images.damage import parsing
from scoring.images.lens import Lens, lens_in
from scoring.images.raw import is_raw
from scoring.images.shrinking import shrunk
from scoring.messages import Says

MAX_BYTES = 200 * 1024**2
MAX_PIXELS = 210_000_000
WORKING_SIDE = 2048
FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP")
SUFFIXES = {f".{ending}" for ending in "jpg jpeg jpe jfif png heic heif hif avif webp tif tiff bmp dcm".split()}
_FIRST_DIGITAL_YEAR = 1990

pillow_heif.register_heif_opener(thumbnails=False)
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


@dataclass(frozen=True)
class Picture:
    pixels: np.ndarray  # height x width x RGB, at most WORKING_SIDE long
    scale: float  # pixels here per pixel of the upright original


class _Metadata(NamedTuple):
    orientation: int = 1
    lens: Lens = Lens()
    taken: date | None = None


def identify(file: IO[bytes]) -> str:
    """The format, from the header alone, so that a web process can refuse a file without decoding it."""
    with _opened(file) as image:
        described(image, file)
        return "DICOM" if dicom.is_dicom(file) else "JPEG" if image.format == "MPO" else str(image.format)


def read_lens(file: IO[bytes]) -> Lens:
    """Without decoding the pixels."""
    with _opened(file) as image:
        return _metadata(image, file).lens


def day_taken(file: IO[bytes]) -> date | None:
    with _opened(file) as image:
        return _metadata(image, file).taken


def decode(file: IO[bytes], side: int = WORKING_SIDE) -> Picture:
    try:
        return _decoded(file, side)
    except UnusablePhoto as refusal:
        file.seek(0)
        if refusal.code != Defect.UNREADABLE.code or file.read(2) != jpeg.START:
            raise
        content = jpeg.up_to_its_end(jpeg.START + file.read())
        one, other = (_decoded(io.BytesIO(content + gap + jpeg.END), WORKING_SIDE) for gap in (b"", jpeg.FILLER))
        if not np.array_equal(one.pixels, other.pixels):
            raise
        return one if side == WORKING_SIDE else _decoded(io.BytesIO(content + jpeg.END), side)


def _decoded(file: IO[bytes], side: int) -> Picture:
    with _opened(file) as image:
        long_side, orientation, colours = max(image.size), _metadata(image, file).orientation, described(image, file)
        pixels = np.asarray(in_srgb(shrunk(image, file, orientation, side), colours))
    if sketch_mark.is_marked(pixels):
        raise UnusablePhoto(Defect.SKETCH)
    return Picture(pixels, max(pixels.shape[:2]) / long_side)


def decode_path(path: Path) -> Picture:
    try:
        with path.open("rb") as file:
            return decode(file)
    except OSError as error:
        raise UnusablePhoto(Defect.UNREADABLE, Says.FILE_UNOPENABLE(cause=error.strerror)) from error


def encode(pixels: np.ndarray, kind: str = "JPEG", side: int = WORKING_SIDE) -> bytes:
    """Pixels alone: no metadata of the original can reach a derived file."""
    image = Image.fromarray(pixels)
    image.thumbnail((side, side))
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=90, compress_level=3)
    return buffer.getvalue()


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[Image.Image]:
    if file.seek(0, os.SEEK_END) > MAX_BYTES:
        raise UnusablePhoto(Defect.TOO_LARGE)
    if is_raw(file):
        raise UnusablePhoto(Defect.UNSUPPORTED_FORMAT, Says.PHOTO_IS_RAW())
    with dicom.image(file, MAX_PIXELS) if dicom.is_dicom(file) else _header(file) as image:
        if image.width * image.height > MAX_PIXELS:
            raise UnusablePhoto(Defect.TOO_LARGE)
        yield image


def _header(file: IO[bytes]) -> Image.Image:
    with parsing(pixels=min(_webp_pixels(file.read(30)), MAX_PIXELS)):
        try:
            return Image.open(file, formats=FORMATS)
        except UnidentifiedImageError as error:
            raise UnusablePhoto(Defect.UNSUPPORTED_FORMAT) from error
        except Image.DecompressionBombError as error:
            raise UnusablePhoto(Defect.TOO_LARGE) from error


def _webp_pixels(start: bytes) -> int:
    """WebP's decoder alone makes room for them as it opens the file."""
    bits = int.from_bytes(start[20:], "little")
    match start[8:16]:
        case b"WEBPVP8 ":
            return (bits >> 48 & 0x3FFF) * (bits >> 64 & 0x3FFF)
        case b"WEBPVP8L":
            return (bits >> 8 & 0x3FFF) * (bits >> 22 & 0x3FFF)
        case b"WEBPVP8X":
            return (bits >> 32 & 0xFFFFFF) * (bits >> 56 & 0xFFFFFF)
    return 0


def _metadata(image: Image.Image, file: IO[bytes]) -> _Metadata:
    """As much as can be read: a fault in it is no reason to refuse whole pixels."""
    found = _Metadata()
    with suppress(UnusablePhoto), parsing(TypeError, LookupError), warnings.catch_warnings(action="ignore"):
        exif = png.exif(image, file) if image.format == "PNG" else image.getexif()
        orientation = exif.get(ExifTags.Base.Orientation)
        found = found._replace(orientation=orientation if isinstance(orientation, int) else 1)
        tags = exif.get_ifd(ExifTags.IFD.Exif)
        found = found._replace(lens=lens_in(exif.get(ExifTags.Base.Model), tags), taken=_day_taken(tags))
    return found


def _day_taken(tags: Mapping[int, object]) -> date | None:
    """Not by a clock that was never set, which starts at a new year's midnight."""
    try:
        moment = datetime.strptime(re.sub(r"\D", "", str(tags[ExifTags.Base.DateTimeOriginal]))[:14], "%Y%m%d%H%M%S")
    except (KeyError, ValueError):
        return None
    unset = moment.year < _FIRST_DIGITAL_YEAR or (moment.month, moment.day, moment.hour) == (1, 1, 0)
    return None if unset else moment.date()
