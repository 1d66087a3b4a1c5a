"""Prints a document as a PDF, with names in any common script."""

import io
import tempfile
from pathlib import Path

import pymupdf_fonts
from fpdf import FPDF, FontFace

from beautyclinic.measuring.document import INK, LINE, MARK, MUTED, Document, Pictures, Table, Text
from beautyclinic.measuring.fonts import CJK_FONT

MARGIN, GAP, LOGO_HEIGHT = 16, 4, 10


def print_document(document: Document, more_fonts: list[Path]) -> bytes:
    with tempfile.NamedTemporaryFile(suffix=".ttf") as fira:  # the shaper reads fonts only from files
        fira.write(pymupdf_fonts.myfont("figo"))
        fira.flush()
        pages = _Pages(document, [Path(fira.name), CJK_FONT, *more_fonts])
        for block in document.blocks:
            match block:
                case Text():
                    pages.print_text(block)
                case Pictures():
                    pages.print_pictures(block)
                case Table():
                    pages.print_table(block)
        return bytes(pages.output())


class _Pages(FPDF):
    def __init__(self, document: Document, fonts: list[Path]) -> None:
        super().__init__(format="A4")
        text = (
            document.clinic
            + document.footer
            + "".join(block.text for block in document.blocks if isinstance(block, Text))
        )
        for index, path in enumerate(fonts):
            if index == 0 or self._printable(text) != text:  # a CJK font takes seconds to load
                self.add_font(f"font{index}", fname=path)
        self.set_fallback_fonts(list(self.fonts)[1:])
        self._footer = self._printable(document.footer[:70])
        self._page_label = self._printable(document.page_label)
        self.set_margins(MARGIN, MARGIN)
        self.set_text_shaping(True)
        self.alias_nb_pages("")  # or a name that held the placeholder would be rewritten
        self.add_page()
        if document.logo:
            self.image(
                io.BytesIO(document.logo), self.w - MARGIN - 30, MARGIN - 6, 30, LOGO_HEIGHT, keep_aspect_ratio=True
            )
        self.set_y(MARGIN - 6)
        self._style(10, MUTED)
        self.cell(0, LOGO_HEIGHT, self._printable(document.clinic), new_x="LMARGIN", new_y="NEXT")
        self.ln(2)

    def footer(self) -> None:
        self.set_y(-12)
        self._style(8, MUTED)
        self.cell(self.epw - 15, 4, self._footer)
        self.cell(15, 4, self._page_label.format(number=self.page_no()), align="R")

    def print_text(self, block: Text) -> None:
        self._style(block.size, block.colour)
        self.multi_cell(0, block.size * 0.5, self._printable(block.text), align="L", new_x="LMARGIN", new_y="NEXT")
        self.ln(1.5)

    def print_pictures(self, block: Pictures) -> None:
        width = (self.epw + GAP) / block.abreast - GAP
        height = width * block.tallness
        for start in range(0, len(block.captioned), block.abreast):
            if self.will_page_break(height + 8):
                self.add_page()
            top = self.y + 1
            for column, (caption, jpeg) in enumerate(block.captioned[start : start + block.abreast]):
                left = MARGIN + column * (width + GAP)
                self.image(io.BytesIO(jpeg), left, top, width, height, keep_aspect_ratio=True)
                self.set_xy(left, top + height + 1)
                self._style(8.5, MUTED)
                self.cell(width, 4, caption)
            self.set_xy(MARGIN, top + height + 6)

    def print_table(self, block: Table) -> None:
        if self.will_page_break(min(6 * len(block.rows), 80)):  # a short one stays whole
            self.add_page()
        self._style(8.5, INK)
        self.set_draw_color(*LINE)
        with self.table(
            col_widths=tuple(block.widths),
            borders_layout="HORIZONTAL_LINES",
            text_align="LEFT",
            line_height=5,
            headings_style=FontFace(color=MUTED),
        ) as table:
            for cells in block.rows:
                row = table.row(style=FontFace(color=MARK) if len(cells) == 1 else None)
                for cell in cells:
                    row.cell(cell, colspan=len(block.widths) // len(cells))
        self.ln(3)

    def _style(self, size: float, colour: tuple[int, int, int]) -> None:
        self.set_font("font0", size=size)
        self.set_text_color(*colour)

    def _printable(self, text: str) -> str:
        """A letter that no font has is spelled out, never dropped."""
        known = [getattr(font, "cmap", {}) for font in self.fonts.values()]
        return "".join(
            letter if letter.isspace() or any(ord(letter) in cmap for cmap in known) else f"[U+{ord(letter):04X}]"
            for letter in text
        )
