"""Transfer to 15-rater London panels. Usage: python -m benchmarks.transfer DATA_DIR CACHE_DIR [FIRST_SEED [RECIPE]]"""

import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from scoring.models.bundle import Bundle
from scoring.models.scorer import Model
from scoring.votes import LEVELS, histogram
from training.data import datasets
from training.data.examples import Examples
from training.data.extraction import extract
from training.data.splits import folds_by_person
from training.evaluation import metrics
from training.evaluation.judging import BETTER, judge
from training.evaluation.validation import cross_validate, predict
from training.heads.fitting import fit
from training.heads.transfer import FittedModel, transfer
from training.papers.experiments.data import random_panel
from training.pretraining import pretrain
from training.recipes import RECIPES, Recipe
from training.storage.cache import Cache
from training.workspace import Workspace

PANELS, SHUFFLES = 10, 50
SIZES = (20, 30, 40, 60, 80)


def fit_on_some(examples: Examples, size: int, recipe: Recipe, base: Model | None, train: np.ndarray) -> Model:
    rng = np.random.default_rng(np.flatnonzero(train))
    return fit(examples[rng.permutation(np.flatnonzero(train))[:size]], recipe, base).model


def compare(panels: list[Examples], recipe: Recipe, base: Bundle) -> None:
    assert isinstance(base.model, Model)
    runs, curve = defaultdict(list), defaultdict(list)
    for seed, examples in enumerate(panels):
        folds = folds_by_person(examples, seed)
        for name, start in {"transfer": base.model, "clinic alone": None}.items():
            for size in (*SIZES, len(examples)):
                held = cross_validate(examples, folds, partial(fit_on_some, examples, size, recipe, start))
                curve[name, size].append(metrics.summarise(held.predicted, examples.scores, examples.votes))
            runs[name] = curve[name, len(examples)]
        runs["base alone"].append(metrics.errors(predict(base.model, examples).score, examples.scores))
        runs["predict the mean"].append(metrics.errors(held.constant, examples.scores))
    for name, figures in runs.items():
        print(
            f"{name}:", {key: round(value, 3) for key, value in metrics.average(figures).items() if value is not None}
        )
    for size in SIZES:
        averages = {name: metrics.average(curve[name, size]) for name in ("transfer", "clinic alone")}
        print(
            f"{size} patients:",
            {name: f"RMSE {one['rmse']:.3f}, coverage {one['coverage']:.2f}" for name, one in averages.items()},
        )


def share_better(panels: list[Examples], recipe: Recipe, base: Bundle) -> float:
    known = FittedModel(base.model, np.zeros(len(panels[0]), bool))
    return float(np.mean([judge(panel, transfer(panel, recipe, known), {}).verdict == BETTER for panel in panels]))


def main(data: Path, folder: Path, first_seed: int = 0, name: str = "fast") -> None:
    recipe, matrix = RECIPES[name], datasets.london_matrix(data / "london")[1]
    cache = Cache(folder, "public data")
    base = pretrain(datasets.scut(data / "SCUT-FBP5500"), recipe, Workspace(cache, cache))
    faces = extract(datasets.london(data / "london"), recipe.extractors, cache).examples

    def rated(votes: np.ndarray) -> Examples:
        shares = np.array([histogram(row) for row in votes])
        return Examples.of(faces.all_features, shares @ LEVELS, faces.people, shares)

    panels = [rated(random_panel(matrix, first_seed + index)) for index in range(PANELS)]
    compare(panels, recipe, base)
    print(f'"better" for {share_better(panels, recipe, base):.0%} of {PANELS} real panels')
    shuffled = [
        rated(np.random.default_rng(seed).permutation(random_panel(matrix, first_seed + seed)))
        for seed in range(SHUFFLES)
    ]
    print(f'"better" for {share_better(shuffled, recipe, base):.0%} of {SHUFFLES} label shuffles')


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:4]), *sys.argv[4:])  # type: ignore[arg-type]
