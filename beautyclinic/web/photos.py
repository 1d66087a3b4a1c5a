"""Uploading a photo, and its pictures."""

from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from beautyclinic.accounts import audit
from beautyclinic.assessments import pictures
from beautyclinic.assessments import services as assessments
from beautyclinic.assessments.models import Assessment
from beautyclinic.downloads import stored_file
from beautyclinic.errors import Refused
from beautyclinic.panel.blinding import states_for
from beautyclinic.patients import services
from beautyclinic.patients.messages import Did
from beautyclinic.patients.models import Photo, Visit
from beautyclinic.web.access import Request
from scoring.faces.views import VIEW_LABELS
from scoring.findings import UnusablePhoto


def viewed_photo(request: Request, pk: int) -> Photo:
    photo = get_object_or_404(Photo.objects.select_related("visit__patient"), pk=pk)
    audit.record_view(request.user, Did.VIEWED_PHOTO(photo=pk), [photo.visit.patient_id])
    return photo


@require_POST
def upload(request: Request, pk: int) -> HttpResponse:
    visit = get_object_or_404(Visit, pk=pk)
    file, view = request.FILES.get("photo"), request.POST.get("view", "")
    if file is None or view not in ("", *VIEW_LABELS):
        raise Refused(gettext("Choose a photo and its view."))
    smiling = {"true": True, "false": False}.get(request.POST.get("smiling", ""))
    try:
        photo, new = services.add_photo(
            actor=request.user, visit=visit, file=file, name=file.name or "", view=view, smiling=smiling
        )
    except UnusablePhoto as refusal:
        raise Refused(refusal.message) from refusal
    response = HttpResponse(status=201)
    if not new:
        audit.record_view(request.user, Did.VIEWED_PHOTO(photo=photo.pk), [photo.visit.patient_id])
        response = render(request, "photos/duplicate.html", {"photo": photo, "visit": visit, "name": file.name})
    response["Location"] = reverse("photo", args=[photo.pk])
    return response


@require_POST
def pick_face(request: Request, pk: int) -> HttpResponse:
    index = request.POST.get("face", "")
    assessments.pick_face(
        actor=request.user,
        photo=get_object_or_404(Photo, pk=pk),
        index=int(index) if index.isdecimal() else -1,
    )
    return redirect("photo", pk)


@require_POST
def try_again(request: Request, pk: int) -> HttpResponse:
    assessments.try_again(photo=get_object_or_404(Photo, pk=pk))
    return redirect("photo", pk)


def original(request: Request, pk: int) -> FileResponse:
    photo = get_object_or_404(Photo, pk=pk)
    audit.record(request.user, Did.DOWNLOADED_PHOTO(photo=pk), photo.visit.patient_id)
    return stored_file(pictures.original_of(photo), "application/octet-stream", download_as=photo.file_name)


def image(request: Request, pk: int, kind: pictures.Kind) -> HttpResponse:
    return pictures.response(viewed_photo(request, pk), kind)


def heatmap(request: Request, pk: int) -> HttpResponse:
    assessment = get_object_or_404(Assessment.objects.exclude(heatmap=""), pk=pk)
    if assessment not in states_for(request.user, [viewed_photo(request, assessment.face.photo_id)])[0].assessments:
        raise Http404
    return HttpResponse(pictures.read_heatmap(assessment), "image/png")
