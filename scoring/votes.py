"""Votes over the five levels."""

import numpy as np

LEVELS = np.arange(1.0, 6.0)


def histogram(values: np.ndarray) -> np.ndarray:
    """Shares of the levels. A vote between two levels is split between them, which keeps the mean."""
    return np.maximum(0, 1 - abs(values[:, None] - LEVELS)).mean(axis=0)


def with_mean(log_shape: np.ndarray, means: np.ndarray) -> np.ndarray:
    """For each mean, the distribution that has it and is otherwise closest, in KL divergence, to the shape."""
    low, high = np.full(len(means), -60.0), np.full(len(means), 60.0)
    for _ in range(45):
        tilt = (low + high) / 2
        logits = log_shape + tilt[:, None] * LEVELS
        shares = np.exp(logits - logits.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        under = shares @ LEVELS < means
        low, high = np.where(under, tilt, low), np.where(under, high, tilt)
    return shares
