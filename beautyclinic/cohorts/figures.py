"""A paired plot for an outcome, and the cohort's average faces."""

import io
import textwrap
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from django.utils.translation import pgettext

from beautyclinic.assessments.series import Slot
from beautyclinic.cohorts.selection import Cohort, Member
from beautyclinic.cohorts.tables import Result
from beautyclinic.measuring.drawing import DPI
from beautyclinic.measuring.fonts import CJK_FONT
from beautyclinic.measuring.measured import MeasuredFace, measured_faces
from beautyclinic.patients.models import Photo
from scoring.landmarks import morph
from training import estimates

INCHES = 3.3  # a journal's column
# An average of fewer still looks like somebody; more adds time and nothing visible.
AVERAGED = range(5, 41)
_PATIENT, _MEAN = "#8a9897", "#17635f"
_LINE_LENGTH = 40
_drawing = threading.Lock()  # Matplotlib is not safe in threads


def paired_plot(result: Result, kind: str) -> bytes:
    """A line for each patient, and the means with their 95% intervals. `kind` is svg, pdf, png or tiff."""
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    with _drawing:
        words: dict[str, Any] = {"family": _fonts(), "parse_math": False, "size": 8.5}
        axes = (figure := Figure((INCHES, INCHES), layout="constrained")).add_subplot()
        lines = [[(0, before), (1, after)] for before, after in result.pairs]
        axes.add_collection(LineCollection(lines, color=_PATIENT, linewidth=0.6, alpha=min(0.8, 5 / len(lines) ** 0.5)))
        means = np.array([estimates.mean(column) for column in result.pairs.T])
        axes.errorbar((0, 1), means[:, 0], means[:, 2] - means[:, 0], color=_MEAN, marker="o", linewidth=2, capsize=4)
        axes.set_xticks((0, 1), [pgettext("treatment", "Before"), pgettext("treatment", "After")], **words)
        axes.set_title(textwrap.fill(result.title, _LINE_LENGTH, max_lines=4), **words)
        axes.set_xlim(-0.25, 1.25)
        axes.tick_params(labelsize=8.5)
        axes.spines[["top", "right"]].set_visible(False)
        options = {"pil_kwargs": {"compression": "tiff_lzw"}} if kind == "tiff" else {}
        figure.savefig(drawn := io.BytesIO(), format=kind, dpi=DPI, **options)  # type: ignore[arg-type]
    return drawn.getvalue()


@cache
def _fonts() -> list[str]:
    from matplotlib import font_manager

    font_manager.fontManager.addfont(CJK_FONT)
    return ["DejaVu Sans", font_manager.FontProperties(fname=CJK_FONT).get_name()]


def faces_to_average(cohort: Cohort, members: Sequence[Member]) -> list[tuple[MeasuredFace, MeasuredFace]]:
    """Of the newest patients who have both frontal photos, or none if they are too few."""
    photos = [[cohort.photos.get(visit.pk, {}).get(Slot.AT_REST, 0) for visit in one.pair or ()] for one in members]
    pairs = [pair for pair in photos if all(pair)][-AVERAGED[-1] :]
    found = {
        one.photo.pk: one for one in measured_faces(Photo.objects.filter(pk__in=[pk for pair in pairs for pk in pair]))
    }
    faces = [(found[before], found[after]) for before, after in pairs if before in found and after in found]
    return faces if len(faces) in AVERAGED else []


def average_face(faces: Sequence[MeasuredFace], size: int) -> np.ndarray:
    return morph.blend([face.portrait(size) for face in faces], [1 / len(faces)] * len(faces))
