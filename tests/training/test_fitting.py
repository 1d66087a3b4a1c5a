from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.models.bundle import Bundle
from scoring.models.head import Head
from scoring.trunk.extractors import STANDARD
from tests.training import synthetic
from training import pretraining
from training.data.examples import Examples
from training.data.splits import folds_by_person
from training.heads import fitting
from training.heads.ridge import Spectrum
from training.heads.steadying import Checks
from training.recipes import RECIPES
from training.steadiness import shipped
from training.steadiness.probes import on_shipped_faces


@given(st.integers(0, 1000), st.integers(1, 4), st.sampled_from([0.1, 3.0]))
def test_the_shortcut_equals_really_leaving_each_person_out(seed, photos_each, penalty):
    rng = np.random.default_rng(seed)
    design, targets, people = rng.normal(size=(12, 5)), rng.normal(size=12), np.arange(12) // photos_each
    kernel = design @ design.T
    expected = np.empty(12)
    for person in set(people):
        out, rest = people == person, people != person
        dual = np.linalg.solve(kernel[rest][:, rest] + penalty * np.eye(rest.sum()), targets[rest])
        expected[out] = targets[out] - kernel[out][:, rest] @ dual
    for spectrum in (Spectrum.of_kernel(kernel.copy()), Spectrum.of_design(design)):
        assert spectrum.solve(targets, people, penalty).held_out_errors == pytest.approx(expected, abs=1e-8)


@given(st.lists(st.integers(0, 25), min_size=1, max_size=80), st.integers(0, 100))
def test_folds_test_everybody_once_and_never_split_a_person(people, seed):
    examples = Examples.of({}, np.random.default_rng(seed).uniform(1, 5, len(people)), np.array(people))
    folds = folds_by_person(examples, seed)
    assert (np.sum(folds, axis=0) == 1).all()
    for test in folds:
        assert not set(examples.people[test]) & set(examples.people[~test])


@pytest.mark.parametrize(
    ("linear_up_to", "exact_up_to", "head"), [(500, 600, "linear"), (10, 600, "kernel"), (10, 20, "kernel")]
)
@pytest.mark.weights
def test_each_kind_of_head_learns_and_is_stored(monkeypatch, shipped, linear_up_to, exact_up_to, head):
    for name, value in {"LINEAR_UP_TO": linear_up_to, "EXACT_UP_TO": exact_up_to, "CENTRES": 80}.items():
        monkeypatch.setattr(fitting, name, value)
    recipe = RECIPES["accurate"]
    train, test = (synthetic.examples(150, seed, extractors=recipe.extractors) for seed in (1, 2))
    fitted = fitting.fit(train, recipe, base=shipped.model)
    model = Bundle(shipped.card, fitted.model, shipped.seen_photos).pack().open().model
    predicted = model.predict(test.features)
    assert fitted.settings["head"] == head
    assert predicted.score == pytest.approx(fitted.model.predict(test.features).score, abs=1e-5)
    assert np.sqrt(np.mean((predicted.score - test.scores) ** 2)) < 0.22
    assert 0.78 < np.mean((predicted.low <= test.scores) & (test.scores <= predicted.high)) < 0.98


def test_pretraining_on_london_gives_the_shipped_model_and_meets_its_targets(london, london_faces, shipped, workspace):
    bundle = pretraining.pretrain(london, RECIPES["fast"], workspace)
    features, figures = london_faces.examples.features, bundle.card.metrics
    assert bundle.model.predict(features).score == pytest.approx(shipped.model.predict(features).score, abs=0.02)
    assert figures["pc"] == pytest.approx(shipped.card.metrics["pc"], abs=0.005)
    assert figures["n"] == 102
    assert figures["pc"] >= 0.745
    assert 0.83 <= figures["coverage"] <= 0.97
    assert figures["kl"] < figures["constant"]["kl"]


def test_a_model_tested_on_its_own_photos_says_so(london, london_faces, shipped, workspace):
    figures = pretraining.evaluate_bundle(london, shipped, workspace.cache)
    assert (figures["held_out"], figures["seen"]) == (False, 102)


def test_best_learns_from_both_trunks():
    recipe = RECIPES["best"]
    learned, new = (synthetic.examples(60, seed, extractors=recipe.extractors) for seed in (0, 1))
    model = fitting.fit(learned, recipe).model
    assert set(model.extractors) == {"standard", "large"}
    assert np.corrcoef(model.predict(new.features).score, new.scores)[0, 1] > 0.9


def test_the_large_trunks_retake_is_never_less_than_what_fittings_checks_move_it():
    model = fitting.fit(synthetic.examples(60, extractors=RECIPES["best"].extractors), RECIPES["best"]).model
    plain, copied = shipped.altered("large", "checked")
    probed = shipped.read("large", "probed_moves").reshape(-1, plain[0].size)
    minded = (copied - plain)[0]
    minded -= (np.linalg.lstsq(probed.T, minded.ravel())[0] @ probed).reshape(minded.shape)  # which the card cannot see
    weights = 0.5 * minded / np.sum(minded**2)
    model = replace(
        model,
        head=Head(3 - float(np.sum(weights * plain[0])), {"large": weights, "standard": np.zeros(STANDARD.shape)}),
    )
    moves = Checks(model.extractors).moves(model.head.predict)
    assert on_shipped_faces(model)["retake"] == pytest.approx(np.sqrt(np.mean(moves**2)), abs=0.002)
