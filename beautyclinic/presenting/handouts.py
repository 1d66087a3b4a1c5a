"""The page that a patient takes home: pictures, a few plain figures, and a score only if it is asked for."""

from functools import partial

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from beautyclinic.assessments.models import Assessment
from beautyclinic.assessments.series import Slot
from beautyclinic.errors import Refused
from beautyclinic.measuring import findings, reports
from beautyclinic.measuring.comparison import ScoreChange
from beautyclinic.measuring.document import MUTED, Document
from beautyclinic.patients.models import Visit
from beautyclinic.presenting.aligning import TALLNESS, Aligned
from beautyclinic.presenting.visits import Compared

_HEIGHT = 1000
_MEASURED = (Slot.AT_REST, Slot.PROFILE_RIGHT, Slot.PROFILE_LEFT)


def of_visit(visit: Visit, series: dict[Slot, Aligned], score: Assessment | None) -> Document:
    if not series:
        raise Refused(_("That visit has no photos to show any more."))
    document = reports.begun(_("Your photos"), visit.patient)
    document.text(str(visit), colour=MUTED)
    _pictures(document, [(str(slot.label), one) for slot, one in series.items()], 2 if len(series) < 3 else 3)
    faces = [face for slot in _MEASURED if slot in series and (face := series[slot].measured)]
    _figures(document, [_("Measured")], [one for face in faces for one in findings.for_patient(face.readout)])
    if score:
        document.text(f"{reports.score_headline(score)}\n{reports.meaning(score.version)}", 8.5)
    return document


def of_change(compared: Compared, score: ScoreChange | None) -> Document:
    """With more than four views, one side stands for both."""
    whole, visits = compared.whole, (compared.before, compared.after)
    if not whole:
        raise Refused(_("These visits have no view in common."))
    for spare in (Slot.OBLIQUE_LEFT, Slot.PROFILE_LEFT):
        if len(whole) > 4:
            whole.pop(spare, None)
    document, days = (
        reports.begun(_("Before and after"), compared.before.patient),
        [date_format(one.date) for one in visits],
    )
    shown = [(day, one) for pair in whole.values() for day, one in zip(days, pair, strict=True)]
    _pictures(document, shown, 2 if len(whole) == 1 else 4)
    pairs = [row.pair for row in compared.rows if row.pair and (row.slot in _MEASURED or len(compared.rows) == 1)]
    _figures(document, [*days, ""], [one for pair in pairs for one in findings.changes_for_patient(pair.changes)])
    if any(pair.differences for pair in pairs):
        document.text(_("The photos were not taken quite alike, which can look like a change."), 8.5)
    if score:
        document.text(f"{reports.change_headline(score)}\n{reports.meaning(score.version)}", 8.5)
    return document


def _pictures(document: Document, captioned: list[tuple[str, Aligned]], abreast: int) -> None:
    made = ((caption, partial(one.print, _HEIGHT)) for caption, one in captioned)
    document.pictures(reports.readable(document, made), abreast, TALLNESS)


def _figures(document: Document, headings: list[str], found: list[findings.Plain]) -> None:
    """Of two profiles, the first one's."""
    rows = {one.name: [one.label, *one.figures, one.remark][: 1 + len(headings)] for one in found[::-1]}
    if rows:
        document.table(
            [["", *headings], *(rows[name] for name in findings.MAIN if name in rows)], [4, *[3] * len(headings)]
        )
        document.text(_("Left and right are your own. No face is quite even, and no figure is an ideal."), 8.5, MUTED)
