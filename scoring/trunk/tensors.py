"""A trunk's weights on this machine."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from scoring import weights
from scoring.trunk.specs import TrunkSpec

DIRECTIONS = Path(__file__).with_name("text_directions.safetensors")
POOLING = ("head", "post_layernorm")


def tower_file(spec: TrunkSpec) -> Path:
    return weights.folder() / f"{spec.file_stem}-image-tower.safetensors"


def are_present(spec: TrunkSpec) -> bool:
    return tower_file(spec).is_file()


def image_tower(spec: TrunkSpec) -> dict[str, np.ndarray]:
    return _checked(spec, spec.digest)


def pooling_tensors(spec: TrunkSpec) -> dict[str, np.ndarray]:
    return _checked(spec, spec.pooling_digest, POOLING)


def text_directions(spec: TrunkSpec) -> np.ndarray:
    return load_file(DIRECTIONS)[spec.file_stem]


def _checked(spec: TrunkSpec, digest: str, starts: tuple[str, ...] = ("",)) -> dict[str, np.ndarray]:
    path = tower_file(spec)
    tensors = {start + name: one for start in starts for name, one in weights.read_tensors(path, start).items()}
    if weights.digest(tensors) != digest:
        raise weights.damaged(path)
    return tensors
