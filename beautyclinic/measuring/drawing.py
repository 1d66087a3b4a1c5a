"""A measured photo as a picture for a report."""

import io

import numpy as np
from django.utils.translation import pgettext
from PIL import Image, ImageDraw

from beautyclinic.measuring import fonts, overlay
from beautyclinic.measuring.document import INK, MARK
from beautyclinic.measuring.measured import MeasuredFace
from beautyclinic.measuring.pairs import Pair
from scoring.landmarks import morph

DPI = 300
EARLIER, LATER = (47, 127, 209), (240, 110, 30)
_POINT, _LEADER = (255, 210, 74), (140, 150, 150)
_FINE = 2  # drawn this much larger, for smooth lines


def plain(measured: MeasuredFace) -> np.ndarray:
    return sided(measured.portrait(overlay.SIZE).pixels, measured.in_profile)


def marked(measured: MeasuredFace) -> np.ndarray:
    level = (
        morph.PROFILE_WINDOW.square(measured.level_frame)
        if measured.in_profile
        else morph.frame(measured.points, measured.setup)
    )
    matrix = level.matrix(overlay.SIZE)
    if measured.setup.mirrored:
        matrix[0] = [0, 0, overlay.SIZE] - matrix[0]
    marks, canvas = overlay.marks(measured, matrix), _Canvas(measured.portrait(overlay.SIZE).pixels)
    for line in (marks.midline, *(line for name in marks.always for line in marks.lines[name])):
        canvas.line(line, MARK, 2)
    for name in set(measured.movable) - measured.hidden:
        canvas.pen.circle(tuple(_FINE * matrix @ [*measured.points[name], 1]), 4 * _FINE, _POINT)
    for label in marks.labels if measured.in_profile else ():
        canvas.line(label.leader, _LEADER, 1)
        figure = f"{measured.readings.index(label.reading) + 1}:  {label.figure}"  # the table has its name
        canvas.text(figure, label.x, label.leader[1], "lm" if label.x < overlay.SIZE / 2 else "rm")
    return sided(canvas.pixels, measured.in_profile)


def outlined(pair: Pair) -> np.ndarray:
    """Both outlines of a profile, on the later photo."""
    canvas = _Canvas(pair.portrait(True, overlay.SIZE).pixels // 2 + 127)
    for outline, colour in zip(pair.outlines, (EARLIER, LATER), strict=True):
        canvas.line(overlay.smooth(outline * overlay.SIZE), colour, 4)
    return canvas.pixels


def sided(pixels: np.ndarray, in_profile: bool) -> np.ndarray:
    if in_profile:
        return pixels
    canvas = _Canvas(pixels)
    canvas.text(pgettext("the patient's right, on a photo", "R"), 24, 48, "lm")
    canvas.text(pgettext("the patient's left, on a photo", "L"), overlay.SIZE - 24, 48, "rm")
    return canvas.pixels


def for_print(pixels: np.ndarray, kind: str) -> bytes:
    options = {"compression": "tiff_lzw"} if kind == "tiff" else {"compress_level": 2}
    Image.fromarray(pixels).save(saved := io.BytesIO(), kind, dpi=(DPI, DPI), **options)
    return saved.getvalue()


class _Canvas:
    def __init__(self, pixels: np.ndarray) -> None:
        self._image = Image.fromarray(pixels).resize((overlay.SIZE * _FINE,) * 2, Image.Resampling.NEAREST)
        self.pen = ImageDraw.Draw(self._image)

    def line(self, line: overlay.Line, colour: tuple[int, int, int], width: int) -> None:
        self.pen.line([_FINE * number for number in line], colour, width * _FINE, "curve")

    def text(self, text: str, x: float, y: float, anchor: str) -> None:
        place, font = (_FINE * x, _FINE * y), fonts.for_pictures(34 * _FINE)
        left, top, right, bottom = self.pen.textbbox(place, text, font, anchor)
        self.pen.rounded_rectangle((left - 14, top - 14, right + 14, bottom + 14), 10, "white")
        self.pen.text(place, text, INK, font, anchor)

    @property
    def pixels(self) -> np.ndarray:
        return np.array(self._image.reduce(_FINE))
