"""The image tower's last step, which has one query and so is cheap.

It runs in float32, since its one token has no others to average its rounding with. It uses einsum, because BLAS's idle
threads would spin on the cores that the next pass needs.
"""

import numpy as np

from scoring.trunk.siglip import EPSILON, Tensors


class AttentionPool:
    def __init__(self, tensors: Tensors, heads: int) -> None:
        self._tensors = tensors
        kernels, biases = (np.split(self._tensors[f"head.attention.in_proj_{one}"], 3) for one in ("weight", "bias"))
        width = len(biases[0])
        query = (kernels[0] @ self._tensors["head.probe"].ravel() + biases[0]).reshape(heads, -1)
        # Each head's query, carried back through the keys' projection.
        self._probes = np.einsum("ho,hoi->hi", query, kernels[1].reshape(heads, -1, width)) * (width // heads) ** -0.5
        self._values, self._value_bias = kernels[2].reshape(heads, -1, width), biases[2]

    def __call__(self, tokens: np.ndarray) -> np.ndarray:
        normed = self._norm(tokens, "post_layernorm")
        logits = np.einsum("hi,ti->ht", self._probes, normed)
        shares = np.exp(logits - logits.max(axis=1, keepdims=True))
        mixed = np.einsum("ht,ti->hi", shares / shares.sum(axis=1, keepdims=True), normed)
        values = np.einsum("hoi,hi->ho", self._values, mixed).ravel() + self._value_bias
        pooled = self._dense(values, "head.attention.out_proj")
        hidden = self._dense(self._norm(pooled, "head.layernorm"), "head.mlp.fc1")
        activated = 0.5 * hidden * (1 + np.tanh(0.7978845608 * (hidden + 0.044715 * hidden**3)))
        return pooled + self._dense(activated, "head.mlp.fc2")

    def _norm(self, x: np.ndarray, name: str) -> np.ndarray:
        normed = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + np.float32(EPSILON))
        return normed * self._tensors[f"{name}.weight"] + self._tensors[f"{name}.bias"]

    def _dense(self, x: np.ndarray, name: str) -> np.ndarray:
        return np.einsum("oi,i->o", self._tensors[f"{name}.weight"], x) + self._tensors[f"{name}.bias"]
