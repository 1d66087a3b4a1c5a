"""Takes a photo or a rater out of a study, or deletes a study. None of it can be undone."""

import uuid
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.utils.translation import gettext

from beautyclinic import files
from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.assessments.models import ModelVersion
from beautyclinic.jobs import services as jobs
from beautyclinic.jobs.models import Job
from beautyclinic.panel.messages import Did, Says
from beautyclinic.panel.models import Overrule, PanelScore, Presentation, Rater, Rating, Screening, Study, Variant
from beautyclinic.patients.models import Photo
from beautyclinic.steps import ROWS
from beautyclinic.vault.references import named_by
from training.progress import Progress


@dataclass(frozen=True)
class Loss:
    ratings: int
    models: list[str]  # trained since on these photos, and so in need of retraining

    @property
    def advice(self) -> str:
        return gettext("{models} learned from these ratings, and should be retrained.").format(
            models=", ".join(self.models)
        )


def loss_of(ratings: QuerySet[Rating]) -> Loss:
    given = ratings.exclude(value=None)
    first = given.aggregate(at=Min("at"))["at"]
    of_them = Q(runs__labels__face__photo__in=given.values("photo"), runs__labels__simulated=False)
    learned = ModelVersion.objects.filter(of_them | Q(runs__labels__variant__in=given.values("variant")))
    asked = learned.filter(withdrawn=False, question__in=given.values("question__name"))
    names = asked.filter(created_at__gt=first).values_list("name", flat=True) if first else []
    return Loss(ratings.count(), sorted(set(names)))


@transaction.atomic
def remove_photo(*, actor: User, study: Study, photo: Photo) -> None:
    if not study.photos.filter(pk=photo.pk).exists():
        return
    _forget_decisions(study, Overrule.Subject.PHOTO, photo.pk, ratings := photo.ratings.filter(rater__study=study))
    photo.presentations.filter(rater__study=study).delete()
    ratings.delete()
    photo.panel_scores.filter(question__study=study).delete()
    study.series.filter(photo=photo).delete()
    study.photos.remove(photo)
    # Otherwise they could take it out, look at its scores, and put it back.
    for own_seat in study.raters.filter(user=actor):
        own_seat.unblinded.add(photo)
    audit.record(actor, Did.REMOVED_PHOTO_FROM_STUDY(photo=photo.pk, study=study.pk), photo.visit.patient_id)
    _screen_afresh(study)


@transaction.atomic
def remove_rater(*, actor: User, rater: Rater) -> None:
    study = rater.study
    if not study.raters.filter(pk=rater.pk).exists():
        return
    _forget_decisions(study, Overrule.Subject.RATER, rater.pk, rater.ratings.all())
    study.former_raters.create(number=rater.number, user=rater.user)
    audit.record(actor, Did.REMOVED_RATER(rater=rater.name, number=rater.number, study=study.pk))
    rater.presentations.all().delete()
    rater.delete()
    _screen_afresh(study)


@transaction.atomic
def delete_study(*, actor: User | None, study: Study) -> None:
    """Cuts it off from everything at once, and frees its name. Its turns and ratings are left to a job."""
    if not Study.objects.filter(pk=study.pk).update(deleted=True, closed=True, name=uuid.uuid4().hex):
        return
    PanelScore.objects.filter(question__study=study).delete()
    study.series.all().delete()
    remove_variants(study.variants.all())
    study.photos.clear()
    study.raters.update(user=None)
    audit.record(actor, Did.DELETED_STUDY(study=study.pk, title=study.name))
    _screen_afresh(study)


def remove_variants(variants: QuerySet[Variant]) -> None:
    """With their files and their ratings. Inside a transaction."""
    studies = list(Study.with_deleted.filter(pk__in=variants.values("study")))
    files.discard(*named_by(variants))
    Job.objects.filter(kind="variant", key__in=variants.values("pk")).delete()
    for study in studies:
        for variant in variants.filter(study=study):
            _forget_decisions(study, Overrule.Subject.PHOTO, variant.pk, variant.ratings.all())
        _screen_afresh(study)
    Variant.objects.filter(pk__in=list(variants.values_list("pk", flat=True))).delete()


def clear_away(study: Study, progress: Progress) -> None:
    """What is left of a deleted study."""
    tables = [model.objects.filter(rater__study=study) for model in (Presentation, Rating)]
    total, done = sum(rows.count() for rows in tables), 0
    for rows in tables:
        while page := list(rows.values_list("pk", flat=True)[:ROWS]):
            progress(Says.DELETING_STUDY(), done / total)
            with transaction.atomic():
                rows.model.objects.filter(pk__in=page).delete()
            done += len(page)
    study.delete()


def _forget_decisions(study: Study, subject: str, subject_id: int, ratings: QuerySet[Rating]) -> None:
    decisions = Overrule.objects.filter(question__study=study)
    decisions.filter(subject=subject, subject_id=subject_id).delete()
    decisions.filter(subject=Overrule.Subject.RATING, subject_id__in=ratings.values("pk")).delete()


def _screen_afresh(study: Study) -> None:
    Screening.objects.filter(question__study=study).delete()
    jobs.enqueue("screening", study.pk)
