"""One visit beside another, in all of their views, and the plate and the handout of them."""

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from beautyclinic import downloads
from beautyclinic.assessments.series import Slot
from beautyclinic.errors import Refused
from beautyclinic.measuring.findings import MAIN, MOST
from beautyclinic.patients.models import Photo, Purpose
from beautyclinic.presenting import handouts, plates
from beautyclinic.presenting.aligning import aligned_of
from beautyclinic.presenting.visits import Album, Compared, Row
from beautyclinic.web import comparing
from beautyclinic.web.access import Request
from beautyclinic.web.patients import viewed_patient
from beautyclinic.web.photos import viewed_photo
from scoring.images.decode import encode
from scoring.landmarks.changes import MeasureChange

SIZE = 1100


def compare(request: Request, pk: int) -> HttpResponse:
    album, compared = _chosen(request, pk)
    context = {
        "patient": compared.before.patient,
        "visits": album.visits,
        "compared": compared,
        "rows": [(row, _foremost(row)) for row in compared.rows],
        "scored": _frontal(compared),
        "publishable": Purpose.PUBLICATION in compared.before.patient.consents(),
    }
    return render(request, "presenting/compare.html", context)


def plate(request: Request, pk: int) -> HttpResponse:
    if (kind := request.GET.get("kind", "")) not in plates.KINDS:
        raise Refused(gettext("Choose PNG, TIFF or PPTX."))
    slots, masked = request.GET.getlist("view"), request.GET.get("eyes") != "shown"
    content = plates.plate(actor=request.user, compared=_chosen(request, pk)[1], slots=slots, kind=kind, masked=masked)
    return downloads.made(content, plates.KINDS[kind], f"plate.{kind}")


def handout(request: Request, pk: int) -> HttpResponse:
    compared = _chosen(request, pk)[1]
    frontal = _frontal(compared) if "score" in request.GET else None
    score = comparing.score_change(request, frontal.pair)[0] if frontal and frontal.pair else None
    subject = f"visits-{compared.before.pk}-{compared.after.pk}"
    return comparing.as_download(
        request, handouts.of_change(compared, score), compared.after, subject, True, bool(score)
    )


def picture(request: Request, pk: int, like: int | None = None) -> HttpResponse:
    """Lined up with the earlier photo `like`, if there is one."""
    patient = viewed_photo(request, pk).visit.patient
    heads = aligned_of(Photo.objects.filter(pk__in=[pk, like or pk], visit__patient=patient))
    if pk not in heads:
        raise Http404
    aligned = heads[pk].like(heads[like]) if like in heads else heads[pk]
    return HttpResponse(encode(aligned.pixels(SIZE)), "image/jpeg")


def _chosen(request: Request, pk: int) -> tuple[Album, Compared]:
    album = Album(viewed_patient(request, pk))
    if len(album.visits) < 2:
        raise Refused(gettext("A comparison needs two visits whose photos have been looked at."))
    after = album.visit(request.GET["after"]) if "after" in request.GET else album.visits[-1]
    before = album.visit(request.GET["before"]) if "before" in request.GET else album.usual_start(after)
    return album, album.compared(before or album.visits[-1], after)


def _frontal(compared: Compared) -> Row | None:
    return next((row for row in compared.rows if row.pair and row.slot in (Slot.AT_REST, Slot.SMILING)), None)


def _foremost(row: Row) -> list[MeasureChange]:
    changes = row.pair.changes.items() if row.pair else ()
    ranked = sorted(changes, key=lambda item: (not item[1].real, item[0] not in MAIN))
    return [change for name, change in ranked if change.real or name in MAIN][:MOST]
