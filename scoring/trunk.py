"""SigLIP 2's image tower, frozen. Importing this starts TensorFlow."""

from functools import cache
from typing import Any

import numpy as np

from scoring import siglip, weights
from scoring.backend import tf
from scoring.features import FACE_COLUMNS, FACE_ROWS, FIRST_BLOCK, SHAPE, SIZE

# Later than these, tokens have mixed so much that they no longer stand for their own place in the photo.
EFFECT_BLOCK, SENSITIVITY_BLOCK = 2, 4


class Trunk:
    def __init__(self) -> None:
        tensors = weights.image_tower()
        self._embed = siglip.PatchEmbedding(tensors)
        self._blocks = [siglip.Block(tensors, index) for index in range(siglip.BLOCKS)]
        self._pool = siglip.AttentionPool(tensors)
        self._features = tf.function(lambda image: self._finish(self._embed(image), 0), jit_compile=True)
        self._influence = tf.function(self._gradients)  # XLA takes many seconds to compile this one

    def features(self, crop: np.ndarray) -> np.ndarray:
        return self._features(crop[None].astype(np.float32)).numpy()[0]

    def influence(self, crop: np.ndarray, score_gradient: np.ndarray) -> np.ndarray:
        """Two grids of tokens, given the score's gradient at the features.

        First how sensitive the score is to each token, then the token's signed effect against a typical one.
        """
        grids = self._influence(crop[None].astype(np.float32), score_gradient[None].astype(np.float32))
        sensitivity, gradient, tokens = (grid.numpy()[0] for grid in grids)
        effect = np.sum(gradient * (tokens - np.median(tokens, axis=0)), axis=1)
        return np.reshape([np.linalg.norm(sensitivity, axis=1), effect], (2, siglip.GRID, siglip.GRID))

    def warm_up(self) -> None:
        blank = np.zeros((SIZE, SIZE, 3))
        self.features(blank)
        self.influence(blank, np.zeros(SHAPE))

    def _through(self, tokens: Any, done: int, last: int) -> Any:
        for block in self._blocks[done:last]:
            tokens = block(tokens)
        return tokens

    def _finish(self, tokens: Any, done: int) -> Any:
        tokens = self._through(tokens, done, FIRST_BLOCK - 1)
        whole, face = [], []
        for block in self._blocks[FIRST_BLOCK - 1 :]:
            tokens = block(tokens)
            grid = tf.reshape(tokens, (-1, siglip.GRID, siglip.GRID, siglip.WIDTH))
            whole.append(tf.reduce_mean(grid, (1, 2)))
            face.append(tf.reduce_mean(grid[:, FACE_ROWS, FACE_COLUMNS], (1, 2)))
        return tf.stack([*whole, self._pool(tokens), *face], axis=1)

    def _gradients(self, images: Any, score_gradient: Any) -> list[Any]:
        early = self._through(self._embed(images), 0, EFFECT_BLOCK)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(early)
            later = self._through(early, EFFECT_BLOCK, SENSITIVITY_BLOCK)
            features = self._finish(later, SENSITIVITY_BLOCK)
        return [*tape.gradient(features, [later, early], output_gradients=score_gradient), early]


@cache
def trunk() -> Trunk:
    return Trunk()
