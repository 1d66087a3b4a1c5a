"""What follows an intake's publication: gaps are filled, the audit log is written, and jobs are queued.

Each function runs in one transaction. Its rows may have been changed or erased since, so it reads them afresh.
"""

from collections.abc import Callable, Iterable
from datetime import date
from typing import Any

from django.db.models import Min

from beautyclinic.accounts import audit
from beautyclinic.accounts.models import AuditEntry, User
from beautyclinic.imports import messages
from beautyclinic.imports.planning import fill_gaps
from beautyclinic.jobs import services as jobs
from beautyclinic.panel.models import Study
from beautyclinic.patients import search
from beautyclinic.patients import services as patients
from beautyclinic.patients.messages import Did
from beautyclinic.patients.models import Consent, Patient, Photo, SearchTerm, Visit
from beautyclinic.patients.signals import record_changed
from scoring.text import Message


def _fills(actor: User | None, fills: list[tuple[int, dict[str, Any]]]) -> None:
    offers, changed, terms = dict(fills), [], []
    visits = Visit.objects.filter(patient__in=offers)
    first_visits = dict(visits.values_list("patient").annotate(Min("date")))
    with patients.changing_ages(Photo.objects.filter(visit__patient__in=offers), jobs.LATER):
        for patient in Patient.objects.filter(pk__in=offers):
            offered, known = offers[patient.pk], search.terms(patient.search_text)
            if born := offered.pop("birth_date", None):
                born = date.fromisoformat(born)
                offered["birth_date"] = born if born <= first_visits.get(patient.pk, born) else None
            if filled := fill_gaps(patient, offered):
                derived = {"search_text": patient.search_text, "adult_from": patient.adult_from}
                Patient._base_manager.filter(pk=patient.pk).update(**filled, **derived)
                terms += [SearchTerm(patient=patient, term=term) for term in search.terms(patient.search_text) - known]
                changed.append(patient.pk)
    SearchTerm.objects.bulk_create(terms)
    audit.record_each(actor, Did.CHANGED_PATIENT(), changed)


def _patients(actor: User | None, ids: list[int]) -> None:
    audit.record_each(actor, Did.CREATED_PATIENT(), Patient.objects.filter(pk__in=ids).values_list("pk", flat=True))


def _consents(actor: User | None, ids: list[int]) -> None:
    rows = list(Consent.objects.filter(pk__in=ids).values_list("purpose", "patient"))
    _record(actor, ((patients.consent_action(purpose, True), patient) for purpose, patient in rows))
    record_changed.send(Patient, patient_ids=sorted({patient for _, patient in rows}))


def _visits(actor: User | None, ids: list[int]) -> None:
    rows = Visit.objects.filter(pk__in=ids).values_list("pk", "patient")
    _record(actor, ((Did.ADDED_VISIT(visit=pk), patient) for pk, patient in rows))


def _photos(actor: User | None, ids: list[int]) -> None:
    rows = dict(Photo.objects.filter(pk__in=ids).values_list("pk", "visit__patient"))
    _record(actor, ((Did.ADDED_PHOTO(photo=pk), patient) for pk, patient in rows.items()))
    jobs.enqueue_many("photo", rows, jobs.LATER)


def _ratings(actor: User | None, patients_photos: list[tuple[int, list[int]]]) -> None:
    if study := Study.objects.filter(pk=patients_photos[0][0]).first():
        rated = Photo.objects.filter(pk__in=[photo for _, photos in patients_photos for photo in photos])
        rows = dict(rated.values_list("pk", "visit__patient"))
        study.photos.add(*rows)
        audit.record_each(actor, messages.Did.IMPORTED_RATINGS(study=study.pk), rows.values())
        jobs.enqueue("screening", study.pk)


def _record(actor: User | None, actions: Iterable[tuple[Message, int]]) -> None:
    AuditEntry.objects.bulk_create(AuditEntry(user=actor, action=action, patient_id=pk) for action, pk in actions)


# By the names that rows hold: the function, and how many items make a short transaction.
KINDS: dict[str, tuple[Callable[[User | None, list[Any]], None], int]] = {
    "fills": (_fills, 40),
    "patients": (_patients, 500),
    "consents": (_consents, 200),
    "visits": (_visits, 500),
    "photos": (_photos, 250),
    "ratings": (_ratings, 200),
}
