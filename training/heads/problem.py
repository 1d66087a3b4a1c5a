"""What a linear head and a kernel share: ready-made predictors, the shape term, and choosing the penalty."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from scoring.models.head import Head, Standardiser
from scoring.models.scorer import Model
from scoring.models.shape import SHAPE, ShapeTerm
from scoring.models.targets import ATTRACTIVENESS, Target
from scoring.trunk.extractors import pooled_row, trunk_of
from scoring.trunk.tensors import text_directions
from training.data.examples import Examples
from training.heads import steadying
from training.heads.ridge import Solution, Spectrum
from training.heads.shape_costs import CONDITION, Curves, fit_costs
from training.heads.steadying import steadied

# Prior variances, beside the features' 1. A hint that cost less would be used up to the limit of steadiness, and leave
# nothing for what the ratings teach.
TEXT_WEIGHT = 0.02
BASE_WEIGHT = 0.02
OFFSET_WEIGHT = 4.0


@dataclass(frozen=True)
class Choice:
    solution: Solution
    shape: ShapeTerm
    loss: float


class Problem:
    """`unseen` marks the examples that the base has not seen: only their errors are honest."""

    def __init__(
        self,
        examples: Examples,
        standardisers: list[Standardiser],
        base: Model | None,
        unseen: np.ndarray,
        target: Target,
    ) -> None:
        self.examples, self._unseen = examples, unseen
        # One for each trunk, with its share of the kernel, which is its share of the features.
        self.parts = [(one, one.sd.size / sum(other.sd.size for other in standardisers)) for one in standardisers]
        texts = [head for one in standardisers for head in _text_heads(one.extractors[0])]
        text_weight = TEXT_WEIGHT if target.question == ATTRACTIVENESS else 0  # which is what the texts speak of
        given, variances = [*texts, base.head] if base else texts, [text_weight / len(texts)] * len(texts)
        self._hints = [
            one if base and base.shape and one is base.head else reduce(steadied, standardisers, one) for one in given
        ]
        # Scaled as they were given, so that what steadying took from a hint is not blown up again.
        spreads = _predicted(given, examples).std(axis=0) + 1e-9
        self._scale = np.sqrt([*variances, BASE_WEIGHT] if base else variances) / spreads
        hinted = _predicted(self._hints, examples)
        self._centre, offset = hinted.mean(axis=0), np.full(len(hinted), OFFSET_WEIGHT**0.5)
        self.columns = np.column_stack([(hinted - self._centre) * self._scale, offset])
        self._targets = examples.scores - examples.scores.mean()
        self._curves = Curves.of(examples.all_features[SHAPE][examples.rows], target)
        # Profiles differ far more than their measurements err, so each one's own shape says as much as its deformity.
        known = CONDITION in examples.all_features and not target.in_profile
        self._conditions = examples.all_features[CONDITION][examples.rows] if known else None
        own = [name for one in standardisers for name in one.extractors]
        self.checks = steadying.Checks({*own, *(base.extractors if base else ())})
        hint_moves = np.column_stack([self.checks.moves(hint.predict) for hint in self._hints])
        self.column_moves = np.pad(hint_moves * self._scale, [(0, 0), (0, 1)])

    def choose(self, spectrum: Spectrum, kernel_moves: np.ndarray, penalties: Sequence[float], most: float) -> Choice:
        """The least error among the penalties at which the checks move a score by at most `most`."""

        def best(costs: np.ndarray) -> Solution:
            targets = self._targets + self._curves.centred @ costs
            moves = {one: kernel_moves @ spectrum.residual(targets, one) / one for one in penalties}
            steady = [one for one in penalties if _rms(moves[one]) <= most]
            solutions = (spectrum.solve(targets, self.examples.people, one) for one in steady or penalties[-1:])
            return min(solutions, key=self._loss)

        first = best(self._curves.prior.mean)
        unexplained = partial(spectrum.residual, penalty=first.penalty)
        costs, learned = fit_costs(self._curves, self._targets, unexplained, self.examples.people, self._conditions)
        solution = best(costs)
        return Choice(solution, self._curves.term(costs, learned), self._loss(solution))

    def hint_slopes(self, dual: np.ndarray) -> np.ndarray:
        return (dual @ self.columns)[:-1] * self._scale

    def completed(self, head: Head, dual: np.ndarray, shape: ShapeTerm) -> Head:
        """With the hints and the constant."""
        slopes = self.hint_slopes(dual)
        level = self.examples.scores.mean() + dual.sum() * OFFSET_WEIGHT - self._centre @ slopes
        head = head.plus(Head(float(level - shape.typical_parts.sum())))
        for hint, slope in zip(self._hints, slopes, strict=True):
            head = head.plus(hint, float(slope))
        return head

    def _loss(self, solution: Solution) -> float:
        return _rms(solution.held_out_errors[self._unseen])


def _text_heads(extractor: str) -> list[Head]:
    spec, heads = trunk_of(extractor), []
    for direction in text_directions(spec):
        linear = np.zeros(spec.shape)
        linear[pooled_row(len(linear))] = direction
        heads.append(Head(0, {extractor: linear}))
    return heads


def _predicted(heads: list[Head], examples: Examples) -> np.ndarray:
    chunks = (chunk.features for chunk in examples.chunks())
    return np.concatenate([np.column_stack([head.predict(features) for head in heads]) for features in chunks])


def _rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))
