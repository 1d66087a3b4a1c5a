"""A photo's measurements, and correcting them."""

from itertools import groupby

import numpy as np
from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from beautyclinic.errors import Refused
from beautyclinic.measuring import following, overlay, services
from beautyclinic.measuring.findings import findings_of, foremost
from beautyclinic.measuring.measured import MIDLINE, RULER, MeasuredFace, measured_face_of
from beautyclinic.measuring.models import Correction
from beautyclinic.web.access import Request
from beautyclinic.web.merging import editing
from beautyclinic.web.photos import viewed_photo
from scoring.images.decode import encode
from scoring.landmarks import morph
from scoring.landmarks.measurements import Setup, frame_of_profile
from scoring.landmarks.names import NAMES, described, opposite
from scoring.landmarks.profile_names import PROFILE_POINTS
from scoring.landmarks.readings import Withheld, by_cause


class CorrectionForm(forms.Form):
    point = forms.CharField(required=False)
    x = forms.FloatField(required=False)
    y = forms.FloatField(required=False)
    millimetres = forms.FloatField(required=False, min_value=1, max_value=1000)
    no_ruler = forms.BooleanField(required=False)
    mirrored = forms.NullBooleanField()
    straight = forms.NullBooleanField()
    reset = forms.BooleanField(required=False)
    undo = forms.BooleanField(required=False)
    revision = forms.IntegerField(required=False)  # of the corrections that the page shows


def viewed_face(request: Request, pk: int) -> MeasuredFace:
    measured = measured_face_of(viewed_photo(request, pk))
    if measured is None:
        raise Http404
    following.hurry(measured.landmarks)
    return measured


def section(request: Request, pk: int) -> HttpResponse:
    """The parts of the viewer that follow the points."""
    return _section(request, viewed_face(request, pk))


@require_POST
@editing
def correct(request: Request, pk: int) -> HttpResponse:
    measured, form, actor = viewed_face(request, pk), CorrectionForm(request.POST), request.user
    data = form.cleaned_data if form.is_valid() else {}
    flag = next((flag for flag in (Correction.MIRRORED, Correction.STRAIGHT) if data.get(flag) is not None), None)
    if data.get("reset") or data.get("undo"):
        if data["revision"] not in (None, measured.revision):
            raise Refused(_("Somebody has corrected this photo since you opened it. Their changes now show."))
        measured = (services.reset if data["reset"] else services.undo)(actor=actor, measured=measured)
    elif flag:
        measured = services.set_flag(actor=actor, measured=measured, flag=flag, value=data[flag])
    elif data.get("no_ruler") or data.get("millimetres"):
        length = None if data["no_ruler"] else data["millimetres"]
        measured = services.set_scale(actor=actor, measured=measured, millimetres=length)
    elif data.get("point") and None not in (data["x"], data["y"]):
        measured = services.move_point(actor=actor, measured=measured, name=data["point"], x=data["x"], y=data["y"])
    else:
        raise Refused(_("Give a point and its place, or a length from 1 to 1000 mm."))
    return _section(request, measured)


def picture(request: Request, pk: int, kind: str) -> HttpResponse:
    measured = viewed_face(request, pk)
    if kind not in (("aligned",) if measured.in_profile else ("aligned", "right", "left")):
        raise Http404
    aligned = measured.portrait(900)
    return HttpResponse(encode(aligned.pixels if kind == "aligned" else morph.composite(aligned, kind)), "image/jpeg")


def framing(measured: MeasuredFace) -> np.ndarray:
    """By the network's own points, so that the photo holds still while points are dragged."""
    found = measured.landmarks.points
    square = (
        morph.PROFILE_WINDOW.square(frame_of_profile(found).upright)
        if measured.in_profile
        else morph.frame(found, Setup())
    )
    return square.matrix(overlay.SIZE)


def in_svg(matrix: np.ndarray) -> str:
    return " ".join(f"{number:.6f}" for number in matrix.T.ravel())


def _section(request: Request, measured: MeasuredFace) -> HttpResponse:
    return render(request, "measuring/section.html", context_for(measured))


def context_for(measured: MeasuredFace) -> dict[str, object]:
    labels, readout, matrix, findings = _labels(measured), measured.readout, framing(measured), findings_of(measured)
    populations = list(dict.fromkeys(str(one.usual.population) for one in findings if one.usual))
    rows = [(one, one.usual and populations.index(str(one.usual.population)) + 1) for one in findings]
    return {
        "measured": measured,
        "photo": measured.photo,
        "foremost": foremost(findings),
        "behind": following.is_behind(measured.landmarks),
        "matrix": in_svg(matrix),
        "marks": overlay.marks(measured, matrix),
        "handles": [
            {
                "name": name,
                "label": labels[name],
                "kind": _kind(measured, name),
                "place": (matrix @ [*place, 1]).round(2).tolist(),
            }
            for name, place in measured.handles.items()
        ],
        "groups": [(group, list(own)) for group, own in groupby(rows, lambda row: row[0].reading.measure.group)],
        "populations": populations,
        "withheld": by_cause({name: str(cause()) for name, cause in readout.withheld.items()}),
        "turned": Withheld.TURNED_TOO_FAR in readout.withheld.values(),
        "hidden": [labels[name] for name in measured.movable if name in measured.hidden],
        "corrections": [(labels.get(subject, _("scale")), one) for subject, one in measured.corrections.items()],
    }


def _labels(measured: MeasuredFace) -> dict[str, str]:
    if measured.in_profile:
        labels = {name: str(label) for name, label in PROFILE_POINTS.items()}
        ends = _("vertical, top"), _("vertical, bottom")
    else:
        labels = {name: described(opposite(name) if measured.setup.mirrored else name) for name in NAMES}
        ends = _("midline, top"), _("midline, bottom")
    labels |= dict(zip((*MIDLINE, *RULER), (*ends, _("ruler, start"), _("ruler, end")), strict=True))
    return labels | {Correction.MIRRORED: _("mirrored"), Correction.STRAIGHT: _("head turn")}


def _kind(measured: MeasuredFace, name: str) -> str:
    if name not in measured.movable:
        return name.split("_")[0]
    return "unseen-point" if name in measured.hidden else "corrected" if name in measured.corrections else "found"
