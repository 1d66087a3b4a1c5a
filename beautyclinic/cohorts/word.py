"""A cohort's methods, tables and figures as a Word file."""

import io
import re
from collections.abc import Sequence
from typing import IO, Any

import docx
from django.utils import timezone
from django.utils.translation import gettext
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from beautyclinic.cohorts import figures
from beautyclinic.cohorts.paper import Paper
from beautyclinic.measuring.drawing import for_print

_PAGE, _MARGIN = (210, 297), 20
_PATIENT_WIDTHS, _OUTCOME_WIDTHS = (100, 70), (41, 10, 22, 22, 29, 14, 18, 14)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_docx(paper: Paper, file: IO[bytes]) -> None:
    document = _blank()
    for caution in paper.cautions:
        _write(document.add_paragraph(), caution).bold = True
    document.add_heading(gettext("Methods"), 2)
    for text in paper.methods:
        _write(document.add_paragraph(), text)
    _table(document, gettext("Table 1. The patients"), paper.patient_rows, _PATIENT_WIDTHS)
    titles = {False: gettext("Table {number}. Outcomes"), True: gettext("Table {number}. Measurements")}
    for measured, title in titles.items():
        rows = [
            row
            for source, own in paper.by_source
            if own[0].outcome.is_measured == measured
            for row in ([str(source)], *(one.cells for one in own))
        ]
        if rows:
            _table(document, title.format(number=len(document.tables) + 1), [paper.headings, *rows], _OUTCOME_WIDTHS)
            _write(document.add_paragraph(), paper.many_tests, 8)
    plots = [figures.paired_plot(result, "png") for result in paper.plotted]
    faces = [for_print(pixels, "png") for pixels in paper.average_faces[1]]
    document.add_heading(gettext("Figures"), 2)
    for pictures, caption in zip((plots, faces), paper.captions, strict=True):
        for start in range(0, len(pictures), 2):
            line = document.add_paragraph()
            line.paragraph_format.keep_with_next = start + 2 >= len(pictures)
            for picture in pictures[start : start + 2]:
                line.add_run().add_picture(io.BytesIO(picture), width=Mm(78))
        _write(document.add_paragraph(), caption, 9)
    document.save(file)


def _blank() -> Any:
    document = docx.Document()
    section, about = document.sections[0], document.core_properties
    section.page_width, section.page_height = map(Mm, _PAGE)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(_MARGIN)
    about.author = about.comments = about.last_modified_by = ""
    about.created = about.modified = timezone.now()
    document.styles["Normal"].font.name, document.styles["Normal"].font.size = "Arial", Pt(10)
    document.styles["Heading 2"].font.color.rgb = RGBColor(0, 0, 0)
    return document


def _write(paragraph: Any, text: str, size: float | None = None) -> Any:
    run = paragraph.add_run(_NOT_IN_XML.sub(" ", text))
    run.font.size = size and Pt(size)
    return run


def _table(document: Any, title: str, rows: list[list[str]], widths: Sequence[int]) -> None:
    """With a journal's three rules. A row of one cell is a heading."""
    document.add_heading(title, 2)
    table = document.add_table(0, len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(width)
    for index, texts in enumerate(rows):
        row = table.add_row()
        cells = row.cells if len(texts) > 1 else [row.cells[0].merge(row.cells[-1])]
        row._tr.get_or_add_trPr().extend(map(OxmlElement, ["w:cantSplit"] + ["w:tblHeader"] * (index == 0)))
        edges = ["top", "bottom"] if index == 0 else ["bottom"] * (index == len(rows) - 1)
        for place, (cell, text) in enumerate(zip(cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if place else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(1.5)
            paragraph.paragraph_format.keep_with_next = index == 0 or len(texts) == 1
            _write(paragraph, text, 7.5 if len(widths) > 2 else 9).bold = index == 0 or len(texts) == 1
            _rule(cell, edges)


def _rule(cell: Any, edges: list[str]) -> None:
    """python-docx has no call for a cell's borders, nor for a row that repeats on each page."""
    borders = OxmlElement("w:tcBorders")
    borders.extend(OxmlElement(f"w:{edge}", {qn("w:val"): "single", qn("w:sz"): "6"}) for edge in edges)
    cell._tc.get_or_add_tcPr().append(borders)
