"""Before and after for one patient, and the reports."""

from itertools import groupby

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext

from beautyclinic import downloads
from beautyclinic.accounts import audit
from beautyclinic.assessments import pictures, registry
from beautyclinic.assessments.series import Slot
from beautyclinic.errors import Damaged, Refused
from beautyclinic.jobs import services as jobs
from beautyclinic.measuring import comparison, overlay, reports
from beautyclinic.measuring.document import Document
from beautyclinic.measuring.measured import MeasuredFace
from beautyclinic.measuring.messages import Did
from beautyclinic.measuring.pairs import Pair
from beautyclinic.measuring.printing import as_pdf
from beautyclinic.panel.blinding import states_for
from beautyclinic.patients.models import Photo, Visit
from beautyclinic.presenting import handouts
from beautyclinic.presenting.aligning import aligned_of, aligned_series
from beautyclinic.presenting.visits import Compared, Row
from beautyclinic.web.access import Request
from beautyclinic.web.measuring import viewed_face
from scoring.images.decode import encode
from scoring.landmarks import morph
from scoring.landmarks.readings import by_cause


def compare(request: Request, first: int, second: int) -> HttpResponse:
    pair = _pair(request, first, second)
    score, cause = (None, "") if pair.in_profile else score_change(request, pair)
    if "HX-Request" in request.headers and not (score or cause):
        return HttpResponse(status=204)
    changes = pair.changes.values()
    context = {
        "before": pair.before.photo,
        "after": pair.after.photo,
        "in_profile": pair.in_profile,
        "outlines": [overlay.smooth(one * overlay.SIZE) for one in pair.outlines] if pair.in_profile else [],
        "score": score,
        "cause": cause,
        "damage": _damage(*pair.both),
        "warnings": pair.warnings,
        "withheld": by_cause(pair.withheld),
        "groups": [(group, list(rows)) for group, rows in groupby(changes, lambda change: change.measure.group)],
    }
    return render(request, "measuring/compare.html", context)


def picture(request: Request, first: int, second: int, which: str) -> HttpResponse:
    pair = _pair(request, first, second)
    if which not in ("before", "after"):
        raise Http404
    return HttpResponse(encode(pair.portrait(which == "after", 900).pixels), "image/jpeg")


def animation(request: Request, first: int, second: int) -> HttpResponse:
    pair = _pair(request, first, second)
    if damage := _damage(*pair.both):
        raise Refused(damage)
    gif = morph.animation(*pair.portraits(480))
    return downloads.made(gif, "image/gif", f"morph-{_pair_name(*pair.both)}.gif", inline=True)


def comparison_report(request: Request, first: int, second: int) -> HttpResponse:
    pair, (for_patient, with_score) = _pair(request, first, second), _audience(request)
    score = score_change(request, pair)[0] if with_score and not pair.in_profile else None
    if for_patient:
        heads = aligned_of(Photo.objects.filter(pk__in=[first, second]))
        before, after = (heads[one.photo.pk] for one in pair.both)
        row = Row(Slot(before.photo.view), before, after.like(before))
        document = handouts.of_change(Compared(before.photo.visit, after.photo.visit, [row]), score)
    else:
        document = reports.comparison_report(pair, score)
    return as_download(
        request, document, pair.before.photo.visit, f"comparison-{_pair_name(*pair.both)}", for_patient, with_score
    )


def visit_report(request: Request, pk: int) -> HttpResponse:
    visit, (for_patient, with_score) = get_object_or_404(Visit, pk=pk), _audience(request)
    states = states_for(request.user, visit.photos.order_by("pk"))
    if for_patient:
        series = aligned_series(visit.photos.all()).get(pk, {})
        frontal = series.get(Slot.AT_REST) or series.get(Slot.SMILING)
        scores = (one.assessment for one in states if with_score and frontal and one.photo == frontal.photo)
        document = handouts.of_visit(visit, series, next(scores, None))
    else:
        document = reports.visit_report(visit, states)
    return as_download(request, document, visit, f"visit-{pk}-{visit.date}", for_patient, with_score)


def _audience(request: Request) -> tuple[bool, bool]:
    """Whether it is for the patient, and whether it has the score."""
    for_patient = request.GET.get("for") == "patient"
    return for_patient, not for_patient or "score" in request.GET


def as_download(
    request: Request, document: Document, visit: Visit, subject: str, for_patient: bool, with_score: bool
) -> HttpResponse:
    """The file's name has no patient's in it, because browsers keep a list of downloads."""
    copy = "record" if not for_patient else "patient-copy-with-score" if with_score else "patient-copy"
    content = as_pdf(document)
    audit.record(request.user, Did.MADE_REPORT(), visit.patient_id)
    return downloads.made(content, "application/pdf", f"{subject}-{copy}.pdf", incomplete=document.incomplete)


def _pair_name(before: MeasuredFace, after: MeasuredFace) -> str:
    return f"{before.photo.pk}-{after.photo.pk}-{before.photo.visit.date}-to-{after.photo.visit.date}"


def _damage(*pair: MeasuredFace) -> str:
    """Why the pair cannot be shown. Both are read, so that both are made again at once."""
    causes = set()
    for one in pair:
        try:
            pictures.read(one.photo, "preview")
        except Damaged as error:
            causes.add(str(error))
    return " ".join(sorted(causes))


def _pair(request: Request, first: int, second: int) -> Pair:
    """In order of time."""
    pair = viewed_face(request, first), viewed_face(request, second)
    if pair[0].photo.visit.patient_id != pair[1].photo.visit.patient_id:
        raise Http404
    if first == second:
        raise Refused(gettext("Choose two different photos."))
    if pair[0].in_profile != pair[1].in_profile:
        raise Refused(gettext("A profile can be compared only with a profile."))
    before, after = sorted(
        pair, key=lambda measured: (measured.photo.visit.date, measured.photo.visit.stage == Visit.Stage.AFTER)
    )
    return Pair(before, after)


def score_change(request: Request, pair: Pair) -> tuple[comparison.ScoreChange | None, str]:
    """By the active model for both. Neither a change nor a cause: a photo is being scored with it."""
    active, scored = registry.active(), []
    for state in states_for(request.user, [one.photo for one in pair.both]):
        if cause := state.withheld or state.photo.unscored_because:
            return None, cause
        if state.assessment and state.assessment.version == active:
            scored.append(state.assessment)
        elif state.job and state.job.error:
            return None, str(state.job.error)
        elif not state.pending:
            jobs.enqueue("photo", state.photo.pk)
    if len(scored) < 2:
        return None, ""
    return comparison.score_change(scored[0], scored[1], pair.by_one_network and not pair.differences), ""
