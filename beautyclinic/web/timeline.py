"""A patient's score, or any one measurement, from visit to visit."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

from django.utils.translation import gettext

from beautyclinic.assessments import registry
from beautyclinic.assessments.series import Slot
from beautyclinic.measuring.measured import MeasuredFace, measured_faces
from beautyclinic.patients.models import Photo
from beautyclinic.web.series import ShownVisit
from scoring.landmarks.measures import MEASURES
from scoring.landmarks.readings import amount

SCORE = "score"


class Mark(NamedTuple):
    date: date
    value: float
    low: float
    high: float
    text: str


def context_for(visits: list[ShownVisit], wanted: str) -> dict[str, object]:
    """Whatever two visits have."""
    lines = {
        name: marks for name, marks in ({SCORE: _scores(visits)} | _measurements(visits)).items() if len(marks) > 1
    }
    if not lines:
        return {}
    plotted, choices = wanted if wanted in lines else next(iter(lines)), defaultdict(list)
    for name in lines:
        group, label = (
            ("", gettext("Predicted panel score")) if name == SCORE else (MEASURES[name].group, MEASURES[name].label)
        )
        choices[str(group)].append((name, label))
    return {"timeline": lines[plotted], "plotted": plotted, "measure": MEASURES.get(plotted), "plots": dict(choices)}


def _scores(visits: list[ShownVisit]) -> list[Mark]:
    active, cards = registry.active(), (one.chosen.get(Slot.AT_REST) or one.chosen.get(Slot.SMILING) for one in visits)
    return [
        Mark(card.state.photo.visit.date, one.score, one.low, one.high, f"{one.score:.1f}")
        for card in cards
        if card and (one := card.state.assessment) and one.version == active
    ]


def _measurements(visits: list[ShownVisit]) -> dict[str, list[Mark]]:
    """From the front in the expression that more visits have, and at rest from the side that more have."""
    slots = (Slot.AT_REST, Slot.SMILING, Slot.PROFILE_RIGHT, Slot.PROFILE_LEFT)
    photos = [[one.chosen[slot].state.photo.pk for one in visits if slot in one.chosen] for slot in slots]
    wanted = Photo.objects.filter(pk__in=[pk for own in photos if len(own) > 1 for pk in own])
    measured = {
        one.photo.pk: one for one in measured_faces(wanted) if "expression" not in one.photo.inspection.warnings
    }
    faces = [_by_one_network([measured[pk] for pk in own if pk in measured]) for own in photos]
    lines: dict[str, list[Mark]] = {name: [] for name in MEASURES}
    for face in (*max(faces[:2], key=len), *max(faces[2:], key=len)):
        for one in face.readings:
            ends = one.value - one.margin, one.value + one.margin
            lines[one.name].append(Mark(face.photo.visit.date, one.value, *ends, amount(one.measure, one.value)))
    return lines


def _by_one_network(faces: list[MeasuredFace]) -> list[MeasuredFace]:
    return [one for one in faces if one.landmarks.network == faces[-1].landmarks.network]
