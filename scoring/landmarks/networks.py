"""Keypoint networks. Each takes standardised crops, and gives points from -0.5 to 0.5 across the crop."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scoring.backend import keras, layers, ops
from scoring.landmarks import unet
from scoring.landmarks.unet import CELLS, GRID
from scoring.landmarks.windows import SIZE


def _conv(x: Any, channels: int, stride: int = 1, width: int = 3, activate: bool = True) -> Any:
    x = layers.BatchNormalization(momentum=0.9)(layers.Conv2D(channels, width, stride, "same", use_bias=False)(x))
    return layers.ReLU()(x) if activate else x


class _UnetLayers:
    conv = staticmethod(_conv)

    def projected(self, x: Any, channels: int, from_zero: bool = False) -> Any:
        return layers.Conv2D(channels, 1, kernel_initializer="zeros" if from_zero else "glorot_uniform")(x)

    def doubled(self, x: Any) -> Any:
        return layers.UpSampling2D()(x)


def heatmap_network(points: int) -> keras.Model:
    """Each cell votes for each point's place, weighted by that point's heatmap."""
    logits, offsets = unet.votes(_UnetLayers(), crops := keras.Input((SIZE, SIZE, 3)), points)
    log_heatmaps = ops.log_softmax(layers.Reshape((-1, points))(logits), axis=1)
    offsets = layers.Reshape((-1, points, 2))(offsets)
    located = ops.sum(ops.expand_dims(ops.exp(log_heatmaps), -1) * (offsets / GRID + CELLS), axis=1)
    return keras.Model(crops, [located, log_heatmaps])


def _regressor(body: Callable[[Any], Any], points: int) -> keras.Model:
    """Grey in, coordinates out."""
    crops = keras.Input((SIZE, SIZE, 3))
    hidden = body(ops.mean(crops, axis=-1, keepdims=True))
    return keras.Model(
        crops,
        [layers.Reshape((points, 2))(layers.Dense(2 * points, kernel_initializer="zeros", name="points")(hidden))],
    )


def _plain(x: Any, widths: tuple[int, ...], dense: int) -> Any:
    for depth, width in enumerate(widths):
        x = layers.MaxPooling2D()(layers.Conv2D(16 * 2**depth, width, padding="same", activation="relu")(x))
    return layers.Dense(dense, activation="relu")(layers.Flatten()(x))


def _blur_and_halve(x: Any) -> Any:
    kernel = np.outer([1, 2, 1], [1, 2, 1])[..., None, None] / 16 * np.ones((x.shape[-1], 1))
    blur = layers.DepthwiseConv2D(3, 2, "same", use_bias=False, trainable=False)
    blurred = blur(x)
    blur.set_weights([kernel])
    return blurred


def _resnet18(x: Any, anti_aliased: bool) -> Any:
    x = _conv(x, 64, 2, 7)
    x = _blur_and_halve(layers.MaxPooling2D(2, 1, "same")(x)) if anti_aliased else layers.MaxPooling2D(3, 2, "same")(x)
    for channels in (64, 64, 128, 128, 256, 256, 512, 512):
        if channels == x.shape[-1]:
            inner, shortcut = _conv(x, channels), x
        elif anti_aliased:
            inner, shortcut = (
                _blur_and_halve(_conv(x, channels)),
                _conv(_blur_and_halve(x), channels, 1, 1, activate=False),
            )
        else:
            inner, shortcut = _conv(x, channels, 2), _conv(x, channels, 2, 1, activate=False)
        x = layers.ReLU()(shortcut + _conv(inner, channels, activate=False))
    return layers.GlobalAveragePooling2D()(x)


NETWORKS: dict[str, Callable[[int], keras.Model]] = {
    unet.NAME: heatmap_network,
    "nose-tip": partial(_regressor, lambda x: _plain(layers.Resizing(60, 80)(x), (5, 3, 3), 64)),
    "five-layer": partial(_regressor, partial(_plain, widths=(3,) * 5, dense=256)),
    "resnet18": partial(_regressor, partial(_resnet18, anti_aliased=False)),
    "resnet18-antialiased": partial(_regressor, partial(_resnet18, anti_aliased=True)),
}
