"""A trained U-Net in OpenVINO, so that measuring does not start TensorFlow."""

from typing import Any

import numpy as np

from scoring.graphs import compiled, op, openvino
from scoring.landmarks import unet
from scoring.landmarks.windows import SIZE
from scoring.trunk import device

_NORM_EPSILON = 1e-3  # Keras's


class CpuUnet:
    def __init__(self, weights: list[np.ndarray], points: int, batch: int) -> None:
        crops = op.parameter([batch, SIZE, SIZE, 3], np.float32)
        logits, offsets = unet.votes(_Layers(weights), op.transpose(crops, np.array([0, 3, 1, 2])), points)
        narrow = device.best().precision == device.BFLOAT16 and not device.best().is_gpu
        self._request = compiled(openvino.Model([logits, offsets], [crops]), narrow).create_infer_request()

    def __call__(self, crops: np.ndarray, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Each of these points in its row's crop. The votes are added in float32: bfloat16 would cost 0.2 mm."""
        logits, offsets = self._request.infer([crops], share_inputs=True, share_outputs=True).to_tuple()
        logits = logits[rows, points].reshape(len(rows), -1, 1)
        offsets = offsets.reshape(len(crops), -1, 2, unet.GRID**2)[rows, points].swapaxes(1, 2)
        shares = np.exp(logits - logits.max(axis=1, keepdims=True))
        return (shares * (offsets / unet.GRID + unet.CELLS[:, 0])).sum(axis=1) / shares.sum(axis=1)


class _Layers:
    def __init__(self, weights: list[np.ndarray]) -> None:
        self._weights = iter(weights)

    def conv(self, x: Any, channels: int, stride: int = 1) -> Any:
        kernel, scale, shift, mean, variance = (next(self._weights) for _ in range(5))
        gain = scale / np.sqrt(variance + _NORM_EPSILON)
        return op.relu(_convolved(x, kernel * gain, shift - mean * gain, stride))

    def projected(self, x: Any, channels: int, from_zero: bool = False) -> Any:
        return _convolved(x, next(self._weights), next(self._weights), 1)

    def doubled(self, x: Any) -> Any:
        return op.interpolate(
            x,
            np.array([2, 2], np.float32),
            "nearest",
            "scales",
            None,
            None,
            "asymmetric",
            "floor",
            axes=np.array([2, 3]),
        )


def _convolved(x: Any, kernel: np.ndarray, bias: np.ndarray, stride: int) -> Any:
    filters = np.ascontiguousarray(kernel.transpose(3, 2, 0, 1))
    return op.add(
        op.convolution(x, filters, [stride] * 2, [0, 0], [0, 0], [1, 1], "same_upper"), bias[None, :, None, None]
    )
