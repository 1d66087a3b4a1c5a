"""The guided camera."""

import base64

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from beautyclinic.accounts import audit
from beautyclinic.assessments.advice import Advice
from beautyclinic.assessments.models import Inspection
from beautyclinic.assessments.series import Slot, chosen_in
from beautyclinic.assessments.services import photo_states
from beautyclinic.patients.messages import Did
from beautyclinic.patients.models import Photo, Visit
from beautyclinic.presenting.visits import in_time
from beautyclinic.vault import keys
from beautyclinic.web.access import Request
from beautyclinic.web.series import advised

_HOW = {
    Slot.AT_REST: _("Eyes on the lens, lips relaxed."),
    Slot.SMILING: _("Eyes on the lens, with a full smile."),
    Slot.OBLIQUE_RIGHT: _("Turned 45°, showing the right cheek."),
    Slot.OBLIQUE_LEFT: _("Turned 45°, showing the left cheek."),
    Slot.PROFILE_RIGHT: _("Side on, showing the right cheek. Hair behind the ear."),
    Slot.PROFILE_LEFT: _("Side on, showing the left cheek. Hair behind the ear."),
}


def camera(request: Request, pk: int) -> HttpResponse:
    visit = _viewed(request, pk)
    ghosts = _earlier_photos(visit)
    context = {
        "visit": visit,
        "is_today": visit.date == timezone.localdate(),
        "steps": [(slot, _HOW[slot], ghosts.get(slot)) for slot in Slot],
        # Photos that wait in the browser are encrypted with this, so a shared tablet keeps no faces.
        "key": base64.b64encode(keys.derived(f"outbox {visit.patient.key.hex}")[:32]).decode(),
        "occasion": f"{visit.patient_id} {visit.date} {visit.stage}",
    }
    return render(request, "capture/camera.html", context)


def advice(request: Request, pk: int) -> HttpResponse:
    """On each of the visit's photos, by its address."""
    photos = _viewed(request, pk).photos.all()
    states = {one.photo.pk: one for one in photo_states(photos.select_related("visit__patient"))}
    found = {}
    for one in advised(photos).get(pk, []):
        if state := states.get(one.photo):
            said = Advice(True, (state.unreadable,)) if state.unreadable else one.advice
            thumbnail = (
                state.inspection and state.inspection.thumbnail and reverse("image", args=[one.photo, "thumbnail"])
            )
            about = {"slot": one.slot, "chosen": one.chosen, "pending": state.pending, "thumbnail": thumbnail}
            found[reverse("photo", args=[one.photo])] = about | said._asdict()
    return JsonResponse(found)


def _viewed(request: Request, pk: int) -> Visit:
    visit = get_object_or_404(Visit, pk=pk)
    audit.record_view(request.user, Did.VIEWED_RECORD(), [visit.patient_id])
    return visit


def _earlier_photos(visit: Visit) -> dict[Slot, int]:
    """For each slot, the latest usable one. Matching it whole also repeats the distance."""
    earlier = sorted((one for one in visit.patient.visits.all() if in_time(one) < in_time(visit)), key=in_time)
    chosen = chosen_in(Photo.objects.filter(visit__in=earlier))
    usable = Inspection.objects.filter(photo__visit__in=earlier, refusal="").exclude(preview="")
    shown = set(usable.values_list("photo", flat=True))
    return {slot: one.photo for own in earlier for slot, one in chosen.get(own.pk, {}).items() if one.photo in shown}
