"""Square, level cuts of a head."""

from dataclasses import dataclass

import numpy as np

from scoring.faces.geometry import Face, Frame, Square, Window, around
from scoring.faces.views import PROFILES, View


@dataclass(frozen=True)
class Crop:
    side: float  # in face units
    eye_height: float
    mirrored: bool = False

    def square(self, face: Face) -> Square:
        return around(face, self.side, self.eye_height)

    def cut(self, pixels: np.ndarray, face: Face, size: int) -> np.ndarray:
        cut = self.square(face).cut(pixels, size)
        return cut[:, ::-1] if self.mirrored else cut


STANDARD_CROP = Crop(4.0, 0.45)
PROFILE_CROP = Window(0.6, 0.5, 4.0)
_HEAD = Window(0, 0.2, 4.5)
_HEADS = {View.OBLIQUE_RIGHT: _HEAD._replace(x=-0.55), View.OBLIQUE_LEFT: _HEAD._replace(x=0.55)}
_HEADS |= dict.fromkeys(PROFILES, Window(1.05, 0.2, 4.8))


def head_square(view: View, frame: Frame) -> Square:
    return _HEADS.get(view, _HEAD).square(frame)


def whole_head(pixels: np.ndarray, view: View, frame: Frame, size: int) -> np.ndarray:
    """For people to look at, held as it was in the photo."""
    return head_square(view, frame.upright).cut_on_white(pixels, size)
