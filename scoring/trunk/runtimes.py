"""A frozen trunk on the best device at hand. Its runtimes load on first use."""

import threading
from contextlib import suppress
from functools import cache

import numpy as np

from scoring.trunk import device
from scoring.trunk.device import Device
from scoring.trunk.looks import Runtime
from scoring.trunk.specs import TrunkSpec

_building = threading.Lock()


def build(spec: TrunkSpec, on: Device) -> Runtime:
    if on.is_gpu:
        from scoring.trunk.keras_trunk import KerasTrunk

        return KerasTrunk(spec, on)
    from scoring.trunk.cpu_trunk import CpuTrunk

    return CpuTrunk(spec, on.precision)


def runtime(spec: TrunkSpec) -> Runtime:
    with _building:
        return _built(spec)


@cache
def _built(spec: TrunkSpec) -> Runtime:
    return build(spec, device.best())


def load_ahead(spec: TrunkSpec) -> None:
    """While the first photo is read."""

    def load() -> None:
        with suppress(Exception):  # its first user meets the same
            runtime(spec)

    threading.Thread(target=load).start()


def warm_up(spec: TrunkSpec) -> None:
    for count in {1, device.best().batch}:
        runtime(spec).features(np.zeros((count, spec.size, spec.size, 3), np.uint8))
