"""The windows through which a keypoint network looks at a head."""

import cv2
import numpy as np

from scoring.faces.geometry import Window

SIZE = 96

# Stored networks name these by number, so none may change. The set is its own mirror image.
WINDOWS = (
    Window(-0.5, -0.12, 1.1),  # right eye
    Window(0.5, -0.12, 1.1),  # left eye
    Window(0, 0.95, 1.6),  # nose and mouth
    Window(0, 1.7, 1.7),  # chin, without the upper face to pull it to the middle
    Window(0, 1.15, 2.9),  # jaw
    Window(0, 0.35, 4.0),
    Window(-0.9, 0.85, 2.2),  # right cheek and jaw
    Window(0.9, 0.85, 2.2),  # left cheek and jaw
)
WHOLE_FACE = 5
MIRRORED = [1, 0, 2, 3, 4, 5, 7, 6]
PROFILE_WINDOWS = (
    Window(-0.1, 0.7, 1.1),  # tip and base of the nose
    Window(0.05, 1.2, 1.15),  # lips
    Window(0, -0.2, 1.7),  # forehead and bridge
    Window(0.28, 1.72, 1.55),  # chin
)


def assign(mean_shape: np.ndarray, windows: tuple[Window, ...] = WINDOWS, room: float = 0.35) -> np.ndarray:
    """For each point, the smallest window that holds it with room to spare, or else the one that comes nearest to."""
    reach = np.array([abs(mean_shape - window.centre).max(axis=1) / window.side for window in windows])
    by_size = np.argsort([window.side for window in windows], kind="stable")
    return by_size[np.maximum(reach[by_size], room).argmin(axis=0)]


def standardised(crops: np.ndarray) -> np.ndarray:
    """Each crop's brightness, colour cast and contrast taken out."""
    means, sds = np.array([cv2.meanStdDev(crop) for crop in crops], np.float32).transpose(1, 0, 3, 2)[:, :, None]
    return (crops - means) / (np.sqrt(np.mean(sds**2, axis=-1, keepdims=True)) + 4)
