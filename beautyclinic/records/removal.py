"""Deletes photos, and everything that was made from them."""

from django.db import models, transaction
from django.db.models import Q

from beautyclinic import files
from beautyclinic.accounts import audit
from beautyclinic.accounts.models import Submission, User
from beautyclinic.assessments.models import Assessment, Face, Features, Inspection
from beautyclinic.jobs import services as jobs
from beautyclinic.jobs.models import Job
from beautyclinic.panel.models import Overrule, Rating, Screening, Series, Variant
from beautyclinic.panel.removal import remove_variants
from beautyclinic.patients.models import Photo
from beautyclinic.presenting.models import Sketch
from beautyclinic.records import aftermath
from beautyclinic.records.messages import Did
from beautyclinic.retraining import forgetting
from beautyclinic.vault.references import named_by


def delete_photo(*, actor: User | None, photo: Photo) -> None:
    """It cannot be undone. Models that learned from it are refitted by the training worker."""
    with transaction.atomic():
        photos = Photo.objects.filter(pk=photo.pk)
        if (patient := photos.values_list("visit__patient", flat=True).first()) is None:
            return
        forgetting.forget_photo(photo)
        remove_photos(photos)
        audit.record(actor, Did.DELETED_PHOTO(photo=photo.pk), patient)


def remove_photos(photos: models.QuerySet[Photo]) -> None:
    """With their files, and the rows that no foreign key leads to."""
    aftermath.follow_deletion(photos)
    faces = Face.objects.filter(photo__in=photos)
    assessments, ratings = Assessment.objects.filter(face__in=faces), Rating.objects.filter(photo__in=photos)
    inspections, features = Inspection.objects.filter(photo__in=photos), Features.objects.filter(face__in=faces)
    with_files = (photos, faces, assessments, inspections, features, Sketch.objects.filter(face__in=faces))
    files.discard(*(name for rows in with_files for name in named_by(rows)))
    for kind, subjects in {"photo": photos, "landmarks": faces, "further": faces, "heatmap": assessments}.items():
        Job.objects.filter(kind=kind, key__in=subjects.values("pk")).delete()
    for subject, rows in {"photo": photos, "rating": ratings}.items():
        decisions = Overrule.objects.filter(question__study__simulated=False)
        decisions.filter(subject=subject, subject_id__in=rows.values("pk")).delete()
    remove_variants(Variant.objects.filter(face__in=faces))
    studies = list(photos.values_list("studies", flat=True).exclude(studies=None))
    studies += Series.objects.filter(Q(oblique__in=photos) | Q(profile__in=photos)).values_list("study", flat=True)
    Screening.objects.filter(question__study__in=studies).delete()
    for study in set(studies):
        jobs.enqueue("screening", study)
    photos.delete()
    Submission.objects.exclude(reply=None).update(reply=b"")  # a reply may show anybody
