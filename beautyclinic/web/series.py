"""A patient's photos as their page shows them, visit by visit and slot by slot."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from beautyclinic.assessments.advice import Advice
from beautyclinic.assessments.models import Face
from beautyclinic.assessments.series import Filed, Slot, filed_in
from beautyclinic.assessments.services import PhotoState, hurry
from beautyclinic.cases.episodes import days_since_operation, follow_up_in_words
from beautyclinic.jobs.models import Job
from beautyclinic.measuring.measured import measured_faces
from beautyclinic.panel.blinding import states_for
from beautyclinic.patients import services
from beautyclinic.patients.models import Patient, Photo, Visit
from beautyclinic.presenting.visits import in_time
from beautyclinic.web.access import Request
from scoring.faces.views import View
from scoring.landmarks.readings import Withheld


class Card(NamedTuple):
    state: PhotoState
    slot: Slot | None = None
    advice: Advice = Advice()


@dataclass(frozen=True)
class ShownVisit:
    visit: Visit
    chosen: dict[Slot, Card]
    retakes: list[Card]
    others: list[Card]  # and those whose view is not known yet
    follow_up: str

    @property
    def slots(self) -> list[tuple[Slot, Card | None]]:
        return [(slot, self.chosen.get(slot)) for slot in Slot]

    @property
    def begun(self) -> bool:
        return bool(self.chosen)

    @property
    def cards(self) -> list[Card]:
        return [*self.chosen.values(), *self.others, *self.retakes]


def progress_of(request: Request, patient: Patient) -> tuple[list[PhotoState], str, bool]:
    """The photos, what a page that is waiting for them polls for, and whether to."""
    photos = Photo.objects.filter(visit__patient=patient).select_related("visit__patient").order_by("pk")
    hurry(states := states_for(request.user, photos))
    faces = Face.objects.filter(photo__visit__patient=patient).values("pk")
    measuring = Job.objects.filter(kind__in=["landmarks", "further"], key__in=faces, status__in=Job.PENDING).exists()
    pending = sum(one.pending for one in states)
    return states, f"{len(states)}-{pending}-{measuring}", bool(pending or measuring)


def advised(photos: QuerySet[Photo]) -> dict[int, list[Filed]]:
    """With a turn that only the landmarks show, since it keeps a photo from being measured."""
    filed = filed_in(photos)
    frontals = [
        one.photo for own in filed.values() for one in own if one.slot.view == View.FRONTAL and not one.advice.retake
    ]
    faces = measured_faces(Photo.objects.filter(pk__in=frontals))
    turned = {one.photo.pk for one in faces if Withheld.TURNED_TOO_FAR in one.readout.withheld.values()}
    sentence = str(Withheld.TURNED_TOO_FAR())
    return {
        visit: [
            one._replace(advice=Advice(True, (*one.advice.sentences, sentence))) if one.photo in turned else one
            for one in own
        ]
        for visit, own in filed.items()
    }


def shown_visits(patient: Patient, states: list[PhotoState]) -> list[ShownVisit]:
    """In order of time."""
    filed, operated = (
        advised(Photo.objects.filter(visit__patient=patient)),
        list(patient.operations.values_list("date", flat=True)),
    )
    return [
        shown_visit(
            visit, filed.get(visit.pk, []), states, follow_up_in_words(days_since_operation(visit, operated) or 0)
        )
        for visit in sorted(patient.visits.prefetch_related("totals__questionnaire"), key=in_time)
    ]


def shown_visit(visit: Visit, filed: list[Filed], states: list[PhotoState], follow_up: str = "") -> ShownVisit:
    own = {state.photo.pk: state for state in states if state.photo.visit_id == visit.pk}
    cards = [(one, Card(own.pop(one.photo), one.slot, one.advice)) for one in filed if one.photo in own]
    chosen, retakes = (
        {one.slot: card for one, card in cards if one.chosen},
        [card for one, card in cards if not one.chosen],
    )
    return ShownVisit(visit, chosen, retakes, list(map(Card, own.values())), follow_up)


@require_POST
def choose(request: Request, pk: int) -> HttpResponse:
    photo = get_object_or_404(Photo, pk=pk)
    services.choose_photo(actor=request.user, photo=photo)
    return redirect(f"{reverse('patient', args=[photo.visit.patient_id])}#series-{photo.visit_id}")
