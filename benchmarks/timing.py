import statistics
import time
from collections.abc import Callable


def median_seconds(action: Callable[[], object], repeats: int = 15, warm_ups: int = 3) -> float:
    times = []
    for _ in range(warm_ups + repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times[warm_ups:])


def forward_passes() -> tuple[float, float]:
    """Seconds for one photo through VGG16 plus ResNet-50, and through ResNet-50, as Keras's compiled graphs."""
    import keras
    import numpy as np

    image = np.random.default_rng(0).random((1, 224, 224, 3), np.float32)
    vgg, resnet = keras.applications.VGG16(weights=None), keras.applications.ResNet50(weights=None)
    resnet_seconds = median_seconds(lambda: resnet.predict_on_batch(image))
    return median_seconds(lambda: vgg.predict_on_batch(image)) + resnet_seconds, resnet_seconds
