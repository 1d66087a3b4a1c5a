"""SigLIP 2's image tower, frozen. Importing this starts TensorFlow."""

from functools import cache
from typing import Any

import numpy as np

from scoring import siglip, weights
from scoring.features import FACE_COLUMNS, FACE_ROWS, FIRST_BLOCK, SHAPE, SIZE

import tensorflow as tf  # isort: skip (after siglip, which sets TensorFlow's environment)

# Later, tokens have mixed so much that they no longer stand for their own place in the photo.
HEATMAP_BLOCK = 4


class Trunk:
    def __init__(self) -> None:
        tensors = weights.image_tower()
        self._embed = siglip.PatchEmbedding(tensors)
        self._blocks = [siglip.Block(tensors, index) for index in range(siglip.BLOCKS)]
        self._pool = siglip.AttentionPool(tensors)
        self._features = tf.function(lambda image: self._late(self._early(image)), jit_compile=True)
        self._sensitivity = tf.function(self._gradient_norm)  # XLA takes many seconds to compile this one

    def features(self, crop: np.ndarray) -> np.ndarray:
        return self._features(crop[None].astype(np.float32)).numpy()[0]

    def sensitivity(self, crop: np.ndarray, score_gradient: np.ndarray) -> np.ndarray:
        """For each token, how strongly the score depends on it, given the score's gradient at the features."""
        return self._sensitivity(crop[None].astype(np.float32), score_gradient[None].astype(np.float32)).numpy()

    def warm_up(self) -> None:
        blank = np.zeros((SIZE, SIZE, 3))
        self.features(blank)
        self.sensitivity(blank, np.zeros(SHAPE))

    def _early(self, images: Any) -> Any:
        tokens = self._embed(images)
        for block in self._blocks[:HEATMAP_BLOCK]:
            tokens = block(tokens)
        return tokens

    def _late(self, tokens: Any) -> Any:
        whole, face = [], []
        for block in self._blocks[HEATMAP_BLOCK : FIRST_BLOCK - 1]:
            tokens = block(tokens)
        for block in self._blocks[FIRST_BLOCK - 1 :]:
            tokens = block(tokens)
            grid = tf.reshape(tokens, (-1, siglip.GRID, siglip.GRID, siglip.WIDTH))
            whole.append(tf.reduce_mean(grid, (1, 2)))
            face.append(tf.reduce_mean(grid[:, FACE_ROWS, FACE_COLUMNS], (1, 2)))
        return tf.stack([*whole, self._pool(tokens), *face], axis=1)

    def _gradient_norm(self, images: Any, score_gradient: Any) -> Any:
        tokens = self._early(images)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(tokens)
            features = self._late(tokens)
        gradient = tape.gradient(features, tokens, output_gradients=score_gradient)
        return tf.reshape(tf.norm(gradient, axis=-1), (siglip.GRID, siglip.GRID))


@cache
def trunk() -> Trunk:
    return Trunk()
