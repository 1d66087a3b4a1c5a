"""From the bytes of a 12-megapixel JPEG to its score, in one process. Usage: python -m benchmarks.speed [PHOTOS]

With a folder of photos, also how far their scores are from those of Keras in float32.
"""

import io
import os
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import django
import numpy as np

from benchmarks.timing import forward_passes, median_seconds
from benchmarks.upload import camera_photo
from scoring.images.decode import decode
from scoring.models import bundle
from scoring.models.shape import SHAPE
from scoring.pipeline import (
    FACE,
    PROFILE_FRAME,
    PROFILE_LANDMARKS,
    SCORE,
    SHAPE_INPUTS,
    SIDE_WARNINGS,
    STAGES,
    Analysis,
)
from scoring.trunk import device
from scoring.trunk.extractors import STANDARD
from scoring.trunk.keras_trunk import KerasTrunk
from scoring.trunk.specs import DEFAULT_TRUNK
from training.data.datasets import photos_in

ROUNDS = 3


def by_stage(new_analysis: Callable[[], Analysis]) -> dict[str, float]:
    analyses, seconds = [new_analysis() for _ in range(7)], {}
    for stage in STAGES[: STAGES.index(SCORE) + 1]:
        if stage in (SIDE_WARNINGS, PROFILE_FRAME, PROFILE_LANDMARKS):
            continue
        runs = (one[stage] for one in analyses)
        seconds[stage.name] = median_seconds(partial(next, runs), 5, 2)
    return seconds


def main(folder: Path | None) -> None:
    model = bundle.shipped().open().model
    for content in (camera_photo(), camera_photo(noise=0)):  # decoding takes as long as the file is large

        def analysis(content: bytes = content) -> Analysis:
            return Analysis(lambda: decode(io.BytesIO(content)), model)

        rounds = [(median_seconds(lambda: analysis()[SCORE]), *forward_passes()) for _ in range(ROUNDS)]
        ours, both, resnet = map(statistics.median, zip(*rounds, strict=True))
        print(f"{device.best()}: {1000 * ours:.0f} ms for {len(content) / 2**20:.1f} MB")
        print(f"{ours / both:.2f} x VGG16 plus ResNet-50 ({1000 * both:.0f} ms), {ours / resnet:.2f} x ResNet-50")
        print(", ".join(f"{name} {1000 * seconds:.0f} ms" for name, seconds in by_stage(analysis).items()))
    if folder:
        reference, moves = KerasTrunk(DEFAULT_TRUNK, device.REFERENCE), []
        for path in photos_in(folder):
            scored = Analysis.of_file(path, model)
            exact = reference.features(STANDARD.cut(scored.pixels, scored[FACE])[None])
            moves.append(
                scored[SCORE].score - model.predict({"standard": exact, SHAPE: scored[SHAPE_INPUTS][None]}).score[0]
            )
        print(
            f"{len(moves)} scores move: {np.sqrt(np.mean(np.square(moves))):.4f} RMS, {max(np.abs(moves)):.4f} at most"
        )


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
