"""Figures with their 95% intervals."""

from typing import NamedTuple

import numpy as np
import scipy


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def pearson(one: np.ndarray, other: np.ndarray) -> float | None:
    if len(one) < 3 or min(np.ptp(one), np.ptp(other)) < 1e-9:
        return None
    return float(np.corrcoef(one, other)[0, 1])


def correlation(one: np.ndarray, other: np.ndarray) -> Estimate | None:
    """Pearson's, with Fisher's interval."""
    r = pearson(one, other)
    if r is None or len(one) < 5:
        return None
    z, margin = np.arctanh(np.clip(r, -0.999999, 0.999999)), 1.96 / np.sqrt(len(one) - 3)
    return Estimate(r, float(np.tanh(z - margin)), float(np.tanh(z + margin)))


def mean(values: np.ndarray) -> Estimate | None:
    """With Student's interval."""
    if len(values) < 2:
        return None
    centre, margin = (
        float(np.mean(values)),
        float(scipy.special.stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(len(values))),
    )
    return Estimate(centre, centre - margin, centre + margin)
