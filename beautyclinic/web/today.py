"""The day's visits, and what needs attention."""

import zlib
from dataclasses import dataclass
from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from beautyclinic.assessments.models import Inspection
from beautyclinic.assessments.series import Filed, Slot, chosen_in
from beautyclinic.cases import follow_ups
from beautyclinic.cases.episodes import follow_up_in_words
from beautyclinic.patients.models import Photo, Purpose, Visit, consenting
from beautyclinic.web.access import Request
from beautyclinic.web.pages import page_of

RECENT = timedelta(days=7)
MOST_RECENT = 300  # visits that are checked; only an import brings more


@dataclass
class Progress:
    visit: Visit
    chosen: dict[Slot, Filed]
    thumbnail: int | None = None

    @property
    def slots(self) -> list[tuple[Slot, Filed | None]]:
        return [(slot, self.chosen.get(slot)) for slot in Slot]

    @property
    def missing(self) -> list[str]:
        return [str(slot.label) for slot in Slot if slot not in self.chosen]

    @property
    def retakes(self) -> list[Filed]:
        return [one for one in self.chosen.values() if one.advice.retake]


def today(request: Request) -> HttpResponse:
    day = timezone.localdate()
    visits = Visit.objects.annotate(consents=consenting(Purpose.RECORD, "patient")).select_related("patient")
    page = page_of(request, visits.filter(date=day).order_by("-pk"), 24)
    recent = list(visits.filter(date__range=(day - RECENT, day)).order_by("-date", "-pk")[:MOST_RECENT])
    chosen = chosen_in(Photo.objects.filter(visit__in={*page.rows, *recent}))
    shown, checked = ([Progress(one, chosen.get(one.pk, {})) for one in own] for own in (page.rows, recent))
    _give_thumbnails(shown)
    missing, retakes = (
        [one for one in checked if one.chosen and getattr(one, kind)] for kind in ("missing", "retakes")
    )
    unconsented = list(dict.fromkeys(one.patient for one in recent if not one.consents))
    due = follow_ups.due_on(day)
    # What the page polls for. It is redrawn only when this changes, since loading pictures would keep a session alive.
    seen = zlib.crc32(repr((day, shown, missing, retakes, unconsented, due)).encode())
    if request.GET.get("seen") == str(seen):
        return HttpResponse(status=204)
    context = {"day": day, "page": page, "visits": shown, "seen": seen, "missing": missing, "retakes": retakes}
    context |= {"unconsented": unconsented, "due": [(one, follow_up_in_words(one.days)) for one in due]}
    return render(request, "today.html", context)


def _give_thumbnails(visits: list[Progress]) -> None:
    firsts = {next(iter(one.chosen.values())).photo: one for one in visits if one.chosen}
    for photo in Inspection.objects.filter(photo__in=firsts).exclude(thumbnail="").values_list("photo", flat=True):
        firsts[photo].thumbnail = photo
