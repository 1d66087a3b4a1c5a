"""OpenVINO, which runs networks on a processor. Everything else imports it from here."""

import sys
from typing import Any

# Importing OpenVINO imports its model converter, which reports usage to its maker. Nothing here needs either.
sys.modules.update(dict.fromkeys(["openvino.tools.ovc", "openvino_telemetry"]))  # type: ignore[arg-type]

import openvino  # noqa: E402
from openvino import opset13 as op  # noqa: E402

__all__ = ["compiled", "op", "openvino"]


def compiled(graph: openvino.Model, bfloat16: bool) -> Any:
    options = {"INFERENCE_PRECISION_HINT": "bf16" if bfloat16 else "f32", "ENABLE_CPU_PINNING": False}
    return openvino.Core().compile_model(graph, "CPU", options).create_infer_request()
