"""Several of training's warps at once, in true millimetres, and held to the face."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from scoring.landmarks import warps
from scoring.landmarks.formulas import Placed
from scoring.landmarks.measurements import Points, is_profile
from scoring.landmarks.profile_names import OUTLINE
from scoring.landmarks.warps import eased
from scoring.text import Label
from scoring.text import gettext_lazy as _

Moves = Mapping[str, float]  # by slider, in millimetres
_STEP = 12
_REACH = 200  # millimetres from the origin, within which the distance from the face is known
_UNDER_CHIN = 16  # millimetres of soft tissue that go along
_EDGE = ("zygion_r", "gonion_r", "jaw_r", "chin_r", "menton", "chin_l", "jaw_l", "gonion_l", "zygion_l")


class Slider(NamedTuple):
    label: Label
    most: int
    ends: tuple[Label, Label]
    push: warps.Push


def _canted(places: np.ndarray, at: Placed, size: float) -> np.ndarray:
    """One corner rises as far as the other falls."""
    lowered = warps.DEFORMITIES["mouth"].push
    return (lowered(places, at, -size) - lowered(places, at, size)) / 2


_SIDEWAYS, _FORWARD = (_("Right"), _("Left")), (_("Back"), _("Forward"))
_FRONTAL = {
    "chin": Slider(_("Chin"), 10, _SIDEWAYS, warps.DEFORMITIES["chin"].push),
    "jaw": Slider(_("Lower jaw"), 10, _SIDEWAYS, warps.DEFORMITIES["jaw"].push),
    "lips": Slider(_("Slant of the lips"), 5, (_("Right up"), _("Left up")), _canted),
    "nose": Slider(_("Nose"), 5, _SIDEWAYS, warps.DEFORMITIES["nose"].push),
}
_PROFILE = {
    "chin": Slider(_("Chin"), 10, _FORWARD, warps.PROFILE_DEFORMITIES["chin"].push),
    "jaw": Slider(_("Lower jaw"), 10, _FORWARD, warps.PROFILE_DEFORMITIES["jaw"].push),
    "lips": Slider(_("Lips"), 5, _FORWARD, warps.PROFILE_DEFORMITIES["mouth"].push),
    "nose": Slider(_("Nose"), 5, _FORWARD, warps.PROFILE_DEFORMITIES["nose"].push),
}


def sliders(in_profile: bool) -> dict[str, Slider]:
    return _PROFILE if in_profile else _FRONTAL


class Sketcher:
    """For one face in a level picture, with the patient's right on the left."""

    def __init__(self, points: Points, mm_per_pixel: float) -> None:
        self._frame, self._in_profile = warps.in_millimetres(points), is_profile(points)
        self._at = warps.placed_in(self._frame, points)
        self._per_mm = 1 / float(mm_per_pixel * self._frame.unit)  # the warps know a face of the usual size
        outside = np.ones((2 * _REACH, 2 * _REACH), np.uint8)
        cv2.fillPoly(outside, [(self._face() + _REACH).round().astype(np.int32)], 0)
        self._distances = cv2.distanceTransform(outside, cv2.DIST_L2, 5)

    def drawn(self, pixels: np.ndarray, moves: Moves) -> np.ndarray:
        return warps.pulled(pixels, self._frame, lambda places: self._push(places, moves), _STEP)

    def points(self, moves: Moves) -> dict[str, np.ndarray]:
        places = np.array([list(self._at.values())])
        return dict(zip(self._at, self._frame.to_picture(places + self._push(places, moves))[0], strict=True))

    def _push(self, places: np.ndarray, moves: Moves) -> np.ndarray:
        own, push = sliders(self._in_profile), np.zeros(places.shape)
        for name, size in moves.items():
            push += own[name].push(places, self._at, size * self._per_mm) if size else 0
        distance = cv2.remap(
            self._distances, (places + _REACH).astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        # The face needs room to move into. With less than this, the wall would fold over.
        share = 1 - eased(distance, 2, 4 + 2.2 * np.hypot(push[..., 0], push[..., 1]))
        return push * (share if self._in_profile else share * self._off_eyes_and_ears(places))[..., None]

    def _face(self) -> np.ndarray:
        if not self._in_profile:
            under = dict.fromkeys(("chin_r", "menton", "chin_l"), _UNDER_CHIN)
            return np.array([np.add(self._at[name], [0, under.get(name, 0)]) for name in (*_EDGE, "brow_l", "brow_r")])
        front = np.array([self._at[name] for name in OUTLINE])
        return np.vstack([front, [[-_REACH, front[-1, 1]], [-_REACH, front[0, 1]]]])

    def _off_eyes_and_ears(self, places: np.ndarray) -> np.ndarray:
        at, across, down = self._at, places[..., 0], places[..., 1]
        lids, angles = (max(at[f"{name}_r"][1], at[f"{name}_l"][1]) for name in ("lower_lid", "gonion"))
        inward = np.minimum(across - at["gonion_r"][0], at["gonion_l"][0] - across)
        beside = (1 - eased(inward, -3, 25)) * (1 - eased(down, angles - 8, angles + 25))
        return eased(down, lids + 6, lids + 16) * (1 - beside)
