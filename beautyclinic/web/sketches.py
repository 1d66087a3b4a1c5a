"""Sketching on a photo, and a saved sketch beside the real result. Like a consultation, these show no score."""

import base64
from contextlib import suppress

from django.http import HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from beautyclinic import files
from beautyclinic.assessments.series import Slot, slot_of
from beautyclinic.errors import Refused
from beautyclinic.measuring.findings import PLAIN, Plain, in_plain_words
from beautyclinic.measuring.pairs import Pair
from beautyclinic.presenting import sketching
from beautyclinic.presenting.models import Sketch
from beautyclinic.presenting.sketching import Sheet
from beautyclinic.presenting.visits import Album, in_time
from beautyclinic.web.access import Request
from beautyclinic.web.photos import viewed_photo
from scoring.landmarks.sketches import Moves, sliders


def draw(request: Request, pk: int) -> HttpResponse:
    sheet = Sheet(photo := viewed_photo(request, pk))
    moves = _moves(sheet, request.POST or request.GET)
    if request.method == "POST":
        return redirect("saved_sketch", sketching.save_sketch(actor=request.user, photo=photo, moves=moves).pk)
    offered = [(name, slider, moves.get(name, 0)) for name, slider in sheet.sliders.items()]
    context = {"patient": photo.visit.patient, "photo": photo, "head": sheet.aligned, "sliders": offered}
    return render(
        request, "presenting/sketch.html", context | {"size": sketching.SIZE, "findings": _figures(sheet, moves)}
    )


def drawn(request: Request, pk: int) -> HttpResponse:
    sheet = Sheet(viewed_photo(request, pk))
    moves = _moves(sheet, request.GET)
    figures = render_to_string("presenting/findings.html", {"findings": _figures(sheet, moves)})
    return JsonResponse({"picture": base64.b64encode(sheet.picture(moves)).decode(), "figures": figures})


def saved(request: Request, pk: int) -> HttpResponse:
    sketch = _viewed(request, pk)
    photo = sketch.face.photo
    album, slot, offered = Album(photo.visit.patient), slot_of(photo)[0], sliders(sketch.face.in_profile)
    later = [
        visit for visit in album.visits if in_time(visit) > in_time(photo.visit) and slot in album.series[visit.pk]
    ]
    visit = next((one for one in later if str(one.pk) == request.GET.get("visit")), later[-1] if later else None)
    result = album.series[visit.pk][Slot(slot or "")] if visit else None
    context = {
        "patient": photo.visit.patient,
        "sketch": sketch,
        "photo": photo,
        "moves": [(offered[name], abs(size), offered[name].ends[size > 0]) for name, size in sketch.moves.items()],
        "visits": later,
        "visit": visit,
        "result": result,
    }
    with suppress(Refused):  # a photo that has lost its scale has no figures, and its sketch still opens
        sheet = Sheet(photo)
        pair = sheet.aligned.pair_with(result) if result else None
        context |= {"findings": _figures(sheet, sketch.moves, pair), "unlike": pair and pair.differences}
    return render(request, "presenting/saved_sketch.html", context)


def picture(request: Request, pk: int) -> HttpResponse:
    return HttpResponse(files.read(_viewed(request, pk).picture), "image/jpeg")


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    sketching.delete_sketch(actor=request.user, sketch=(sketch := _viewed(request, pk)))
    return redirect("consult", sketch.face.photo.visit.patient_id)


def _viewed(request: Request, pk: int) -> Sketch:
    sketching.record_view(request.user, sketch := get_object_or_404(Sketch.objects.of_own_face(), pk=pk))
    return sketch


def _moves(sheet: Sheet, sent: QueryDict) -> dict[str, float]:
    def number(text: object) -> float:
        try:
            return float(str(text))
        except ValueError:
            return float("nan")  # which is refused, with the limits

    return sheet.checked({name: number(sent[name]) for name in sheet.sliders if name in sent})


def _figures(sheet: Sheet, moves: Moves, pair: Pair | None = None) -> list[Plain]:
    """As it is, and as sketched. The real result is the first plus the change between the two photos."""
    now, sketched, found = sheet.measured.readout.readings, sheet.readout(moves).readings, []
    for name in (name for name in PLAIN if name in now and name in sketched):
        figures = [in_plain_words(now[name].measure, one[name].value) for one in (now, sketched)]
        if change := pair and pair.changes.get(name):
            figures.append(in_plain_words(change.measure, now[name].value + change.difference))
        found.append(Plain(name, figures if len(set(figures)) > 1 or pair else figures[:1]))
    return found
