"""A visit's six slots, and which photo stands first in each. It is worked out afresh, so it is never stale."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy

from beautyclinic.assessments.advice import Advice, advice_on
from beautyclinic.patients.models import Photo
from scoring.faces.views import View

_SMILE_APART, _SURE = 2, 3  # logits: of two frontal photos that differ by more, one is the smile, unless both are sure


class Slot(models.TextChoices):
    AT_REST = "frontal", gettext_lazy("Frontal")
    SMILING = "smiling", gettext_lazy("Smiling")
    OBLIQUE_RIGHT = "oblique_right", gettext_lazy("Right oblique")
    OBLIQUE_LEFT = "oblique_left", gettext_lazy("Left oblique")
    PROFILE_RIGHT = "profile_right", gettext_lazy("Right profile")
    PROFILE_LEFT = "profile_left", gettext_lazy("Left profile")

    @property
    def view(self) -> View:
        return View.FRONTAL if self == Slot.SMILING else View(self.value)


Series = dict[Slot, list[int]]  # photos: the chosen one first, and then the retakes


class _Row(NamedTuple):
    pk: int
    visit: int
    view: str
    view_stated: bool
    smiling: bool | None
    chosen_at: datetime | None
    inspection__seen_view: str | None
    inspection__face: int | None
    inspection__smile: float | None
    inspection__refusal: str | None
    inspection__warnings: list[str] | None
    inspection__face__warnings: list[str] | None

    @property
    def warnings(self) -> list[str]:
        return (self.inspection__face__warnings if self.view == View.FRONTAL else self.inspection__warnings) or []


class Filed(NamedTuple):
    photo: int
    slot: Slot
    chosen: bool
    advice: Advice


def series_of(photos: models.QuerySet[Photo]) -> dict[int, Series]:
    """By visit. A photo is in no slot until its view is known."""
    return {visit: _series(own) for visit, own in _by_visit(photos)}


def filed_in(photos: models.QuerySet[Photo]) -> dict[int, list[Filed]]:
    """By visit, in the order of the slots."""
    found = {}
    for visit, rows in _by_visit(photos):
        by_pk = {row.pk: (row.inspection__refusal or "", row.warnings) for row in rows}
        found[visit] = [
            Filed(photo, slot, photo == own[0], advice_on(*by_pk[photo], slot == Slot.SMILING))
            for slot, own in _series(rows).items()
            for photo in own
        ]
    return found


def chosen_in(photos: models.QuerySet[Photo]) -> dict[int, dict[Slot, Filed]]:
    return {visit: {one.slot: one for one in own if one.chosen} for visit, own in filed_in(photos).items()}


def at_rest_in(photos: models.QuerySet[Photo]) -> dict[int, dict[Slot, int]]:
    """By visit: each slot's chosen photo, unless it smiles or was refused."""
    found: dict[int, dict[Slot, int]] = {}
    for visit, rows in _by_visit(photos):
        by_pk = {row.pk: row for row in rows}
        chosen = {slot: by_pk[own[0]] for slot, own in _series(rows).items() if slot != Slot.SMILING}
        found[visit] = {
            slot: row.pk
            for slot, row in chosen.items()
            if not row.inspection__refusal and (slot == Slot.AT_REST or not _smiles(row, 0))
        }
    return found


def _by_visit(photos: models.QuerySet[Photo]) -> Iterator[tuple[int, list[_Row]]]:
    rows = map(_Row._make, photos.exclude(view=View.OTHER).order_by("visit", "pk").values_list(*_Row._fields))
    known = (row for row in rows if row.view_stated or row.inspection__seen_view or row.inspection__face)
    return ((visit, list(own)) for visit, own in groupby(known, lambda row: row.visit))


def _smiles(row: _Row, limit: float) -> bool:
    return row.inspection__smile is not None and row.inspection__smile > limit if row.smiling is None else row.smiling


def slot_of(photo: Photo) -> tuple[Slot | None, bool]:
    """And whether it is the chosen one."""
    series = series_of(Photo.objects.filter(visit=photo.visit_id)).get(photo.visit_id, {})
    return next(((slot, own[0] == photo.pk) for slot, own in series.items() if photo.pk in own), (None, False))


def main_frontal(series: Series) -> list[int]:
    """The chosen photo at rest, or failing that the smiling one, or none."""
    return (series.get(Slot.AT_REST) or series.get(Slot.SMILING) or [])[:1]


def _series(rows: list[_Row]) -> Series:
    threshold = _smile_threshold([row for row in rows if row.view == View.FRONTAL])

    def smiles(row: _Row) -> bool:
        return _smiles(row, threshold if row.view == View.FRONTAL else 0)

    def merit(row: _Row) -> tuple[float, bool, bool, int, int]:
        flaws = len(set(row.warnings) - {"expression"})
        return (
            row.chosen_at.timestamp() if row.chosen_at else 0,
            not row.inspection__refusal,
            not smiles(row),
            -flaws,
            row.pk,
        )

    series = defaultdict(list)
    for row in sorted(rows, key=merit, reverse=True):
        series[Slot.SMILING if row.view == View.FRONTAL and smiles(row) else Slot(row.view)].append(row.pk)
    return {slot: series[slot] for slot in Slot if slot in series}


def _smile_threshold(frontals: list[_Row]) -> float:
    """Some people hardly smile, and some always seem to, so a visit's photos are held against each other."""
    smiles = [
        row.inspection__smile for row in frontals if row.inspection__smile is not None and not row.inspection__refusal
    ]
    if smiles and max(smiles) - min(smiles) > _SMILE_APART:
        return min(max((max(smiles) + min(smiles)) / 2, -_SURE), _SURE)
    return 0
