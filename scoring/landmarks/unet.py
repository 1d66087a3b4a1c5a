"""The keypoint network that measures: a small U-Net, written once for Keras, which trains it, and for OpenVINO."""

from typing import Any, Protocol

import numpy as np

from scoring.landmarks.windows import SIZE

NAME = "heatmap"
GRID = SIZE // 4
CELLS = (
    np.stack(np.meshgrid(np.arange(GRID), np.arange(GRID)), axis=-1).reshape(-1, 1, 2).astype(np.float32) + 0.5
) / GRID - 0.5


class Layers(Protocol):
    """Stored weights are in the order of these calls."""

    def conv(self, x: Any, channels: int, stride: int = 1) -> Any:
        """3 x 3, normalised and rectified."""

    def projected(self, x: Any, channels: int, from_zero: bool = False) -> Any:
        """1 x 1, with a bias."""

    def doubled(self, x: Any) -> Any: ...


def votes(layers: Layers, crops: Any, points: int) -> tuple[Any, Any]:
    """Each cell's logit for each point, and where from its own middle it puts that point, in cells."""
    conv = layers.conv
    fine = conv(conv(conv(crops, 16, 2), 48, 2), 48)
    middle = conv(conv(fine, 64, 2), 64)
    coarse = conv(conv(conv(middle, 96, 2), 96), 96)
    middle = conv(middle + layers.doubled(layers.projected(coarse, 64)), 64)
    fine = conv(fine + layers.doubled(layers.projected(middle, 48)), 48)
    return layers.projected(fine, points), layers.projected(fine, 2 * points, from_zero=True)
