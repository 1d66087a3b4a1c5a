"""PDF reports for the medical record."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby

import numpy as np
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from beautyclinic.accounts import branding
from beautyclinic.assessments.analyses import preview_of
from beautyclinic.assessments.models import Assessment, ModelVersion
from beautyclinic.assessments.series import series_of
from beautyclinic.assessments.services import PhotoState
from beautyclinic.errors import Damaged
from beautyclinic.measuring import comparison, drawing, overlay, references
from beautyclinic.measuring.document import MUTED, Document
from beautyclinic.measuring.measured import MeasuredFace, measured_face_of
from beautyclinic.measuring.pairs import Pair
from beautyclinic.measuring.shaping import shape_basis
from beautyclinic.patients.models import Patient, Visit
from scoring.faces.views import View
from scoring.landmarks.readings import Reading, amount, by_cause

SIDES = gettext_lazy("Sides are the patient's. Margins are about 95%. Proportions describe a face, and are not ideals.")
PROFILES = gettext_lazy("Margins are about 95%. Ordinary faces vary widely, and no figure is an ideal.")


def visit_report(visit: Visit, states: list[PhotoState]) -> Document:
    """Of the chosen photos, and those that are in no slot."""
    document, series = _for_the_record(_("Visit"), [visit]), series_of(visit.photos.all()).get(visit.pk, {})
    captions = {photos[0]: str(slot.label) for slot, photos in series.items()}
    slotted = {photo for photos in series.values() for photo in photos}
    by_photo = {state.photo.pk: state for state in states}
    captions |= {pk: state.photo.get_view_display() for pk, state in by_photo.items() if pk not in slotted}
    others, notes = [], []
    for state, view in ((by_photo[pk], caption) for pk, caption in captions.items() if pk in by_photo):
        if measured := measured_face_of(state.photo):
            pair = [(view, partial(drawing.plain, measured)), (_("Measured points"), partial(drawing.marked, measured))]
            document.pictures(readable(document, pair))
            for warning in state.inspection.warning_messages if state.inspection else []:
                document.text(warning)
            if not measured.in_profile:
                _score(document, state)
            _measurements(document, measured)
        elif state.inspection and state.inspection.preview:
            others.append((view, partial(preview_of, state.photo)))
            if state.inspection.refusal and state.photo.view != View.OTHER:
                notes.append(_("{view}: {cause}").format(view=view, cause=state.inspection.refusal_message))
        else:
            document.left_out(view, state.unreadable or _("It is still being processed."))
    document.pictures(readable(document, others))
    for note in notes:
        document.text(note)
    return document


def comparison_report(pair: Pair, score: comparison.ScoreChange | None) -> Document:
    visits = [one.photo.visit for one in pair.both]
    document = _for_the_record(_("Before and after"), visits)

    def plain(later: bool) -> np.ndarray:
        return drawing.sided(pair.portrait(later, overlay.SIZE).pixels, pair.in_profile)

    shown = [(str(visit), partial(plain, later)) for visit, later in zip(visits, (False, True), strict=True)]
    if pair.in_profile:
        shown.append((_("Before in blue, and after in orange"), partial(drawing.outlined, pair)))
    document.pictures(readable(document, shown))
    for warning in pair.warnings:
        document.text(warning)
    if score:
        low, high = score.interval
        document.text(change_headline(score), 12)
        change = _("Change {change:+z.2f}.")
        if score.shape is not None:
            change = _("Change {change:+z.2f}: shape (asymmetry) {shape:+z.2f}, appearance {appearance:+z.2f}.")
        change = change.format(change=score.difference, shape=score.shape, appearance=score.appearance)
        document.text(f"{change} {score.grounds}")
        if score.shape is not None:
            document.text(" ".join([_("Shape is measured asymmetry alone."), shape_basis(score.version)]), colour=MUTED)
        # xgettext:no-python-format
        panel = _("As the panel would see it: {low:+.2f} to {high:+.2f} (90% interval).")
        document.text(f"{panel.format(low=low, high=high)} {score.basis}")
        document.text(f"{_meaning(score.version)} [{score.version}]", colour=MUTED)
    rows = _grouped(
        (str(one.measure.group), [str(one.measure.label), *one.ends, one.text, one.verdict])
        for one in pair.changes.values()
    )
    document.table([["", _("Before"), _("After"), _("Change"), ""], *rows], [26, 24, 24, 20, 13])
    _withheld(document, pair.withheld)
    document.text(
        " ".join([str(PROFILES if pair.in_profile else SIDES), _("Both photos share one scale.")]), colour=MUTED
    )
    return document


def readable(
    document: Document, captioned: Iterable[tuple[str, Callable[[], np.ndarray]]]
) -> Iterator[tuple[str, np.ndarray]]:
    """The document says which could not be read."""
    for caption, read in captioned:
        try:
            yield caption, read()
        except Damaged as error:
            document.left_out(caption, str(error))


def blank_for(patient: Patient) -> Document:
    whose = _("Record {record}, born {born}: {name}") if patient.birth_date else _("Record {record}: {name}")
    born, clinic = patient.birth_date and date_format(patient.birth_date), branding.clinic()
    footer = whose.format(record=patient.record_number, born=born, name=patient.name)
    return Document(footer, str(clinic), bytes(clinic.logo))


def _for_the_record(title: str, visits: list[Visit]) -> Document:
    document = blank_for(visits[0].patient)
    document.text(title, 18)
    document.text(document.footer, 12)
    lines = [f"{visit}{f': {visit.procedure}' if visit.procedure else ''}" for visit in visits]
    made = _("For the medical record, made on {day}").format(day=date_format(timezone.localdate()))
    document.text("\n".join([*lines, made]), colour=MUTED)
    return document


def _score(document: Document, state: PhotoState) -> None:
    one: Assessment | None = state.assessment
    if one is None:
        document.text(str(state.cause) or _("Not scored yet."))
        return
    document.text(score_headline(one), 12)
    if one.shape is not None:
        part = _("Measured asymmetry accounts for {shape:+z.2f}.").format(shape=one.shape)
        document.text(f"{part} {shape_basis(one.version)}")
    for warning in one.warning_messages:
        document.text(warning)
    document.text(f"{_meaning(one.version)} [{one.version}]", colour=MUTED)


def score_headline(one: Assessment) -> str:
    # xgettext:no-python-format
    headline = _("Predicted panel score {score:.1f} (90% interval {low:.1f} to {high:.1f})")
    return headline.format(score=one.score, low=one.low, high=one.high)


def change_headline(score: comparison.ScoreChange) -> str:
    headline = _("Predicted panel score {before:.1f}, then {after:.1f}: {verdict}")
    return headline.format(before=score.before, after=score.after, verdict=score.verdict_label)


def _meaning(version: ModelVersion) -> str:
    return _(
        "The score, from 1 to 5, predicts the rating of {raters} ({model}). "
        "It carries their biases, and is neither a diagnosis nor a reason to operate."
    ).format(raters=version.card["raters"], model=version.plain_name)


def _measurements(document: Document, measured: MeasuredFace) -> None:
    ranges = references.for_visit(measured.photo.visit)

    def cells(one: Reading) -> list[str]:
        if measured.in_profile:
            usual = ranges.get(one.name)
            return [usual.text(one.measure.unit), str(usual.population)] if usual else ["", ""]
        return [amount(one.measure, one.measure.noticed_at) if one.measure.noticed_at else "", one.correction_text]

    def named(number: int, one: Reading) -> str:
        return f"{number}. {one.measure.label}" if measured.in_profile else str(one.measure.label)  # as in its picture

    rows = _grouped(
        (str(one.measure.group), [named(number, one), one.text, one.margin_text, *cells(one)])
        for number, one in enumerate(measured.readings, start=1)
    )
    last = [_("Usual range"), _("Population")] if measured.in_profile else [_("Noticed at"), _("Allowed for head turn")]
    widths = [22, 20, 11, 15, 40] if measured.in_profile else [32, 27, 13, 12, 19]
    document.table([["", _("Measured"), _("Margin"), *last], *rows], widths)
    _withheld(document, {name: str(cause()) for name, cause in measured.readout.withheld.items()})
    corrected = [_("A doctor has corrected the points or the setup.")] if measured.corrections else []
    document.text(
        " ".join([str(PROFILES if measured.in_profile else SIDES), measured.scale_note, *corrected]), colour=MUTED
    )


def _withheld(document: Document, causes: dict[str, str]) -> None:
    for cause, names in by_cause(causes).items():
        document.text(_("Withheld: {measures}. {cause}").format(measures=names, cause=cause))


def _grouped(rows: Iterable[tuple[str, list[str]]]) -> list[list[str]]:
    return [
        row
        for group, members in groupby(rows, lambda row: row[0])
        for row in ([group], *(cells for _, cells in members))
    ]
