"""A stripe along a sketch's lower edge, by which a copy is known even when it has been resized and saved again."""

import numpy as np

AMBER, DARK = (255, 200, 60), (30, 30, 30)
SHARE = 0.015  # of the height
_CELLS = np.array([AMBER, DARK] * 12, np.uint8)


def stripe(width: int, height: int) -> np.ndarray:
    return np.broadcast_to(_CELLS[np.arange(width) * len(_CELLS) // width], (round(height * SHARE), width, 3))


def is_marked(pixels: np.ndarray) -> bool:
    height, width = pixels.shape[:2]
    middles = pixels[int(height * (1 - SHARE / 2)), ((np.arange(len(_CELLS)) + 0.5) * width / len(_CELLS)).astype(int)]
    return bool(abs(middles.astype(int) - _CELLS).max() < 70)
