"""Setting up a study."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from beautyclinic.accounts import audit
from beautyclinic.accounts.models import User
from beautyclinic.errors import Refused
from beautyclinic.jobs import services as jobs
from beautyclinic.panel import material
from beautyclinic.panel.messages import Did, Says
from beautyclinic.panel.models import Overrule, Question, Rater, Series, Shows, Study
from beautyclinic.patients.models import Photo
from beautyclinic.steps import in_steps
from scoring.text import Message

MAX_PHOTOS = 5000
MAX_RATERS = 200


def named(name: str) -> Study | None:
    return next((study for study in Study.objects.all() if study.name.casefold() == name.strip().casefold()), None)


def no_such_study() -> Refused:
    known = ", ".join(map(str, Study.objects.all())) or gettext("none")
    return Refused(gettext("There is no such study. There are: {studies}.").format(studies=known))


@transaction.atomic
def create_study(*, actor: User | None, study: Study, questions: Iterable[Question]) -> Study:
    if not 0 < len(study.name.strip()) <= 150:
        raise Refused(Says.STUDY_NAME_LENGTH())
    if named(study.name):
        raise Refused(Says.STUDY_NAME_TAKEN())
    study.name = study.name.strip()
    study.save()
    for question in questions:
        study.questions.add(question, bulk=False)
    audit.record(actor, Did.CREATED_STUDY(study=study.pk))
    return study


def add_photos(*, actor: User | None, study: Study, photos: QuerySet[Photo]) -> int:
    """Adds those that may be shown to raters. If it is cut off, adding them again adds the rest."""
    offered = material.offered_to(study)
    wanted = list(offered.filter(pk__in=photos).order_by("visit__patient").values_list("pk", flat=True))
    if study.shows == Shows.SERIES:
        wanted = [one.photo_id for page in in_steps(wanted) for one in material.series_among(study, list(page))]
    _require_room(study, len(wanted))
    added = 0
    for page in in_steps(wanted):
        with transaction.atomic():
            new = dict(offered.filter(pk__in=page).values_list("pk", "visit__patient"))
            if study.shows == Shows.SERIES:
                series = Series.objects.bulk_create(material.series_among(study, list(new)))
                new = {one.photo_id: new[one.photo_id] for one in series}
            _require_room(study, len(new))
            study.photos.add(*new)
            audit.record_each(actor, Did.ADDED_PHOTOS_TO_STUDY(study=study.pk), new.values())
            jobs.enqueue("screening", study.pk)
        added += len(new)
    return added


@transaction.atomic
def add_rater(*, actor: User | None, study: Study, user: User, background: str) -> Rater:
    _require_open(study)
    if study.raters.filter(user=user).exists():
        raise Refused(gettext("{person} is already on this panel.").format(person=user))
    if sees_scores(user) and study.former_raters.filter(user=user).exists():
        raise Refused(
            gettext("{person} was taken off this panel and could see its scores, so cannot rate in it again.").format(
                person=user
            )
        )
    if study.raters.count() >= MAX_RATERS:
        raise Refused(gettext("A study takes at most {count} raters.").format(count=MAX_RATERS))
    User.objects.filter(pk=user.pk).update(is_rater=True)
    audit.record(actor, Did.ADDED_RATER(username=user.username, study=study.pk))
    return study.raters.create(number=study.next_rater_number(), user=user, name=str(user), background=background)


def sees_scores(user: User) -> bool:
    return user.is_doctor or user.is_admin


@transaction.atomic
def set_closed(*, actor: User | None, study: Study, closed: bool) -> None:
    study.closed = closed
    study.save(update_fields=["closed"])
    audit.record(actor, Did.CLOSED_STUDY(study=study.pk) if closed else Did.REOPENED_STUDY(study=study.pk))


@transaction.atomic
def set_trains(*, actor: User, study: Study, trains: bool) -> None:
    Study.objects.filter(pk=study.pk).update(trains=trains)
    audit.record(actor, (Did.LET_STUDY_TRAIN if trains else Did.KEPT_STUDY_FROM_TRAINING)(study=study.pk))


@transaction.atomic
def overrule(*, actor: User, question: Question, subject: str, subject_id: int, keep: bool | None) -> None:
    """`keep` None hands the decision back to screening."""
    study = question.study
    members: dict[str, QuerySet[Any]] = {
        "rater": study.raters.all(),
        "photo": study.variants.all() if study.simulated else study.photos.all(),
        "rating": question.ratings.all(),
    }
    if subject not in members or not members[subject].filter(pk=subject_id).exists():
        raise Refused(gettext("That is not part of this study."))
    question.overrules.filter(subject=subject, subject_id=subject_id).delete()
    if keep is not None:
        Overrule.objects.create(question=question, subject=subject, subject_id=subject_id, keep=keep)
    audit.record(actor, _decision(study.pk, subject, subject_id, keep))
    jobs.enqueue("screening", study.pk)


def _decision(study: int, subject: str, number: int, keep: bool | None) -> Message:
    named = {
        "rater": Says.RATER_OF_STUDY(number=number, study=study),
        "photo": Says.PHOTO_OF_STUDY(number=number, study=study),
        "rating": Says.RATING_OF_STUDY(number=number, study=study),
    }[subject]
    if keep is None:
        return Did.LEFT_TO_SCREENING(subject=named)
    return Did.KEPT_IN_STUDY(subject=named) if keep else Did.EXCLUDED_FROM_STUDY(subject=named)


def _require_open(study: Study) -> None:
    if study.imported:
        raise Refused(gettext("This study holds imported ratings. Import another sheet to extend it."))
    if not Study.objects.filter(pk=study.pk, closed=False).exists():
        raise Refused(gettext("This study is closed. Reopen it first."))


def _require_room(study: Study, photos: int) -> None:
    _require_open(study)
    if study.simulated:
        raise Refused(gettext("A study of simulated deformities takes no other photos."))
    if study.photos.count() + photos > MAX_PHOTOS:
        raise Refused(gettext("A study takes at most {count:,} photos.").format(count=MAX_PHOTOS))
