"""When a model may no longer hold a face that it learned from."""

from collections.abc import Collection, Iterator
from typing import Any, TypeVar

from django.db.models import F, Q, QuerySet

from beautyclinic.patients.models import Photo, Purpose
from beautyclinic.retraining.messages import Because
from beautyclinic.retraining.models import KeypointFace, Label
from scoring.text import Message

Learned = TypeVar("Learned", Label, KeypointFace)


def allowed(rows: QuerySet[Learned]) -> QuerySet[Learned]:
    return rows.filter(Q(face=None) | Q(*_conditions().values()))


def by_cause(rows: QuerySet[Learned], patients: Collection[int] | None) -> Iterator[tuple[Message, QuerySet[Learned]]]:
    """Those that have lapsed, of these patients or of all. A row may come under several; the first is its cause."""
    rows = rows.exclude(face=None) if patients is None else rows.filter(patient__in=patients)
    if rows.exists() and rows.exclude(pk__in=allowed(rows)).exists():  # the second query is slow to build
        for cause, condition in _conditions().items():
            yield cause, rows.exclude(pk__in=rows.filter(condition))


def _conditions() -> dict[Message, Any]:
    return {
        Because.LEARNED_PHOTO_MOVED(): Q(face__photo__visit__patient=F("patient")),
        Because.LEARNED_FACE_REPLACED(): Q(face__inspection__isnull=False) | Q(face__profile_inspection__isnull=False),
        Because.LEARNED_AGE_CORRECTED(): Photo.objects.of_adults().including("face__photo"),
        Because.TRAINING_CONSENT_ENDED(): Photo.objects.usable_for(Purpose.TRAINING).including("face__photo"),
    }
