"""Small cuts of large squares, made from a picture that has been halved first."""

import cv2
import numpy as np

from scoring.faces.geometry import Frame, Square, Window

_LEAST_DETAIL = 1.5  # of the halved picture's pixels to one of the cut's


class Pyramid:
    """Several times quicker than `Square.cut`, and not quite the same. So it serves to find points, not features."""

    def __init__(self, pixels: np.ndarray) -> None:
        self._levels = [pixels]

    def cut(self, square: Square, size: int) -> np.ndarray:
        level = int(np.log2(max(square.side / size / _LEAST_DETAIL, 1)))
        while len(self._levels) <= level and min(self._levels[-1].shape[:2]) > 1:
            height, width = (side // 2 for side in self._levels[-1].shape[:2])
            self._levels.append(
                cv2.resize(self._levels[-1][: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
            )
        level = min(level, len(self._levels) - 1)
        return Square(square.centre / 2**level, square.side / 2**level, square.angle).cut(self._levels[level], size)

    def through(self, window: Window, frame: Frame, size: int) -> np.ndarray:
        """With the frame's x running right."""
        return self.cut(window.square(frame), size)[:, :: -1 if frame.mirrored else 1]
