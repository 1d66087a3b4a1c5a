"""The trunk in Keras: for a GPU, and as the reference. Importing this starts TensorFlow."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from scoring.backend import keras, ops, precision, tf
from scoring.trunk.device import Device
from scoring.trunk.looks import Runtime
from scoring.trunk.siglip import EPSILON, ImageTower
from scoring.trunk.specs import TrunkSpec
from scoring.trunk.tensors import image_tower


class KerasTrunk(Runtime):
    def __init__(self, spec: TrunkSpec, device: Device) -> None:
        super().__init__(spec)
        self._device = device
        with tf.device(device.path), precision(device.precision):
            tower = ImageTower(KerasOperations(), image_tower(spec), spec)
        self._tower = tf.function(lambda patches: ops.stack(tower(patches), axis=1), jit_compile=True)

    def _kept_tokens(self, patches: np.ndarray) -> Iterator[Sequence[np.ndarray]]:
        most = self._device.batch
        for start in range(0, len(patches), most):
            some = patches[start : start + most]
            # XLA compiles anew for each size of batch, so there are only two.
            padded = some if len(some) == 1 else np.resize(some, (most, *some.shape[1:]))
            with tf.device(self._device.path):
                kept = self._tower(padded).numpy()
            yield from kept[: len(some)]


class KerasOperations:
    """Under mixed precision only the matrix products are narrow."""

    def __init__(self) -> None:
        self._narrow = keras.config.dtype_policy().compute_dtype

    def dense(self, kernel: np.ndarray, bias: np.ndarray) -> Callable[[Any], Any]:
        layer = keras.layers.Dense(len(bias), kernel_initializer="zeros")
        layer.build((None, kernel.shape[1]))
        layer.set_weights([kernel.T, bias])
        return lambda x: ops.cast(layer(x), "float32")

    def normed(self, x: Any) -> Any:
        return (x - ops.mean(x, -1, keepdims=True)) * ops.rsqrt(ops.var(x, -1, keepdims=True) + EPSILON)

    def gelu(self, x: Any) -> Any:
        # Written out, because TensorFlow's own uses a slow power function.
        return 0.5 * x * (1 + ops.tanh(0.7978845608028654 * x * (1 + 0.044715 * x * x)))

    def attend(self, query: Any, key: Any, value: Any, heads: int) -> Any:
        _, count, width = query.shape

        def by_head(x: Any) -> Any:
            return ops.swapaxes(ops.reshape(ops.cast(x, self._narrow), (-1, count, heads, width // heads)), 1, 2)

        logits = ops.matmul(by_head(query * (width // heads) ** -0.5), ops.swapaxes(by_head(key), -1, -2))
        mixed = ops.matmul(ops.cast(ops.softmax(ops.cast(logits, "float32")), self._narrow), by_head(value))
        return ops.reshape(ops.swapaxes(mixed, 1, 2), (-1, count, width))
