import numpy as np

from scoring.landmarks.shape_inputs import ASYMMETRIES
from scoring.models.shape import SHAPE
from scoring.trunk.extractors import EXTRACTORS
from training.data.examples import Examples


def examples(count, seed=0, photos_each=1, noise=0.15, extractors=("standard",)):
    """Features made of eight hidden traits, the first of which sets the score."""
    rng = np.random.default_rng(seed)
    traits = rng.standard_normal((count, 8), np.float32)
    features = {}
    for extractor in extractors:
        shape = EXTRACTORS[extractor].shape
        mixing = np.random.default_rng(99).standard_normal((8, *shape), np.float32)
        features[extractor] = np.tensordot(traits, mixing, 1) + rng.standard_normal((count, *shape), np.float32)
    features[SHAPE] = np.random.default_rng(seed + 1000).normal(0, 1.3, (count, len(ASYMMETRIES))).astype(np.float32)
    scores = np.clip(3 + 0.5 * traits[:, 0] + rng.normal(0, noise, count), 1, 5)
    return Examples.of(features, scores, np.arange(count) // photos_each)


def shaded_crops(count):
    """Noise whose brightness is its score."""
    rng = np.random.default_rng(0)
    scores = rng.uniform(1.5, 4.5, count)
    crops = (50 * scores[:, None, None, None] + rng.normal(0, 20, (count, 28, 28, 3))).clip(0, 255).astype(np.uint8)
    return Examples.of({"pixels": crops.repeat(8, 1).repeat(8, 2)}, scores, np.arange(count))
