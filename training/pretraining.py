"""Base models from a data set, and figures on one."""

from pathlib import Path
from typing import Any

import numpy as np

from scoring.bundle import Bundle, Card
from scoring.fingerprint import among
from training import metrics
from training.datasets import Dataset
from training.errors import DataError
from training.extraction import extract
from training.fitting import LINEAR_UP_TO, fit, require_learnable
from training.progress import Progress, silent
from training.recipes import Recipe
from training.validation import evaluate_recipe, predict

FEWEST_PEOPLE = 10


def pretrain(dataset: Dataset, recipe: Recipe, cache: Path, progress: Progress = silent) -> Bundle:
    extracted = extract(dataset, recipe.views, cache, progress)
    examples, source = extracted.examples, dataset.source
    require_learnable(examples, FEWEST_PEOPLE)
    progress("Fitting", 0)
    fitted = fit(examples, recipe)
    if len(examples) <= LINEAR_UP_TO:
        figures = evaluate_recipe(examples, recipe, progress=progress)
    else:  # five more fits would take minutes, and choosing two settings hardly flatters so many errors
        figures = {
            **metrics.errors(fitted.held_out, examples.scores),
            "n": len(examples),
            "constant": _constant(examples.scores),
            "method": "each person left out in turn; the settings were chosen on these errors",
        }
    card = Card(
        source=source.name,
        recipe=recipe.name,
        data=source.description,
        raters=source.raters,
        licence=source.licence,
        research_only=source.research_only,
        photos=len(examples),
        holds_features=bool(fitted.model.head.kernels),
        votes_learned=examples.votes is not None,
        settings=fitted.settings,
        metrics=figures | {"skipped": len(extracted.skipped)},
    )
    return Bundle(card, fitted.model, extracted.fingerprints)


def evaluate_bundle(dataset: Dataset, bundle: Bundle, cache: Path, progress: Progress = silent) -> dict[str, Any]:
    """On the people that the model has not seen. Where it has seen nearly all: on all, marked as not held out."""
    extracted = extract(dataset, bundle.model.head.views, cache, progress)
    examples = extracted.examples
    seen = np.isin(examples.people, examples.people[among(extracted.fingerprints, bundle.seen_photos)])
    held_out = bool(not seen.any() or examples[~seen].head_count >= FEWEST_PEOPLE)
    tested = examples[~seen] if held_out else examples
    return {
        **metrics.summarise(predict(bundle.model, tested), tested.scores, tested.votes),
        "n": len(tested),
        "constant": _constant(tested.scores),
        "method": "photos that the model was not fitted on"
        if held_out
        else "NOT HELD OUT: the model was fitted on these photos",
        "held_out": held_out,
        "seen": int(seen.sum()),
        "skipped": extracted.skipped,
    }


def evaluate_folds(
    dataset: Dataset, recipe: Recipe, test_sets: str, cache: Path, progress: Progress = silent
) -> dict[str, Any]:
    if test_sets != "folds" and test_sets not in dataset.test_sets:
        raise DataError("This data set has no official split. Use --folds.")
    extracted = extract(dataset, recipe.views, cache, progress)
    require_learnable(extracted.examples, FEWEST_PEOPLE)
    official = [test[extracted.usable] for test in dataset.test_sets.get(test_sets, [])]
    return evaluate_recipe(extracted.examples, recipe, official, progress) | {"skipped": extracted.skipped}


def _constant(scores: np.ndarray) -> metrics.Figures:
    return metrics.errors(np.full(len(scores), scores.mean()), scores)
