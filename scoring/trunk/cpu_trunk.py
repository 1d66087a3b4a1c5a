"""The trunk as an OpenVINO graph, which a processor runs much faster than TensorFlow's."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from scoring import weights
from scoring.graphs import kept_compiled, op, openvino
from scoring.trunk import siglip
from scoring.trunk.device import BFLOAT16
from scoring.trunk.looks import Runtime
from scoring.trunk.siglip import EPSILON, ImageTower
from scoring.trunk.specs import TrunkSpec
from scoring.trunk.tensors import image_tower


class CpuTrunk(Runtime):
    def __init__(self, spec: TrunkSpec, precision: str) -> None:
        super().__init__(spec)
        narrow = precision == BFLOAT16

        def build() -> openvino.Model:
            patches = op.parameter([1, spec.grid**2, spec.patch**2 * 3], np.float32)
            return openvino.Model(ImageTower(_Operations(narrow), image_tower(spec), spec)(patches), [patches])

        recipe = spec, [Path(module).read_bytes() for module in (__file__, siglip.__file__)]
        self._request = kept_compiled(weights.folder() / spec.file_stem, recipe, build, narrow).create_infer_request()

    def _kept_tokens(self, patches: np.ndarray) -> Iterator[Sequence[np.ndarray]]:
        for one in patches:
            yield [tokens[0] for tokens in self._request.infer([one[None]], share_outputs=True).to_tuple()]


class _Operations:
    def __init__(self, narrow: bool) -> None:
        self._kernels = openvino.Type.bf16 if narrow else openvino.Type.f32  # which halves the file and the memory

    def dense(self, kernel: np.ndarray, bias: np.ndarray) -> Callable[[Any], Any]:
        constant = op.constant(kernel, self._kernels)
        return lambda x: op.add(
            op.convert(op.matmul(op.convert(x, self._kernels), constant, False, True), np.float32), bias
        )

    def normed(self, x: Any) -> Any:
        return op.mvn(x, np.array([2]), True, EPSILON, "inside_sqrt")

    def gelu(self, x: Any) -> Any:
        return op.gelu(x, "TANH")

    def attend(self, query: Any, key: Any, value: Any, heads: int) -> Any:
        def by_head(x: Any) -> Any:
            return op.transpose(op.reshape(x, np.array([0, 0, heads, -1]), True), np.array([0, 2, 1, 3]))

        mixed = op.scaled_dot_product_attention(by_head(query), by_head(key), by_head(value))
        return op.reshape(op.transpose(mixed, np.array([0, 2, 1, 3])), np.array([0, 0, -1]), True)
