"""London's rated faces, altered, as a model's inputs. They are kept in a folder, so that a second run is quick."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from scoring.images.decode import Picture
from scoring.models.scorer import Model
from scoring.models.shape import SHAPE
from scoring.pipeline import FEATURES, SHAPE_INPUTS, Analysis
from scoring.trunk.extractors import Features, take
from training.data import datasets
from training.data.examples import Examples
from training.heads.fitting import fit
from training.keypoints.runs import split
from training.papers.experiments.data import random_panel
from training.recipes import DEFAULT, RECIPES
from training.storage.cache import Cache, name_for

Alteration = Callable[[Analysis], np.ndarray]


def as_taken(analysis: Analysis) -> np.ndarray:
    return analysis.pixels


def scored_inputs(analysis: Analysis) -> Features:
    return analysis[FEATURES] | {SHAPE: analysis[SHAPE_INPUTS]}


class London:
    def __init__(self, folder: Path, cache: Path, extractors: Sequence[str] = ("standard",)) -> None:
        self.photos, self._ratings = datasets.london_matrix(folder)
        self._cache, self._extractors = Cache(cache, "public data"), extractors
        people = [path.stem[:3] for path in self.photos]
        # Neither the directions, the average face nor the keypoint network has seen these.
        self.held_out = np.isin(people, list(split(people)[0]))

    def inputs(
        self,
        name: str,
        alter: Alteration = as_taken,
        which: np.ndarray | None = None,
        read: Callable[[Analysis], Features] = scored_inputs,
    ) -> Features:
        """`name` stands for `alter` and `read`."""
        rows = []
        for index in range(len(self.photos)) if which is None else np.flatnonzero(which):
            key = name_for(name, self.photos[index].name, self._extractors)
            if not (found := self._cache.load(key)):
                pixels = np.ascontiguousarray(alter(Analysis.of_file(self.photos[index])))
                self._cache.save(key, found := read(Analysis(partial(Picture, pixels, 1), extractors=self._extractors)))
            rows.append(found)
        return {kind: np.array([row[kind] for row in rows]) for kind in rows[0]}

    def panel(self, seed: int) -> np.ndarray:
        """The mean of fifteen of the raters."""
        return random_panel(self._ratings, seed).mean(axis=1)


def fitted(
    inputs: Features, scores: np.ndarray, which: np.ndarray, recipe: str = DEFAULT, base: Model | None = None
) -> Model:
    return fit(Examples.of(take(inputs, which), scores[which], np.flatnonzero(which)), RECIPES[recipe], base).model


def mixed(plain: Features, altered: Features, which: np.ndarray) -> Features:
    return {kind: np.array([(altered if own else plain)[kind][row] for row, own in enumerate(which)]) for kind in plain}
