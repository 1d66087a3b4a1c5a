"""Directions such as "unattractive" to "attractive" in SigLIP 2's shared space of text and images.

Some wordings track ratings and some do not. None is picked here: the head weighs them as it is fitted.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from scoring.trunk import siglip
from scoring.trunk.keras_trunk import KerasOperations
from scoring.trunk.specs import TrunkSpec
from scoring.weights import read_tensors

_CONTEXT = 64
_OPPOSITES = (
    ("an attractive", "an unattractive"),
    ("a beautiful", "an ugly"),
    ("a good-looking", "a bad-looking"),
    ("a very attractive", "a very unattractive"),
    ("a gorgeous", "a plain"),
    ("a pretty", "a homely"),
    ("a handsome", "an ugly"),
    ("a stunning", "an ordinary"),
)
_WORDINGS = (
    "a photo of {} face.",
    "a photo of {} person.",
    "a portrait of {} woman.",
    "a portrait of {} man.",
    "{} face",
    "{} person",
)


def attractiveness_directions(embedded: Callable[[list[str]], np.ndarray]) -> np.ndarray:
    embeddings = embedded([wording.format(word) for wording in _WORDINGS for pair in _OPPOSITES for word in pair])
    return (embeddings[0::2] - embeddings[1::2]).reshape(len(_WORDINGS), len(_OPPOSITES), -1).mean(axis=0)


def embed(texts: list[str], spec: TrunkSpec, checkpoint: Path, tokenizer: Path) -> np.ndarray:
    """Each of length 1."""
    pieces = SentencePieceProcessor(model_file=str(tokenizer))
    ids = np.full((len(texts), _CONTEXT), pieces.pad_id())
    for row, text in zip(ids, texts, strict=True):
        encoded = [*pieces.encode(text), pieces.eos_id()]
        row[: len(encoded)] = encoded
    tensors = read_tensors(checkpoint, "text_model.")
    tokens = tensors.pop("embeddings.token_embedding.weight")[ids] + tensors["embeddings.position_embedding.weight"]
    ops = KerasOperations()
    for index in range(spec.blocks):
        tokens = siglip.Block(ops, tensors, index, spec.heads)(tokens)
    project = ops.dense(*siglip.weights_of(tensors, "head", "final_layer_norm"))
    embeddings = np.array(project(ops.normed(tokens[:, -1])))
    return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
