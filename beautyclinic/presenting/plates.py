"""Two visits' views as one figure for a paper or a talk. It holds no name, date or metadata."""

import io
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.utils.translation import gettext
from PIL import Image, ImageDraw

from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.errors import Refused
from beautyclinic.measuring import fonts
from beautyclinic.measuring.document import INK
from beautyclinic.measuring.drawing import for_print
from beautyclinic.patients.models import Purpose
from beautyclinic.presenting.messages import Did
from beautyclinic.presenting.visits import Compared
from scoring.images.decode import encode

KINDS = {
    "png": "image/png",
    "tiff": "image/tiff",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
}
_HEIGHT, _WIDTH, _GAP, _TITLE, _LETTERS = 896, 672, 20, 76, 40  # pixels
_SLIDE = (12_192_000, 6_858_000)  # 16:9, in PowerPoint's units


@dataclass(frozen=True)
class _Layout:
    size: tuple[int, int]
    pictures: list[tuple[int, int, np.ndarray]]  # with their top left corners
    titles: list[tuple[int, int, str]]


def plate(*, actor: User, compared: Compared, slots: Collection[str], kind: str, masked: bool) -> bytes:
    patient = compared.before.patient
    if Purpose.PUBLICATION not in patient.consents():
        raise Refused(gettext("A plate needs the patient's consent to publication."))
    pairs = [pair for slot, pair in compared.whole.items() if slot in slots]
    if not pairs:
        raise Refused(gettext("Choose at least one view that both visits have."))
    rows = [[pair[later].print(_HEIGHT, masked) for pair in pairs] for later in (0, 1)]
    layout = _laid_out(rows, compared.undated_titles)
    content = _slide(layout) if kind == "pptx" else for_print(_picture(layout), kind)
    audit.record(actor, Did.EXPORTED_MASKED_PLATE() if masked else Did.EXPORTED_PLATE(), patient.pk)
    return content


def _laid_out(rows: list[list[np.ndarray]], titles: list[str]) -> _Layout:
    """One view stands beside its later self, and several above theirs."""
    across, down = _WIDTH + _GAP, _TITLE + _HEIGHT
    starts = [(_GAP, 0), (_GAP + across, 0) if len(rows[0]) == 1 else (_GAP, down)]
    pictures = [
        (left + column * across, top + _TITLE, pixels)
        for (left, top), row in zip(starts, rows, strict=True)
        for column, pixels in enumerate(row)
    ]
    size = pictures[-1][0] + across, pictures[-1][1] + _HEIGHT + _GAP
    return _Layout(size, pictures, [(*start, title) for start, title in zip(starts, titles, strict=True)])


def _picture(layout: _Layout) -> np.ndarray:
    sheet = Image.new("RGB", layout.size, "white")
    for left, top, pixels in layout.pictures:
        sheet.paste(Image.fromarray(pixels), (left, top))
    for left, top, title in layout.titles:
        ImageDraw.Draw(sheet).text((left, top + _TITLE - 16), title, INK, fonts.for_pictures(_LETTERS), "ls")
    return np.asarray(sheet)


def _slide(layout: _Layout) -> bytes:
    """Each picture and title can be moved on its own."""
    import pptx

    deck = pptx.Presentation()
    deck.slide_width, deck.slide_height = map(pptx.util.Emu, _SLIDE)
    about = deck.core_properties
    about.author = about.last_modified_by = about.title = about.comments = ""
    about.created = about.modified = datetime(2000, 1, 1)
    shapes = deck.slides.add_slide(deck.slide_layouts.get_by_name("Blank")).shapes
    scale = 0.96 * min(np.divide(_SLIDE, layout.size))
    corner = (_SLIDE - scale * np.array(layout.size)) / 2

    def box(left: int, top: int, height: int) -> list[int]:
        return [round(length) for length in (*corner + scale * np.array([left, top]), scale * _WIDTH, scale * height)]

    for left, top, pixels in layout.pictures:
        shapes.add_picture(io.BytesIO(encode(pixels)), *box(left, top, _HEIGHT))
    for left, top, title in layout.titles:
        words = shapes.add_textbox(*box(left, top, _TITLE)).text_frame
        words.text, words.margin_left, words.margin_top, words.margin_bottom = title, 0, 0, 0
        words.word_wrap, words.paragraphs[0].runs[0].font.size = True, pptx.util.Emu(round(scale * 1.2 * _LETTERS))
    deck.save(saved := io.BytesIO())
    return saved.getvalue()
