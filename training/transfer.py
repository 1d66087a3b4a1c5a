"""Retraining on a clinic's ratings, with the held-out predictions by which it is judged."""

from dataclasses import dataclass

import numpy as np

from scoring.head import Head
from scoring.model import Model
from training.examples import Examples
from training.fitting import Fitted, fit, require_learnable
from training.progress import Progress, silent
from training.recipes import Recipe
from training.splits import folds_by_person
from training.validation import HeldOut, cross_validate, predict

FEWEST_PATIENTS = 20


@dataclass(frozen=True)
class Known:
    """A model that exists already, and which of the examples it, or its own base, has seen."""

    model: Model
    seen: np.ndarray


@dataclass(frozen=True)
class Active(Known):
    """`recipe` and `base` are how it was made from this clinic's ratings, if it was."""

    recipe: Recipe | None = None
    base: Known | None = None


@dataclass(frozen=True)
class Rival:
    scores: np.ndarray  # for every example; NaN where none counts as held out
    method: str


@dataclass(frozen=True)
class Transferred:
    fitted: Fitted
    used_base: bool
    held_out: HeldOut
    rival: Rival | None


def transfer(
    examples: Examples, recipe: Recipe, base: Known | None, active: Active | None = None, progress: Progress = silent
) -> Transferred:
    require_learnable(examples, FEWEST_PATIENTS, "patients")
    if base and examples[~base.seen].head_count < FEWEST_PATIENTS:
        base = None  # it has seen nearly everybody, so nothing built on it could be tested
    head, unseen = _start(base, len(examples))
    folds = [np.isin(examples.rows, examples[unseen][test].rows) for test in folds_by_person(examples[unseen])]
    held_out = cross_validate(
        examples,
        folds,
        lambda train: fit(examples[train], recipe, head, unseen[train]).model,
        lambda share: progress("Cross-validating", share),
    )
    rival = _rival(examples, folds, active, progress) if active else None
    progress("Fitting", 0)
    return Transferred(fit(examples, recipe, head, unseen), base is not None, held_out, rival)


def _start(base: Known | None, count: int) -> tuple[Head | None, np.ndarray]:
    return (base.model.head, ~base.seen) if base else (None, np.ones(count, bool))


def _rival(examples: Examples, folds: list[np.ndarray], active: Active, progress: Progress) -> Rival | None:
    tested, scores = np.any(folds, axis=0), np.full(len(examples), np.nan)
    if examples[tested & ~active.seen].head_count >= FEWEST_PATIENTS:
        scores[~active.seen] = predict(active.model, examples[~active.seen]).score
        return Rival(scores, "as it is, on the patients that it has not seen")
    head, unseen = _start(active.base, len(examples))
    recipe, folds = active.recipe, [test & unseen for test in folds]
    enough = min(examples[tested & unseen].head_count, examples[active.seen & unseen].head_count) >= FEWEST_PATIENTS
    if recipe is None or not enough:
        return None

    def refit(train: np.ndarray) -> Model:
        own = train & active.seen
        return fit(examples[own], recipe, head, unseen[own]).model

    again = cross_validate(
        examples,
        [test for test in folds if test.any()],
        refit,
        lambda share: progress("Refitting the active model", share),
    )
    scores[again.tested] = again.predicted.score
    return Rival(scores, "refitted within each fold, on today's labels of the patients that it had")
