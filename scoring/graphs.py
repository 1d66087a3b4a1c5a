"""OpenVINO, which runs networks on a processor. Everything else imports it from here."""

import hashlib
import sys
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

# Importing OpenVINO imports its model converter, which reports usage to its maker. Nothing here needs either.
sys.modules.update(dict.fromkeys(["openvino.tools.ovc", "openvino_telemetry"]))  # type: ignore[arg-type]

import openvino  # noqa: E402
from openvino import opset13 as op  # noqa: E402

__all__ = ["compiled", "kept_compiled", "op", "openvino"]

_mapped: list[openvino.Tensor] = []  # an imported model reads its weights from these, and does not hold on to them


def compiled(graph: openvino.Model, bfloat16: bool) -> openvino.CompiledModel:
    return _core().compile_model(graph, "CPU", _options(bfloat16))


def kept_compiled(
    stem: Path, recipe: object, build: Callable[[], openvino.Model], bfloat16: bool
) -> openvino.CompiledModel:
    """Compiling takes seconds, so the result is kept in a file, whose name says what it is of and gives its checksum.

    `recipe` stands for all that the graph depends on. A folder that cannot be written to only costs that time.
    """
    processor = (
        _core().get_property("CPU", "FULL_DEVICE_NAME"),
        _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"),
    )
    key = hashlib.sha256(repr((recipe, openvino.__version__, processor)).encode()).hexdigest()[:16]
    start = f"{stem.name}-{_options(bfloat16)['INFERENCE_PRECISION_HINT']}"
    for path in stem.parent.glob(f"{start}-{key}-*.graph"):
        with suppress(OSError, ValueError, RuntimeError):
            if path.stem.endswith(f"-{zlib.crc32(np.memmap(path, mode='r').data)}"):
                return _imported(path, bfloat16)
    model = compiled(build(), bfloat16)
    content, partial = model.export_model().getbuffer(), stem.with_name(f"{start}-{uuid.uuid4().hex}.graph")
    try:
        for outdated in stem.parent.glob(f"{start}-*.graph"):
            outdated.unlink(missing_ok=True)
        partial.write_bytes(content)
        return _imported(partial.replace(stem.with_name(f"{start}-{key}-{zlib.crc32(content)}.graph")), bfloat16)
    except OSError:
        with suppress(OSError):
            partial.unlink()
        return model


def _imported(path: Path, bfloat16: bool) -> openvino.CompiledModel:
    _mapped.append(content := openvino.Tensor(np.memmap(path, mode="c"), shared_memory=True))
    return _core().import_model(content, "CPU", _options(bfloat16))


def _options(bfloat16: bool) -> dict[str, object]:
    return {"INFERENCE_PRECISION_HINT": "bf16" if bfloat16 else "f32", "ENABLE_CPU_PINNING": False}


@cache
def _core() -> openvino.Core:
    return openvino.Core()
