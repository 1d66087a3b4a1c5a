"""Moves part of a face by a known amount.

From the front, positive is toward, or on, the picture's right. In profile it is forward.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from scoring.faces.geometry import Frame
from scoring.landmarks.formulas import Placed
from scoring.landmarks.measurements import PUPILS_MM, Points, frame_of_profile, is_profile
from scoring.text import Label
from scoring.text import gettext_lazy as _

_STEP = 4  # pixels between the places at which a warp is worked out

# From places and the named points, in millimetres, and the size: how far each place moves.
Push = Callable[[np.ndarray, Placed, float], np.ndarray]


class Deformity(NamedTuple):
    label: Label
    push: Push
    sizes: tuple[float, ...]  # in rising order; from the front, each stands for both sides


def _near(places: np.ndarray, centre: np.ndarray, across: float, down: float) -> np.ndarray:
    return np.exp(-0.5 * (((places - centre) / [across, down]) ** 2).sum(axis=-1) ** 1.5)[..., None]


def _jaw(places: np.ndarray, at: Placed, size: float) -> np.ndarray:
    """Sheared from the base of the nose down, and canted half as much as a rigid jaw would be."""
    top, length = at["subnasale"][1], at["menton"][1] - at["subnasale"][1]
    below = 5 * np.logaddexp(0, (places[..., 1] - top) / 5) / length
    cant = -0.5 * places[..., 0] / length * np.tanh(3 * below)
    return size * np.stack([np.minimum(below, 1.1), cant], axis=-1)


def _chin(places: np.ndarray, at: Placed, size: float) -> np.ndarray:
    return _near(places, at["menton"], 42, 26) * [size, 0]


def _nose(places: np.ndarray, at: Placed, size: float) -> np.ndarray:
    return _near(places, at["pronasale"], 19, 16) * [size, 0]


def _lowered(point: str, across: float, down: float) -> Push:
    return lambda places, at, size: _near(places, at[f"{point}_{'rl'[size > 0]}"], across, down) * [0, abs(size)]


def eased(values: np.ndarray, start: float, end: float | np.ndarray) -> np.ndarray:
    """From 0 to 1, smoothly."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def _advanced(rises: tuple[str, str], falls: tuple[str, str], front: str, depth: float) -> Push:
    """In profile: a band that sets in and fades between these points' heights, and reaches `depth` into the face."""

    def push(places: np.ndarray, at: Placed, size: float) -> np.ndarray:
        heights = {name: place[1] for name, place in at.items()} | {"neck": at["menton"][1] + 45}
        heights["below_chin"] = at["menton"][1] + 6
        down, behind = places[..., 1], at[front][0] - places[..., 0]
        band = eased(down, *map(heights.__getitem__, rises)) * (1 - eased(down, *map(heights.__getitem__, falls)))
        reach = (1 - eased(behind, 0.15 * depth, depth)) * (1 - eased(-behind, 20, 60))
        return (band * reach)[..., None] * [size, 0]

    return push


_UNDER_CHIN = ("below_chin", "neck")
DEFORMITIES = {
    "jaw": Deformity(_("Jaw swung"), _jaw, (4, 8, 12)),
    "chin": Deformity(_("Chin aside"), _chin, (4, 8, 12)),
    "nose": Deformity(_("Nose aside"), _nose, (2, 4, 6)),
    "mouth": Deformity(_("Mouth corner lower"), _lowered("cheilion", 13, 13), (2, 4, 6)),
    "eyelid": Deformity(_("Eyelid drooping"), _lowered("upper_lid", 11, 3.5), (1, 2, 3)),
}
PROFILE_DEFORMITIES = {
    "jaw": Deformity(
        _("Lower jaw forward"),
        _advanced(("labiale_superius", "sublabiale"), _UNDER_CHIN, "pogonion", 90),
        (-10, -5, 5, 10),
    ),
    "chin": Deformity(
        _("Chin forward"),
        _advanced(("labiale_inferius", "pogonion"), _UNDER_CHIN, "pogonion", 65),
        (-12, -8, -4, 4, 8, 12),
    ),
    "nose": Deformity(
        _("Nose forward"),
        _advanced(("nasion", "pronasale"), ("columella", "labiale_superius"), "pronasale", 26),
        (-6, -3, 3, 6),
    ),
    "mouth": Deformity(
        _("Lips forward"),
        _advanced(("subnasale", "labiale_superius"), ("labiale_inferius", "pogonion"), "labiale_superius", 40),
        (-6, -3, 3, 6),
    ),
}


def deformities(in_profile: bool) -> dict[str, Deformity]:
    return PROFILE_DEFORMITIES if in_profile else DEFORMITIES


def in_millimetres(points: Points) -> Frame:
    if is_profile(points):
        own = frame_of_profile(points).upright
        return replace(own, unit=own.unit / PUPILS_MM, mirrored=not own.mirrored)
    right, left = np.array([points["pupil_r"], points["pupil_l"]], float)
    return Frame((right + left) / 2, np.hypot(*left - right) / PUPILS_MM, np.arctan2(*(left - right)[::-1]))


def warped(pixels: np.ndarray, points: Points, name: str, size: float) -> np.ndarray:
    """`size` is in millimetres on a face of the usual size."""
    frame, push = in_millimetres(points), deformities(is_profile(points))[name].push
    at = placed_in(frame, points)
    return pulled(pixels, frame, lambda places: push(places, at, size))


def placed_in(frame: Frame, points: Points) -> Placed:
    return {point: frame.to_units(np.array(place, float)) for point, place in points.items()}


def pulled(pixels: np.ndarray, frame: Frame, push: Callable[[np.ndarray], np.ndarray], step: int = _STEP) -> np.ndarray:
    height, width = pixels.shape[:2]
    coarse = np.dstack(np.meshgrid(*(np.arange(step / 2, side, step) for side in (width, height))))
    source = target = frame.to_units(coarse)
    for _pass in range(10):  # the picture is pulled backward through the warp, which takes its inverse
        source = target - push(source)
    places = cv2.resize((frame.to_picture(source) - coarse).astype(np.float32), (width, height))
    places[..., 0] += np.arange(width, dtype=np.float32)
    places[..., 1] += np.arange(height, dtype=np.float32)[:, None]
    return cv2.remap(pixels, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
