"""Putting right where a photo is filed: another view or visit, another patient, or nowhere."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy

from beautyclinic.accounts import audit
from beautyclinic.assessments import pictures
from beautyclinic.assessments.models import ModelVersion
from beautyclinic.errors import Refused
from beautyclinic.patients import services
from beautyclinic.patients.messages import Did
from beautyclinic.patients.models import VIEW_CHOICES, Photo, Visit
from beautyclinic.records.removal import delete_photo
from beautyclinic.web.access import Request
from beautyclinic.web.merging import Merging, editing
from beautyclinic.web.pages import form_page, posted
from beautyclinic.web.photos import viewed_photo


class PhotoForm(Merging, forms.Form):
    view = forms.ChoiceField(label=pgettext_lazy("of a face", "View"), choices=VIEW_CHOICES)
    smiling = forms.ChoiceField(
        label=gettext_lazy("Expression"),
        choices=[
            ("", gettext_lazy("As recognised")),
            ("False", gettext_lazy("At rest")),
            ("True", gettext_lazy("Smiling")),
        ],
        required=False,
    )
    visit = forms.ModelChoiceField(Visit.objects.none(), label=gettext_lazy("Visit"), empty_label=None)

    def __init__(self, photo: Photo, data: Any, files: Any) -> None:
        super().__init__(data, files, initial={"view": photo.view, "smiling": photo.smiling, "visit": photo.visit_id})
        self.fields["visit"].queryset = photo.visit.patient.visits.order_by("date")  # type: ignore[attr-defined]


class MoveForm(forms.Form):
    record_number = forms.CharField(
        label=gettext_lazy("The other patient's record number"),
        max_length=100,
        widget=forms.TextInput({"autocomplete": "off", "autofocus": True}),
    )


@editing
def edit(request: Request, pk: int) -> HttpResponse:
    photo = viewed_photo(request, pk)

    def save(form: PhotoForm) -> HttpResponse:
        if request.POST.get("visit", "") not in map(str, photo.visit.patient.visits.values_list("pk", flat=True)):
            raise Refused(
                gettext("This photo has been moved to another patient since you opened the page. Nothing was saved.")
            )
        view, visit = form.cleaned_data["view"], form.cleaned_data["visit"]
        if view != photo.view or visit != photo.visit:
            services.refile_photo(actor=request.user, photo=photo, visit=visit, view="" if view == photo.view else view)
        smiling = {"True": True, "False": False}.get(form.cleaned_data["smiling"])
        services.state_smile(actor=request.user, photo=photo, smiling=smiling)
        return redirect("photo", pk)

    form = PhotoForm(photo, *posted(request))
    return form_page(request, form, save, "photos/edit.html", title=gettext("Edit photo"), **_about(photo))


@editing
def move(request: Request, pk: int) -> HttpResponse:
    photo = viewed_photo(request, pk)
    here = photo.visit

    @transaction.atomic
    def save(form: MoveForm) -> HttpResponse:
        patient = services.with_record(form.cleaned_data["record_number"])
        if patient == here.patient:
            raise Refused(gettext("The photo is in that record already."))
        # If any of this changes after it was shown, it is shown again.
        plan = f"{here.pk} {here.date} {here.stage} {patient.pk}"
        if request.POST.get("confirmed") != plan:
            _warn_if_stale(request)
            audit.record_view(request.user, Did.VIEWED_RECORD(), [patient.pk])
            existing = services.visit_of_day(patient, here.date, here.stage)
            context = {"patient": patient, "existing": existing, "plan": plan, "models": _models_holding(photo)}
            return render(request, "photos/move.html", context | _about(photo))
        visit = services.visit_on(actor=request.user, patient=patient, day=here.date, stage=here.stage)
        services.refile_photo(actor=request.user, photo=photo, visit=visit)
        messages.success(request, gettext("The photo is now in the record of {patient}.").format(patient=patient))
        return redirect("photo", pk)

    words = {"title": gettext("Move to another patient"), "submit": gettext("Continue")}
    return form_page(request, MoveForm(*posted(request)), save, "photos/form.html", **words, **_about(photo))


def delete(request: Request, pk: int) -> HttpResponse:
    photo = viewed_photo(request, pk)
    if request.POST.get("confirmed") == str(photo.visit.patient_id):  # not if it has been moved since it was shown
        delete_photo(actor=request.user, photo=photo)
        messages.success(request, gettext("The photo is deleted."))
        return redirect("patient", photo.visit.patient_id)
    _warn_if_stale(request)
    context = {"ratings": photo.ratings.count(), "models": _models_holding(photo)}
    return render(request, "photos/delete.html", context | _about(photo))


def _warn_if_stale(request: Request) -> None:
    if "confirmed" in request.POST:
        warning = gettext(
            "This photo has been moved since you opened the page. Nothing was done. Check whose it is now."
        )
        messages.warning(request, warning)


def _about(photo: Photo) -> dict[str, Any]:
    return {
        "photo": photo,
        "has_thumbnail": bool(pictures.name_of(photo, "thumbnail")),
        "back": reverse("photo", args=[photo.pk]),
    }


def _models_holding(photo: Photo) -> list[str]:
    return [
        one.plain_name
        for one in ModelVersion.objects.filter(runs__labels__face__photo=photo, withdrawn=False).distinct()
    ]
