"""Does a device give the reference's scores, and how fast?"""

import statistics
import time
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from scoring.models.scorer import Model
from scoring.trunk import device, runtimes
from scoring.trunk.extractors import trunk_of
from scoring.trunk.looks import Runtime
from scoring.trunk.specs import TrunkSpec

TOLERANCE = 0.02
_SIZE = 224


def drawn_faces(count: int) -> np.ndarray:
    """Shaded cartoons in the standard crop's layout: no photo of anybody is shipped."""
    rng, crops = np.random.default_rng(0), []
    for _ in range(count):
        skin, hair = np.array([230, 185, 160]) * rng.uniform(0.45, 1.05), rng.uniform(20, 110) * np.array([1, 0.8, 0.6])
        crop = np.full((_SIZE, _SIZE, 3), rng.uniform(170, 245), np.float32)
        shapes: list[Any] = [((112, 235), (100, 40), rng.uniform(40, 220, 3)), ((112, 180), (34, 35), 0.85 * skin)]
        shapes += [((112, 85), (70, 75), hair), ((112, 113), (rng.integers(54, 64), 80), skin)]
        for x in (84, 140):
            shapes += [((x, 87), (16, 3), hair), ((x, 101), (13, 5), [235] * 3), ((x, 101), (5, 5), 0.6 * hair)]
        shapes += [
            ((112, 135), (rng.integers(11, 17), 5), 0.75 * skin),
            ((112, 161), (22, 7), skin * [0.85, 0.6, 0.65]),
        ]
        for centre, axes, colour in shapes:
            cv2.ellipse(crop, centre, tuple(map(int, axes)), 0, 0, 360, list(map(float, colour)), -1)
        crops.append(cv2.GaussianBlur(crop, (0, 0), 1.2) + rng.normal(0, 3, (_SIZE, _SIZE, 1)))
    return np.clip(crops, 0, 255).astype(np.uint8)


def check(model: Model, crops: np.ndarray) -> Iterator[dict[str, Any]]:
    """Each device and precision at hand, against Keras on the processor in float32."""
    from scoring.trunk.keras_trunk import KerasTrunk

    trunks = {name: trunk_of(name) for name in model.extractors}
    sized = {spec: np.array([cv2.resize(crop, (spec.size, spec.size)) for crop in crops]) for spec in trunks.values()}

    def scores(built: dict[TrunkSpec, Runtime], count: int) -> np.ndarray:
        features = {spec: runtime.features(sized[spec][:count]) for spec, runtime in built.items()}
        return model.head.predict({name: features[spec] for name, spec in trunks.items()})

    expected = scores({spec: KerasTrunk(spec, device.REFERENCE) for spec in sized}, len(crops))
    for one in device.at_hand():
        built, times = {spec: runtimes.build(spec, one) for spec in sized}, []
        together, alone = scores(built, len(crops)), scores(built, 1)
        for count in [1] * 5 + [len(crops)]:
            start = time.perf_counter()
            scores(built, count)
            times.append(1000 * (time.perf_counter() - start) / count)
        difference = float(np.max(abs(np.append(together - expected, alone - expected[0]))))
        yield {
            "device": one.name,
            "precision": one.precision,
            "runtime": "Keras on TensorFlow" if one.is_gpu else "OpenVINO",
            "in_use": one == device.best(),
            "milliseconds": round(statistics.median(times[:-1]), 1),
            "milliseconds_in_a_batch": round(times[-1], 1),
            "difference": round(difference, 5) if np.isfinite(difference) else None,
            "ok": difference <= TOLERANCE,
        }
