"""A photo's head, cut out level and at one size, so that any two of a view line up."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from django.db.models import QuerySet

from beautyclinic.assessments.analyses import preview_of
from beautyclinic.assessments.series import Slot, chosen_in
from beautyclinic.measuring.measured import MeasuredFace, measured_faces
from beautyclinic.measuring.pairs import Pair
from beautyclinic.patients.models import Photo
from scoring.faces.crops import head_square
from scoring.faces.geometry import Frame, Square
from scoring.faces.views import View
from scoring.landmarks import morph

TALLNESS = 4 / 3  # of a print
# In a head's units: left, top, right and bottom.
_EYES, _EYE_IN_PROFILE = (-1.05, -0.27, 1.05, 0.25), (-0.1, -0.38, 1.0, 0.36)
_MASK, _BYSTANDER = (20, 20, 20), (200, 200, 200)


@dataclass(frozen=True)
class Aligned:
    photo: Photo
    square: Square
    head: Frame
    measured: MeasuredFace | None = None

    @property
    def flipped(self) -> bool:
        return bool(self.measured and self.measured.setup.mirrored)

    @property
    def midline(self) -> float | None:
        """From 0 to 1 across. In profile it is the vertical through the base of the nose."""
        return float(self.place(self.measured.measurement.origin, 1)[0]) if self.measured else None

    def pixels(self, size: int, masked: bool = False) -> np.ndarray:
        """Nobody else's face shows. Raises Damaged."""
        whole, seen = preview_of(self.photo).copy(), self.photo.inspection
        for index, (left, top, right, bottom) in enumerate(seen.candidates):
            if index != (seen.picked or 0):
                cv2.rectangle(whole, (left, top), (right, bottom), _BYSTANDER, cv2.FILLED)
        if masked:
            left, top, right, bottom = _EYE_IN_PROFILE if self._in_profile else _EYES
            bar = self.head.to_picture(np.array([[left, top], [right, top], [right, bottom], [left, bottom]]))
            cv2.fillConvexPoly(whole, bar.round().astype(np.int32), _MASK, cv2.LINE_AA)
        cut = self.square.cut_on_white(whole, size)
        return cut[:, ::-1].copy() if self.flipped else cut

    def print(self, height: int, masked: bool = False) -> np.ndarray:
        margin = round(height * (1 - 1 / TALLNESS) / 2)
        return self.pixels(height, masked)[:, margin : height - margin]

    def place(self, points: np.ndarray, size: int) -> np.ndarray:
        return self._flip(self.square.to_crop(points, size), size)

    def in_photo(self, places: np.ndarray, size: int) -> np.ndarray:
        return self.square.to_picture(self._flip(places, size), size)

    def pair_with(self, later: "Aligned") -> Pair | None:
        both = self.measured and later.measured and self.measured.in_profile == later.measured.in_profile
        return Pair(self.measured, later.measured) if both and self.measured and later.measured else None

    def like(self, earlier: "Aligned") -> "Aligned":
        """A profile is laid over the earlier one's forehead. Other views line up by the eyes as they are."""
        if (pair := earlier.pair_with(self)) and pair.in_profile:
            return replace(self, square=head_square(View(self.photo.view), pair.later_frame), head=pair.later_frame)
        return self

    @property
    def _in_profile(self) -> bool:
        return self.measured.in_profile if self.measured else View(self.photo.inspection.seen_view).is_profile

    def _flip(self, places: np.ndarray, size: int) -> np.ndarray:
        return places * [-1, 1] + [size, 0] if self.flipped else places


def aligned_of(photos: QuerySet[Photo]) -> dict[int, Aligned]:
    """Those that show one known head."""
    found = {one.photo.pk: _by_landmarks(one) for one in measured_faces(photos)}
    rest = (
        photos.exclude(pk__in=found)
        .exclude(view=View.OTHER)
        .filter(inspection__preview__gt="", inspection__seen_view__gt="")
    )
    for photo in rest.select_related("inspection", "visit"):
        inspection, seen = photo.inspection, photo.inspection.sighting
        if seen.frame and (len(inspection.candidates) < 2 or inspection.picked is not None):
            head = seen.frame.upright if seen.view.is_profile else seen.frame
            found[photo.pk] = Aligned(photo, head_square(seen.view, head), head)
    return found


def aligned_series(photos: QuerySet[Photo]) -> dict[int, dict[Slot, Aligned]]:
    """By visit, each slot's chosen photo."""
    chosen = chosen_in(photos)
    heads = aligned_of(Photo.objects.filter(pk__in=[one.photo for own in chosen.values() for one in own.values()]))
    found = {
        visit: {slot: heads[one.photo] for slot, one in own.items() if one.photo in heads}
        for visit, own in chosen.items()
    }
    return {visit: own for visit, own in found.items() if own}


def _by_landmarks(measured: MeasuredFace) -> Aligned:
    if measured.in_profile:
        head = measured.level_frame
        return Aligned(measured.photo, head_square(View(measured.photo.view), head), head, measured)
    right, left = np.array([measured.points["pupil_r"], measured.points["pupil_l"]])
    head = Frame((right + left) / 2, measured.unit, float(np.arctan2(*(left - right)[::-1])))
    return Aligned(measured.photo, morph.frame(measured.points, measured.setup), head, measured)
