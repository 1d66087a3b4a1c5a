"""SigLIP 2's layers, written once. A runtime supplies the few operations that they are made of."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from scoring.trunk.specs import TrunkSpec

Tensors = dict[str, np.ndarray]
EPSILON = 1e-6


class Operations(Protocol):
    """On arrays of shape (pictures, tokens, width), which `+` adds."""

    def dense(self, kernel: np.ndarray, bias: np.ndarray) -> Callable[[Any], Any]:
        """The kernel has a row for each output."""

    def normed(self, x: Any) -> Any:
        """To mean 0 and variance 1 along the width."""

    def gelu(self, x: Any) -> Any:
        """In its tanh form."""

    def attend(self, query: Any, key: Any, value: Any, heads: int) -> Any: ...


def weights_of(tensors: Tensors, name: str, after_norm: str = "") -> tuple[np.ndarray, np.ndarray]:
    """A preceding norm's scale and shift are folded into the kernel and the bias, which saves a rounding."""
    kernel, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
    if after_norm:
        return kernel * tensors[f"{after_norm}.weight"], bias + kernel @ tensors[f"{after_norm}.bias"]
    return kernel, bias


class Block:
    def __init__(self, ops: Operations, tensors: Tensors, index: int, heads: int) -> None:
        def dense(part: str, norm: str = "") -> Callable[[Any], Any]:
            name = f"encoder.layers.{index}"
            return ops.dense(*weights_of(tensors, f"{name}.{part}", norm and f"{name}.{norm}"))

        self._ops, self._heads = ops, heads
        self._projections = [dense(f"self_attn.{part}_proj", "layer_norm1") for part in "qkv"]
        self._merge = dense("self_attn.out_proj")
        self._expand, self._reduce = dense("mlp.fc1", "layer_norm2"), dense("mlp.fc2")

    def __call__(self, tokens: Any) -> Any:
        ops, normed = self._ops, self._ops.normed(tokens)
        query, key, value = (part(normed) for part in self._projections)
        tokens = tokens + self._merge(ops.attend(query, key, value, self._heads))
        return tokens + self._reduce(ops.gelu(self._expand(ops.normed(tokens))))


class ImageTower:
    """From `patches_of` some crops to the tokens of each kept block."""

    def __init__(self, ops: Operations, tensors: Tensors, spec: TrunkSpec) -> None:
        # Whole numbers about zero are exact in bfloat16, so the scaling to -1..1 is moved into the weights.
        kernel, bias = weights_of(tensors, "embeddings.patch_embedding")
        kernel = kernel.transpose(0, 2, 3, 1).reshape(spec.width, -1) / 127.5
        self._embed = ops.dense(kernel, bias + 0.5 * kernel.sum(axis=1))
        self._positions = tensors["embeddings.position_embedding.weight"]
        self._blocks = [Block(ops, tensors, index, spec.heads) for index in range(spec.blocks)]
        self._first_kept = spec.first_kept_block

    def __call__(self, patches: Any) -> list[Any]:
        tokens, kept = self._embed(patches) + self._positions, []
        for number, block in enumerate(self._blocks, start=1):
            tokens = block(tokens)
            kept += [tokens] * (number >= self._first_kept)
        return kept


def patches_of(crops: np.ndarray, spec: TrunkSpec) -> np.ndarray:
    tiles = crops.reshape(-1, spec.grid, spec.patch, spec.grid, spec.patch, 3).swapaxes(2, 3)
    return tiles.reshape(len(crops), spec.grid**2, -1).astype(np.float32) - 128
