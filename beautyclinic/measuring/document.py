"""What a report says, apart from how it is printed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from django.utils.translation import gettext

from scoring.images.decode import encode

Colour = tuple[int, int, int]
INK, MUTED, LINE, MARK = (30, 42, 43), (88, 102, 103), (217, 223, 221), (0, 150, 170)


@dataclass(frozen=True)
class Text:
    text: str
    size: float
    colour: Colour


@dataclass(frozen=True)
class Pictures:
    captioned: list[tuple[str, bytes]]
    abreast: int
    tallness: float  # height over width


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[str]]  # the first heads the table, and a row of one cell heads a group
    widths: Sequence[int]


@dataclass
class Document:
    footer: str
    clinic: str
    logo: bytes
    blocks: list[Text | Pictures | Table] = field(default_factory=list)
    incomplete: bool = False
    # Translated here, because the process that prints has no catalogue.
    page_label: str = field(default_factory=lambda: gettext("Page {number}"))

    def text(self, text: str, size: float = 9.5, colour: Colour = INK) -> None:
        self.blocks.append(Text(text, size, colour))

    def left_out(self, picture: str, cause: str) -> None:
        self.incomplete = True
        self.text(gettext("A picture is left out: {picture}. {cause}").format(picture=picture, cause=cause))

    def pictures(self, captioned: Iterable[tuple[str, np.ndarray]], abreast: int = 2, tallness: float = 1) -> None:
        self.blocks.append(
            Pictures([(caption, encode(pixels, side=1000)) for caption, pixels in captioned], abreast, tallness)
        )

    def table(self, rows: Sequence[Sequence[str]], widths: Sequence[int]) -> None:
        self.blocks.append(Table(rows, widths))
