"""What a trunk's runtimes have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scoring.trunk.pooling import AttentionPool
from scoring.trunk.siglip import patches_of
from scoring.trunk.specs import TrunkSpec
from scoring.trunk.tensors import pooling_tensors


class Look(NamedTuple):
    """What one pass gives."""

    features: np.ndarray
    tokens: np.ndarray  # of the first kept block, as rows by columns


class Runtime(ABC):
    def __init__(self, spec: TrunkSpec) -> None:
        self._spec, self._pool = spec, AttentionPool(pooling_tensors(spec), spec.heads)

    @abstractmethod
    def _kept_tokens(self, patches: np.ndarray) -> Iterator[Sequence[np.ndarray]]:
        """For each picture in turn, each kept block's. They need last only until the next."""

    def looks(self, crops: np.ndarray) -> list[Look]:
        return [self._look(blocks) for blocks in self._kept_tokens(patches_of(crops, self._spec))]

    def _look(self, blocks: Sequence[np.ndarray]) -> Look:
        grids = [tokens.reshape(self._spec.grid, self._spec.grid, -1) for tokens in blocks]
        whole, face = ([grid[part].mean(axis=(0, 1)) for grid in grids] for part in (np.s_[:], self._spec.face_tokens))
        return Look(np.array([*whole, self._pool(blocks[-1]), *face]), grids[0].copy())

    def features(self, crops: np.ndarray) -> np.ndarray:
        return np.array([look.features for look in self.looks(crops)])
