"""Fifteen-rater panels drawn from the London Set's raters."""

from pathlib import Path

import numpy as np

from training.datasets import london_ratings


def london_matrix(folder: Path) -> np.ndarray:
    """Photos by raters, on 1 to 5."""
    photos, ratings = london_ratings(folder)
    matrix = np.full((len(photos), len(ratings.raters)), np.nan)
    for (rater, photo, _), entry in ratings.entries.items():
        matrix[photo, rater] = entry.value
    return ratings.scale.to_five(matrix)


def random_panel(matrix: np.ndarray, seed: int) -> np.ndarray:
    return matrix[:, np.random.default_rng(seed).choice(matrix.shape[1], 15, replace=False)]
