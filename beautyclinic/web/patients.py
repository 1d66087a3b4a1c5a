"""Patients and their visits."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from beautyclinic.accounts import audit
from beautyclinic.cases.services import diagnoses_of
from beautyclinic.errors import Refused
from beautyclinic.patients import services
from beautyclinic.patients.messages import Did
from beautyclinic.patients.models import VIEW_CHOICES, Patient, Purpose, Visit
from beautyclinic.presenting.models import Sketch
from beautyclinic.web import series, timeline
from beautyclinic.web.access import Request
from beautyclinic.web.merging import Merging, editing
from beautyclinic.web.pages import DateInput, form_page, page_of, posted
from scoring.images.decode import MAX_BYTES, MAX_PIXELS

UPLOAD_LIMITS = {"max_bytes": MAX_BYTES, "max_megapixels": MAX_PIXELS // 10**6}


class PatientForm(Merging, forms.ModelForm):
    consent = forms.MultipleChoiceField(
        label=gettext_lazy("The patient consents to use for"),
        choices=Purpose,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    class Meta:
        model = Patient
        fields = ["record_number", "name", "birth_date", "vouched_adult", "sex", "group"]
        labels = {
            "record_number": gettext_lazy("Record number"),
            "name": gettext_lazy("Name"),
            "birth_date": gettext_lazy("Birth date"),
            "sex": gettext_lazy("Sex"),
        }
        widgets: dict[str, forms.Widget] = {"birth_date": DateInput()}

    def clean(self) -> Any:
        if not (
            self.cleaned_data.get("birth_date") or self.cleaned_data.get("vouched_adult") or "birth_date" in self.errors
        ):
            self.add_error(
                "birth_date", gettext("Enter the birth date, or confirm below that the patient is an adult.")
            )
        return super().clean()


class DoctorsPatientForm(PatientForm):
    class Meta(PatientForm.Meta):
        fields = [*PatientForm.Meta.fields, "notes"]
        labels = PatientForm.Meta.labels | {"notes": gettext_lazy("Notes")}
        widgets = {**PatientForm.Meta.widgets, "notes": forms.Textarea({"rows": 2})}


class FirstVisitForm(forms.ModelForm):
    class Meta:
        model = Visit
        fields = ["date", "stage", "procedure"]
        labels = {"date": gettext_lazy("Date"), "stage": gettext_lazy("Stage"), "procedure": gettext_lazy("Procedure")}
        widgets = {"date": DateInput()}


class VisitForm(Merging, FirstVisitForm):
    pass


def index(request: Request) -> HttpResponse:
    page = page_of(request, Patient.objects.search(request.GET.get("q", "")).order_by("-pk"))
    return render(request, "patients/index.html", {"page": page})


def viewed_patient(request: Request, pk: int) -> Patient:
    patient = get_object_or_404(Patient, pk=pk)
    audit.record_view(request.user, Did.VIEWED_RECORD(), [pk])
    return patient


def detail(request: Request, pk: int) -> HttpResponse:
    patient = viewed_patient(request, pk)
    states, seen, waiting = series.progress_of(request, patient)
    if request.GET.get("seen") == seen:
        return HttpResponse(status=204)
    consents, visits = patient.consents(), series.shown_visits(patient, states)
    context = {
        "patient": patient,
        "visits": visits[::-1],
        "begun": sum(one.begun for one in visits),
        "seen": seen,
        "waiting": waiting,
        "consents": [purpose.label for purpose in Purpose if purpose in consents],
        "consent_events": patient.consent_events.select_related("recorded_by").order_by("-pk"),
        "views": VIEW_CHOICES,
        **UPLOAD_LIMITS,
    }
    if request.user.is_doctor:
        context |= timeline.context_for(visits, request.GET.get("plot", ""))
        context |= {"diagnoses": diagnoses_of(patient), "operations": patient.operations.prefetch_related("procedures")}
        context |= {"sketches": list(Sketch.objects.of_own_face().filter(face__photo__visit__patient=patient))}
    return render(request, "patients/detail.html", context)


@editing
def register(request: Request) -> HttpResponse:
    """With the first visit. The page's script then sends its photos."""
    patient, visit = Patient(), Visit(date=timezone.localdate())
    dated, blank = bool(request.POST.get("visit-date")), {"date": None} if request.POST else {}
    visit_form = FirstVisitForm(
        request.POST if dated else None, instance=visit, initial=blank, prefix="visit", label_suffix=""
    )
    visit_form.fields["date"].required = False

    @transaction.atomic
    def save(form: PatientForm) -> HttpResponse:
        if (dated or {"photos", "capture"} & set(request.POST)) and not visit_form.is_valid():
            raise Refused(gettext("Check the visit's date."))
        visit.patient = patient
        if dated:
            services.check_visit_date(visit)
        _save_patient(request, form)
        if not dated:
            return redirect("patient", patient.pk)
        services.save_visit(actor=request.user, visit=visit)
        onward = _after_visit(request, visit)
        if "photos" in request.POST:
            return JsonResponse(
                {"upload": reverse("upload", args=[visit.pk]), "onward": onward["Location"]}, status=201
            )
        return onward

    context = {"visit_form": visit_form, **UPLOAD_LIMITS}
    return form_page(request, _patient_form(request, patient), save, "patients/new.html", **context)


@editing
def edit(request: Request, pk: int) -> HttpResponse:
    back = reverse("patient", args=[pk])

    def save(form: PatientForm) -> HttpResponse:
        _save_patient(request, form)
        return redirect(back)

    return form_page(
        request, _patient_form(request, viewed_patient(request, pk)), save, title=gettext("Edit patient"), back=back
    )


def _patient_form(request: Request, patient: Patient) -> PatientForm:
    kind = DoctorsPatientForm if request.user.is_doctor else PatientForm
    return kind(*posted(request), instance=patient, initial={"consent": list(patient.consents()) if patient.pk else []})


@transaction.atomic
def _save_patient(request: Request, form: PatientForm) -> None:
    services.save_patient(actor=request.user, patient=form.instance)
    services.set_consent(actor=request.user, patient=form.instance, purposes=form.cleaned_data["consent"])


def _after_visit(request: Request, visit: Visit) -> HttpResponse:
    return redirect("capture", visit.pk) if "capture" in request.POST else redirect("patient", visit.patient_id)


@editing
def new_visit(request: Request, pk: int) -> HttpResponse:
    visit = Visit(patient=get_object_or_404(Patient, pk=pk), date=timezone.localdate())
    return _visit_page(request, visit, gettext("New visit for {patient}").format(patient=visit.patient))


@editing
def edit_visit(request: Request, pk: int) -> HttpResponse:
    visit = get_object_or_404(Visit, pk=pk)
    return _visit_page(request, visit, gettext("Edit a visit of {patient}").format(patient=visit.patient))


@require_POST
def delete_visit(request: Request, pk: int) -> HttpResponse:
    visit = get_object_or_404(Visit, pk=pk)
    services.delete_empty_visit(actor=request.user, visit=visit)
    return redirect("patient", visit.patient_id)


def _visit_page(request: Request, visit: Visit, title: str) -> HttpResponse:
    audit.record_view(request.user, Did.VIEWED_RECORD(), [visit.patient_id])
    back = reverse("patient", args=[visit.patient_id])

    def save(form: VisitForm) -> HttpResponse:
        services.save_visit(actor=request.user, visit=visit)
        return _after_visit(request, visit)

    form = VisitForm(*posted(request), instance=visit)
    if visit.patient.operated_on:
        form.fields["stage"].help_text = gettext("It follows from the operation's date, except on that day itself.")
    return form_page(
        request,
        form,
        save,
        "patients/visit.html",
        title=title,
        back=back,
        visit=visit,
    )
