"""One patient's photos, on a screen that is turned toward them. No score reaches this page's template."""

from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from beautyclinic.accounts import audit
from beautyclinic.assessments.series import Slot
from beautyclinic.measuring import findings
from beautyclinic.patients.models import Patient
from beautyclinic.presenting.aligning import Aligned
from beautyclinic.presenting.messages import Did
from beautyclinic.presenting.models import Sketch
from beautyclinic.presenting.visits import Album, Row
from beautyclinic.web.access import Request
from beautyclinic.web.series import progress_of


class Slide(NamedTuple):
    slot: Slot
    heads: list[Aligned]  # one, or before and after
    findings: list[findings.Plain]
    unlike: bool = False


def consult(request: Request, pk: int) -> HttpResponse:
    patient = get_object_or_404(Patient, pk=pk)
    audit.record_view(request.user, Did.CONSULTED(), [pk])
    _, seen, waiting = progress_of(request, patient)
    if request.GET.get("seen") == seen:
        return HttpResponse(status=204)
    album = Album(patient)
    context: dict[str, object] = {"patient": patient, "seen": seen, "waiting": waiting, "visits": album.visits}
    wanted = request.GET.get("visit", "")
    latest = album.visits[-1:] if not wanted else []
    if visit := next((one for one in album.visits if str(one.pk) == wanted), next(iter(latest), None)):
        start = album.usual_start(visit)
        if paired := start if "paired" in request.GET else None:
            slides = [_of_row(row) for row in album.compared(paired, visit).rows]
        else:
            slides = [_of_row(Row(slot, None, one)) for slot, one in album.series[visit.pk].items()]
        sketches = Sketch.objects.of_own_face().filter(face__photo__visit__in=[visit, paired or visit])
        context |= {"visit": visit, "start": start, "paired": paired, "slides": slides, "sketches": sketches}
    return render(request, "presenting/consult.html", context)


def _of_row(row: Row) -> Slide:
    heads = [one for one in (row.before, row.after) if one]
    if row.pair:
        return Slide(row.slot, heads, findings.changes_for_patient(row.pair), bool(row.pair.differences))
    measured = heads[0].measured if len(heads) == 1 else None
    return Slide(row.slot, heads, findings.for_patient(measured.readout) if measured else [])
