"""One photo, large, with its layers and what was found in it."""

import cv2
import numpy as np
from django.http import HttpResponse
from django.shortcuts import render

from beautyclinic.assessments import services as assessments
from beautyclinic.assessments.models import Assessment, Inspection
from beautyclinic.jobs.models import Job
from beautyclinic.measuring import following, overlay
from beautyclinic.measuring.measured import MeasuredFace, measured_face_of
from beautyclinic.panel.blinding import states_for
from beautyclinic.web import measuring, series
from beautyclinic.web.access import Request
from beautyclinic.web.photos import viewed_photo
from scoring.faces.crops import STANDARD_CROP, head_square
from scoring.models.heatmap import MAP_SIZE


def photo(request: Request, pk: int) -> HttpResponse:
    photo, doctor = viewed_photo(request, pk), request.user.is_doctor
    photos = photo.visit.photos.select_related("visit__patient").order_by("pk")
    states = states_for(request.user, photos)
    state = next(one for one in states if one.photo == photo)
    assessments.hurry([state])
    asked = [one for one in state.assessments if one.version.name == request.GET.get("model")]
    assessment = asked[0] if asked else state.assessment
    drawing = assessments.want_heatmap(assessment) if assessment else None
    # Jobs first: one that ends between these queries is then waited for once more.
    parts = list(
        Job.objects.filter(kind__in=["landmarks", "further"], key__in=photo.faces.values("pk")) if doctor else ()
    )
    measured, at_work = measured_face_of(photo) if doctor else None, sum(job.pending for job in parts)
    if measured:
        following.hurry(measured.landmarks)
    drawn = drawing and drawing.status == "failed"
    # What the page polls for. It is redrawn only when this changes, so that focus and sliders stay put.
    seen = (
        state.pending,
        at_work,
        assessment and assessment.pk,
        len(state.beside),
        drawn,
        measured and measured.revision,
    )
    if request.GET.get("seen") == "-".join(map(str, seen)):
        return HttpResponse(status=204)
    visit = series.shown_visit(photo.visit, series.advised(photos).get(photo.visit_id, []), states)
    cards, at = visit.cards, [card.state for card in visit.cards].index(state)
    boxes = state.inspection.candidates if state.inspection and state.inspection.preview else []
    matrix = _framing(state.inspection, measured)
    context = {
        "photo": photo,
        "state": state,
        "card": cards[at],
        "cards": cards,
        "retake": cards[at] in visit.retakes,
        "previous": cards[at - 1] if at else None,
        "next": next(iter(cards[at + 1 :]), None),
        "matrix": matrix is not None and measuring.in_svg(matrix),
        "heat_matrix": assessment and assessment.heatmap and matrix is not None and _over_the_face(assessment),
        "assessment": assessment,
        "regions": sorted(assessment.regions.items(), key=lambda item: -item[1]) if assessment else [],
        "panel_scores": []
        if state.withheld
        else photo.panel_scores.filter(kept=True).select_related("question__study"),
        "drawing": drawing,
        "unmeasured": next((job for job in parts if job.kind == "landmarks" and job.error and not measured), None),
        "boxes": [(left, top, right - left, bottom - top) for left, top, right, bottom in boxes if len(boxes) > 1],
        "seen": "-".join(map(str, seen)),
        # A drawing that has just ended is waited for once more, since the assessment was read before it.
        "waiting": state.pending or at_work or (drawing and drawing.status != "failed"),
    }
    return render(request, "photos/viewer.html", context | (measuring.context_for(measured) if measured else {}))


def _framing(inspection: Inspection | None, measured: MeasuredFace | None) -> np.ndarray | None:
    """From the photo to the view. Without one, the whole photo shows."""
    if measured:
        return measuring.framing(measured)
    if not (inspection and inspection.preview and inspection.frame and inspection.seen_view) or inspection.refusal:
        return None
    seen = inspection.sighting
    return head_square(seen.view, seen.frame.upright).matrix(overlay.SIZE) if seen.frame else None


def _over_the_face(assessment: Assessment) -> str:
    return measuring.in_svg(cv2.invertAffineTransform(STANDARD_CROP.square(assessment.face.geometry).matrix(MAP_SIZE)))
