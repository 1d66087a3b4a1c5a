"""Recognises a photo again after it has been re-saved, resized or turned grey, and usually when mirrored."""

import cv2
import numpy as np

from scoring.features import STANDARD
from scoring.geometry import Face

BYTES = 64
MAX_DIFFERING_BITS = 90  # copies of London photos differ by up to 78, and other people's by 130 or more


def fingerprint(pixels: np.ndarray, face: Face) -> np.ndarray:
    grey = cv2.cvtColor(STANDARD.square(face).cut(pixels, 64), cv2.COLOR_RGB2GRAY).astype(np.float32)
    # Signs of the low frequencies; only the even ones across, which a mirror leaves alone.
    return np.packbits(cv2.dct(grey)[:32, :32:2] > 0)


def among(fingerprints: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each fingerprint, whether it is of a known photo."""
    words = np.ascontiguousarray(known).view(np.uint64)
    return np.array(
        [
            (np.bitwise_count(words ^ one.view(np.uint64)).sum(axis=1) <= MAX_DIFFERING_BITS).any()
            for one in fingerprints
        ],
        bool,
    )
