"""Held-out predictions, and the figures made from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from scoring.model import Model, Predictions, Scorer
from training import metrics
from training.examples import Examples
from training.fitting import fit
from training.progress import Progress, silent
from training.recipes import Recipe
from training.splits import FOLDS, folds_by_person

SHUFFLED_UP_TO = 500  # a small set's figures depend on how the folds fall
SHUFFLES = 10


@dataclass(frozen=True)
class HeldOut:
    """In the order of the examples, for those that some fold tested."""

    tested: np.ndarray
    predicted: Predictions
    constant: np.ndarray  # the mean of the training scores
    pooled_votes: np.ndarray | None


def predict(model: Scorer, examples: Examples) -> Predictions:
    return _joined([model.predict(chunk.features) for chunk in examples.chunks()])


def cross_validate(
    examples: Examples,
    folds: Sequence[np.ndarray],
    train: Callable[[np.ndarray], Model],
    step: Callable[[float], None] = lambda share: None,
) -> HeldOut:
    """`train` gets the mask of a fold's training examples."""
    parts = []
    for index, test in enumerate(folds):
        step(index / len(folds))
        parts.append(predict(train(~test), examples[test]))
    return held_out(examples, folds, parts)


def held_out(examples: Examples, folds: Sequence[np.ndarray], parts: list[Predictions]) -> HeldOut:
    """From each fold's predictions."""
    constant, pooled = [], []
    for test in folds:
        constant.append(np.full(test.sum(), examples.scores[~test].mean()))
        if examples.votes is not None:
            pooled.append(np.tile(examples.votes[~test].mean(axis=0), (test.sum(), 1)))
    tested = np.concatenate([np.flatnonzero(test) for test in folds])
    order = np.argsort(tested)
    return HeldOut(
        tested[order],
        _joined(parts, order),
        np.concatenate(constant)[order],
        np.concatenate(pooled)[order] if pooled else None,
    )


def evaluate_recipe(
    examples: Examples, recipe: Recipe, folds: Sequence[np.ndarray] | None = None, progress: Progress = silent
) -> dict[str, Any]:
    """On the given folds, or else on shuffled folds by person."""
    shuffles = SHUFFLES if len(examples) <= SHUFFLED_UP_TO else 1
    plans = [folds] if folds else [folds_by_person(examples, seed) for seed in range(shuffles)]
    runs, baselines = [], []
    for done, plan in enumerate(plans):

        def step(share: float, done: int = done) -> None:
            progress("Cross-validating", (done + share) / len(plans))

        held = cross_validate(examples, plan, lambda train: fit(examples[train], recipe).model, step)
        tested = examples[held.tested]
        runs.append(metrics.summarise(held.predicted, tested.scores, tested.votes))
        baselines.append(metrics.errors(held.constant, tested.scores) | {"pc": None})
        if tested.votes is not None and held.pooled_votes is not None:
            baselines[-1]["kl"] = metrics.divergence(tested.votes, held.pooled_votes)
    method = "the data set's own test sets" if folds else f"{FOLDS} folds by person, mean of {shuffles} shuffle(s)"
    return {
        **metrics.average(runs),
        "n": len(tested),
        "constant": metrics.average(baselines),
        "method": method,
        "held_out": True,
    }


def _joined(parts: list[Predictions], order: np.ndarray | slice = slice(None)) -> Predictions:
    return Predictions(
        *(np.concatenate([getattr(part, field.name) for part in parts])[order] for field in fields(Predictions))
    )
