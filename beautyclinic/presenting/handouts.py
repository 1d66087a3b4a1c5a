"""The page that a patient takes home: pictures, a few plain figures, and a score only if it is asked for."""

from functools import partial

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from beautyclinic.assessments.models import Assessment, ModelVersion
from beautyclinic.assessments.series import Slot
from beautyclinic.errors import Refused
from beautyclinic.measuring import findings, reports
from beautyclinic.measuring.comparison import ScoreChange
from beautyclinic.measuring.document import MUTED, Document
from beautyclinic.patients.models import Patient, Visit
from beautyclinic.presenting.aligning import TALLNESS, Aligned
from beautyclinic.presenting.visits import Compared

_HEIGHT = 1000
_PROFILES = (Slot.PROFILE_RIGHT, Slot.PROFILE_LEFT)
_TELLING = ((Slot.AT_REST,), _PROFILES, (Slot.SMILING,), (Slot.OBLIQUE_RIGHT, Slot.OBLIQUE_LEFT))


def of_visit(visit: Visit, series: dict[Slot, Aligned], score: Assessment | None) -> Document:
    if not series:
        raise Refused(_("There are no photos to show yet."))
    document = _begun(_("Your photos"), visit.patient)
    document.text(str(visit), colour=MUTED)
    _pictures(document, [(str(slot.label), one) for slot, one in series.items()], 2 if len(series) < 3 else 3)
    slots = (Slot.AT_REST if Slot.AT_REST in series else Slot.SMILING, *_PROFILES)
    faces = [face for slot in slots if slot in series and (face := series[slot].measured)]
    _figures(document, [_("Measured")], [one for face in faces for one in findings.for_patient(face.readout)])
    if score:
        _score(document, reports.score_headline(score), score.version)
    return document


def of_change(compared: Compared, score: ScoreChange | None) -> Document:
    """One pair stands large, and two more small."""
    whole, days = compared.whole, [date_format(one.date) for one in (compared.before, compared.after)]
    if not whole:
        raise Refused(_("These visits have no view in common."))
    slots = [slot for own in _TELLING if (slot := next(filter(whole.__contains__, own), None))][:3]
    shown = [(f"{slot.label} · {day}", one) for slot in slots for day, one in zip(days, whole[slot], strict=True)]
    document = _begun(_("Before and after"), compared.before.patient)
    if len(slots) == 1:
        _pictures(document, shown, 2)
    else:
        large = ((caption, partial(one.pixels, _HEIGHT)) for caption, one in shown[:2])
        document.pictures(reports.readable(document, large))
        _pictures(document, shown[2:], 4)
    pairs = [row.pair for row in compared.rows if row.pair and (row.slot != Slot.SMILING or Slot.AT_REST not in whole)]
    _figures(document, [*days, ""], [one for pair in pairs for one in findings.changes_for_patient(pair)])
    if any(pair.differences for pair in pairs):
        document.text(_("The photos were not taken quite alike, which can look like a change."), 8.5)
    if score:
        _score(document, reports.change_headline(score), score.version)
    return document


def _begun(title: str, patient: Patient) -> Document:
    document = reports.blank_for(patient)
    document.text(patient.name, 16)
    document.text(title, 11, MUTED)
    return document


def _score(document: Document, headline: str, version: ModelVersion) -> None:
    meaning = _(
        "The score, from 1 to 5, is a computer's guess at how attractive these raters would find the photo: {raters}."
    )
    caution = _("Neither a diagnosis nor a reason to operate.")
    document.text(f"{headline}\n{meaning.format(raters=version.card['raters'])} {caution}", 8.5)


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
