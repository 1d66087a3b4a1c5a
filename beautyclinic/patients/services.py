import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import IO

from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext

from beautyclinic import files
from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.errors import Damaged, Refused
from beautyclinic.jobs import services as jobs
from beautyclinic.patients import intakes
from beautyclinic.patients.messages import Did, Says
from beautyclinic.patients.models import Consent, Patient, Photo, PhotoQuerySet, Purpose, Visit
from beautyclinic.patients.search import fold, record_key
from beautyclinic.patients.signals import record_changed
from scoring.faces.views import View
from scoring.images import dicom
from scoring.images.decode import identify
from scoring.text import Message

OLDEST_AGE = 120
_FEW_PHOTOS = 20  # more are bulk work, which waits its turn
_PURPOSE_NAMES = {
    Purpose.RECORD: Says.PURPOSE_RECORD(),
    Purpose.RATING: Says.PURPOSE_RATING(),
    Purpose.TRAINING: Says.PURPOSE_TRAINING(),
    Purpose.PUBLICATION: Says.PURPOSE_PUBLICATION(),
}


def with_record(number: str) -> Patient:
    if patient := Patient.objects.filter(record_key=record_key(number)).first():
        return patient
    raise Refused(gettext("No patient has this record number."))


@transaction.atomic
def save_patient(*, actor: User | None, patient: Patient) -> Patient:
    created = patient.pk is None
    if not created and not Patient.objects.filter(pk=patient.pk).exists():  # saving would bring them back
        raise Refused(Says.PATIENT_ERASED())
    own = [] if created else [patient.pk]
    patient.operated_on = Patient.objects.filter(pk__in=own).values_list("operated_on", flat=True).first()
    check_birth_date(patient, Visit.objects.filter(patient__in=own).values_list("date", flat=True))
    intakes.make_way(Patient, "record_key", record_key(patient.record_number))
    intakes.note(intakes.patient_traces(patient))
    with changing_ages(Photo.objects.filter(visit__patient__in=own)):
        try:
            with transaction.atomic():
                patient.save()
        except IntegrityError as error:
            raise Refused(Says.RECORD_NUMBER_TAKEN()) from error
        audit.record(actor, Did.CREATED_PATIENT() if created else Did.CHANGED_PATIENT(), patient.pk)
    return patient


def check_birth_date(patient: Patient, visit_days: Iterable[date]) -> None:
    if born := patient.birth_date:
        if not 0 <= (patient.age_on(timezone.localdate()) or 0) <= OLDEST_AGE:
            raise Refused(Says.BIRTH_DATE_IMPLAUSIBLE(years=OLDEST_AGE))
        if any(day < born for day in visit_days):
            raise Refused(Says.BIRTH_AFTER_VISIT())


@transaction.atomic
def set_consent(*, actor: User | None, patient: Patient, purposes: Collection[str]) -> None:
    changed = patient.consents() ^ set(purposes)
    for purpose in sorted(changed):
        given = purpose in purposes
        Consent.objects.create(patient=patient, purpose=purpose, given=given, recorded_by=actor)
        audit.record(actor, consent_action(purpose, given), patient.pk)
    if changed:
        intakes.note(intakes.patient_traces(patient))
        record_changed.send(Patient, patient_ids=[patient.pk])


def consent_action(purpose: str, given: bool) -> Message:
    named = _PURPOSE_NAMES[Purpose(purpose)]
    return Did.RECORDED_CONSENT(purpose=named) if given else Did.RECORDED_WITHDRAWAL(purpose=named)


@transaction.atomic
def save_visit(*, actor: User | None, visit: Visit) -> Visit:
    check_visit_date(visit)
    created = visit.pk is None
    stored = Visit.objects.filter(pk=visit.pk).values_list("stage", flat=True).first()
    visit.settle_stage(visit.stated_stage if visit.stage == stored else visit.stage)
    intakes.note(intakes.patient_traces(visit.patient))
    with changing_ages(Photo.objects.none() if created else visit.photos.all()):
        visit.save()
        action = Did.ADDED_VISIT(visit=visit.pk) if created else Did.CHANGED_VISIT(visit=visit.pk)
        audit.record(actor, action, visit.patient_id)
    return visit


def check_visit_date(visit: Visit) -> None:
    today = timezone.localdate()
    if visit.patient.birth_date and visit.date < visit.patient.birth_date:
        raise Refused(Says.VISIT_BEFORE_BIRTH())
    if (visit.date - today).days > 1:  # a day's grace for a server in another time zone
        raise Refused(Says.VISIT_IN_FUTURE())
    if today.year - visit.date.year > OLDEST_AGE:
        raise Refused(Says.VISIT_TOO_LONG_AGO(years=OLDEST_AGE))


@contextmanager
def changing_ages(photos: PhotoQuerySet, priority: int = jobs.NOW) -> Iterator[None]:
    """Around a change of dates. Nothing follows from it unless one of these photos crosses the age limit."""
    adult = photos.of_adults().values_list("pk", "visit__patient")
    before = set(adult.all())
    yield
    after = set(adult.all())
    due = [photo for photo, _ in after - before]
    jobs.enqueue_many("photo", due, priority if len(due) <= _FEW_PHOTOS else jobs.LATER)
    if before != after:
        record_changed.send(Patient, patient_ids=sorted({patient for _, patient in before ^ after}))


def visit_of_day(patient: Patient, day: date, stage: str) -> Visit | None:
    (wanted := Visit(patient=patient, date=day)).settle_stage(stage)
    return patient.visits.filter(date=day, stage=wanted.stage).first()


def visit_on(*, actor: User | None, patient: Patient, day: date, stage: str, procedure: str = "") -> Visit:
    """The patient's visit of that day and stage, created if there is none."""
    return visit_of_day(patient, day, stage) or save_visit(
        actor=actor, visit=Visit(patient=patient, date=day, stage=stage, procedure=procedure)
    )


@transaction.atomic
def delete_empty_visit(*, actor: User, visit: Visit) -> None:
    if visit.photos.exists():
        raise Refused(gettext("This visit still has photos. Move them first."))
    if visit.totals.exists():
        raise Refused(gettext("This visit still has questionnaires. Empty them first."))
    audit.record(actor, Did.DELETED_VISIT(visit=visit.pk), visit.patient_id)
    intakes.note(intakes.patient_traces(visit.patient))
    visit.delete()


def add_photo(
    *, actor: User | None, visit: Visit, file: IO[bytes], name: str, view: str = "", smiling: bool | None = None
) -> tuple[Photo, bool]:
    """The photo, and whether it is new. A view or a smile that is not stated is recognised.

    Raises UnusablePhoto for a file that is no image or over the limits.
    """
    kind, sha256 = identify(file), files.sha256(file)
    if known := Photo.objects.filter(sha256=sha256).first():
        known.restored = original_is_lost(known) and restore_original(actor=actor, photo=known, file=file)
        return known, False
    require_own(visit.patient, dicom.subject(file))
    with files.storing():
        original = files.store("originals", File(file))
        with transaction.atomic():
            if known := Photo.objects.filter(sha256=sha256).first():  # the same photo, arriving twice at once
                files.discard(original)
                return known, False
            intakes.make_way(Photo, "sha256", sha256)
            intakes.note({intakes.photo_trace(sha256)})
            photo = Photo.objects.create(
                visit=visit,
                view=view or View.FRONTAL,
                view_stated=bool(view),
                smiling=smiling,
                original=original,
                file_name=name[-255:],
                format=kind,
                sha256=sha256,
            )
            audit.record(actor, Did.ADDED_PHOTO(photo=photo.pk), visit.patient_id)
            jobs.enqueue("photo", photo.pk)
    return photo, True


def original_is_lost(photo: Photo) -> bool:
    running = hashlib.sha256()
    try:
        for chunk in default_storage.plain(photo.original):  # type: ignore[attr-defined]
            running.update(chunk)
    except Damaged:
        return True
    return running.hexdigest() != photo.sha256


def restore_original(*, actor: User | None, photo: Photo, file: IO[bytes], priority: int = jobs.NOW) -> bool:
    """From the same file. False if the photo has been restored or deleted meanwhile."""
    with files.storing():
        original = files.store("originals", File(file))
        with transaction.atomic():
            row = Photo.objects.filter(pk=photo.pk, original=photo.original)
            if (patient := row.values_list("visit__patient", flat=True).first()) is None:
                files.discard(original)
                return False
            row.update(original=original)
            files.discard(photo.original)
            audit.record(actor, Did.RESTORED_ORIGINAL(photo=photo.pk), patient)
            jobs.enqueue("photo", photo.pk, priority)
    photo.original = original
    return True


def require_own(patient: Patient, subject: dicom.Subject | None) -> None:
    if subject and subject.record_number and fold(subject.record_number) != fold(patient.record_number):
        raise Refused(Says.DICOM_OF_ANOTHER_RECORD(found=subject.record_number[:100], expected=patient.record_number))


@transaction.atomic
def refile_photo(*, actor: User, photo: Photo, visit: Visit, view: str = "") -> None:
    """Without a view, it keeps the one that it has."""
    previous = photo.visit.patient_id
    intakes.note({intakes.photo_trace(photo.sha256)})
    changes: dict[str, object] = {"view": view, "view_stated": True} if view else {}
    if visit != photo.visit or view not in ("", photo.view):
        changes["chosen_at"] = None
    Photo.objects.filter(pk=photo.pk).update(visit=visit, **changes)
    photo.refresh_from_db()
    if previous == visit.patient_id:
        audit.record(actor, Did.CHANGED_PHOTO(photo=photo.pk), previous)
    else:
        audit.record(actor, Did.MOVED_PHOTO_AWAY(photo=photo.pk), previous)
        audit.record(actor, Did.MOVED_PHOTO_HERE(photo=photo.pk), visit.patient_id)
    jobs.enqueue("photo", photo.pk)
    record_changed.send(Patient, patient_ids=list({previous, visit.patient_id}))


@transaction.atomic
def state_smile(*, actor: User, photo: Photo, smiling: bool | None) -> None:
    """None leaves it to be recognised."""
    if photo.smiling != smiling:
        photo.smiling = smiling
        photo.save(update_fields=["smiling"])
        audit.record(actor, Did.CHANGED_PHOTO(photo=photo.pk), photo.visit.patient_id)


@transaction.atomic
def choose_photo(*, actor: User, photo: Photo) -> None:
    """Puts it ahead of the others in its slot."""
    photo.chosen_at = timezone.now()
    photo.save(update_fields=["chosen_at"])
    audit.record(actor, Did.CHOSE_PHOTO(photo=photo.pk), photo.visit.patient_id)
