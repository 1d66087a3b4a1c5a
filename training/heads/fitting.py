"""Fits a head, alone or on what a base model gets wrong.

Every setting is chosen by leaving each person out in turn, within the examples given, so an outer fold never
informs it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from scoring.models.head import Head, Kernel, Standardiser, similarity
from scoring.models.scorer import Model
from scoring.text import Phrase
from training.data.examples import Examples
from training.errors import DataError
from training.evaluation import calibration
from training.heads.problem import Choice, Problem
from training.heads.ridge import Spectrum
from training.heads.steadying import damped
from training.messages import Says
from training.recipes import Recipe

MIN_SPREAD = 0.05
# Up to here a linear head does as well as a kernel, and it holds nobody's features.
LINEAR_UP_TO = 500
EXACT_UP_TO = 6000
CENTRES = 2500  # beyond that: Nystrom's approximation, whose memory grows linearly
GAMMA = 0.25
LINEAR_TOLERANCES, KERNEL_TOLERANCES = (60, 20, 7), (4, 1)
# What the checks may move a score by, as a root mean square. Each changes many things at once: one change then moves it
# by about 0.04.
LINEAR_MOVEMENT = 0.07
LINEAR_PENALTIES = (*np.geomspace(0.1, 6.4, 37).round(3).tolist(), 12.8, 100)
KERNEL_PENALTIES = (*np.geomspace(0.025, 3.2, 29).round(3).tolist(), 6.4, 20)


@dataclass(frozen=True)
class Fitted:
    model: Model
    settings: dict[str, Any]
    held_out: np.ndarray  # each example's prediction without its person


@dataclass(frozen=True)
class _Candidate:
    problem: Problem
    choice: Choice
    dual: np.ndarray  # as it weighs the problem's columns
    head: Callable[[], Head]


def fit(examples: Examples, recipe: Recipe, base: Model | None = None, unseen: np.ndarray | None = None) -> Fitted:
    """`unseen` marks the examples that the base has not seen: only their errors are honest."""
    unseen = np.ones(len(examples), bool) if unseen is None else unseen
    plain, linear = [standardiser(examples, own) for own in recipe.by_trunk], len(examples) <= LINEAR_UP_TO
    family, tolerances = (
        (_linear, LINEAR_TOLERANCES) if linear else (partial(_kernel, most=recipe.kernel_movement), KERNEL_TOLERANCES)
    )
    problems = (
        (one, Problem(examples, [damped(own, one) for own in plain], base, unseen, recipe.target)) for one in tolerances
    )
    candidates = {one: family(problem) for one, problem in problems}
    tolerance, best = min(candidates.items(), key=lambda item: item[1].choice.loss)
    solution, shape, problem = best.choice.solution, best.choice.shape, best.problem
    head = problem.completed(best.head(), best.dual, shape)
    held_out = np.clip(examples.scores - solution.held_out_errors, 1, 5)
    typical = standardiser(examples, recipe.extractors[:1])
    model = Model(
        head,
        calibration.half_width((examples.scores - held_out)[unseen]),
        calibration.log_vote_shape(examples[unseen].votes, held_out[unseen]),
        typical,
        calibration.strangeness_limit(examples, typical),
        shape,
    )
    settings = {
        "head": "linear" if linear else "kernel",
        "tolerance": tolerance,
        "penalty": solution.penalty,
    }
    if base:
        settings["base_weight"] = round(float(problem.hint_slopes(best.dual)[-1]), 3)
    return Fitted(model, settings, held_out)


def require_learnable(examples: Examples, fewest: int, too_few: Phrase = Says.TOO_FEW_PEOPLE) -> None:
    if examples.head_count < fewest:
        raise DataError(too_few(fewest=fewest, count=examples.head_count))
    if examples.scores.std() < MIN_SPREAD:
        raise DataError(Says.NO_SPREAD(sd=examples.scores.std()))


def standardiser(examples: Examples, extractors: tuple[str, ...]) -> Standardiser:
    def average(power: int) -> np.ndarray:
        sums = [
            sum(
                (chunk.all_features[extractor][chunk.rows].astype(np.float64) ** power).sum(axis=0)
                for chunk in examples.chunks()
            )
            for extractor in extractors
        ]
        return np.array(sums) / len(examples)

    mean = average(1)
    sd = np.sqrt(np.maximum(average(2) - mean**2, 1e-8))
    return Standardiser(extractors, "all", mean.astype(np.float32), sd.astype(np.float32))


def _linear(problem: Problem) -> _Candidate:
    examples, columns = problem.examples, problem.columns
    parts = [(one, share, one(examples.all_features, examples.rows).astype(np.float64)) for one, share in problem.parts]
    moves = sum(share * problem.checks.moves(one) @ z.T / z.shape[1] for one, share, z in parts)
    kernel = sum(share * z @ z.T / z.shape[1] for _, share, z in parts)
    choice = problem.choose(
        Spectrum.of_kernel(kernel + columns @ columns.T),
        moves + problem.column_moves @ columns.T,
        LINEAR_PENALTIES,
        LINEAR_MOVEMENT,
    )
    head = Head(0)
    for one, share, z in parts:
        assert one.damper
        slopes = one.damper(choice.solution.dual[None] @ z / z.shape[1]).reshape(one.sd.shape) / one.sd
        head = head.plus(Head(-float(np.sum(slopes * one.mean)), dict(zip(one.extractors, slopes, strict=True))), share)
    return _Candidate(problem, choice, choice.solution.dual, lambda: head)


def _rounded(standardise: Standardiser, examples: Examples) -> np.ndarray:
    """To the precision at which a bundle stores them."""
    parts = [standardise(chunk.all_features, chunk.rows).astype(np.float16) for chunk in examples.chunks()]
    return np.concatenate(parts, dtype=np.float32)


def _kernel(problem: Problem, most: float) -> _Candidate:
    examples, exact = problem.examples, len(problem.examples) <= EXACT_UP_TO
    anchors = examples if exact else examples[np.random.default_rng(0).choice(len(examples), CENTRES, replace=False)]
    parts = [(one, np.float32(share), _rounded(one, anchors)) for one, share in problem.parts]

    def to_anchors(standardised: Callable[[Standardiser], np.ndarray]) -> Any:
        return sum(share * similarity(standardised(one), centres, GAMMA) for one, share, centres in parts)

    kernel: Any = sum(share * similarity(centres, centres, GAMMA) for _, share, centres in parts)
    moves = problem.checks.moves(lambda features: to_anchors(lambda one: one(features)))
    columns = problem.columns * np.sqrt(GAMMA)  # scaled as the features are in this kernel
    column_moves = problem.column_moves * np.sqrt(GAMMA) @ columns.T
    if exact:
        parts.clear()  # their memory is needed
        kernel += (columns @ columns.T).astype(np.float32)
        choice = problem.choose(Spectrum.of_kernel(kernel), moves + column_moves, KERNEL_PENALTIES, most)
        weights = choice.solution.dual
    else:
        among = Spectrum.of_kernel(kernel.astype(np.float64))
        whiten = among.vectors / np.sqrt(among.values + 1e-4)
        design = np.zeros((len(examples), CENTRES + columns.shape[1]))
        design[:, CENTRES:] = columns
        for start in range(0, len(examples), 1024):
            rows = slice(start, start + 1024)
            design[rows, :CENTRES] = to_anchors(partial(_rounded, examples=examples[rows])) @ whiten
        moves = moves @ whiten @ design[:, :CENTRES].T
        choice = problem.choose(Spectrum.of_design(design), moves + column_moves, KERNEL_PENALTIES, most)
        weights = whiten @ (choice.solution.dual @ design)[:CENTRES]

    def head() -> Head:
        return Head(
            0,
            kernels=tuple(Kernel(one, GAMMA, _rounded(one, anchors), share * weights) for one, share in problem.parts),
        )

    return _Candidate(problem, choice, choice.solution.dual * GAMMA, head)
