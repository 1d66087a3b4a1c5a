from dataclasses import replace

import numpy as np
import pytest

from benchmarks import alterations
from scoring.images.decode import Picture
from scoring.landmarks.shape_inputs import ASYMMETRIES
from scoring.landmarks.warps import warped
from scoring.pipeline import FACE, LANDMARKS, SCORE, SHAPE_INPUTS, Analysis
from scoring.trunk.extractors import STANDARD
from training.heads import fitting, steadying
from training.papers.experiments.data import hospital
from training.recipes import RECIPES
from training.series.steadiness import directions
from training.steadiness import probes
from training.steadiness.copies import Sitter
from training.steadiness.shipped import Rows, read


@pytest.fixture
def analyse(shipped, weights):
    return lambda pixels: Analysis(lambda: Picture(np.ascontiguousarray(pixels), 1), shipped.model)


@pytest.fixture
def sitter(data, shipped, weights):
    return Analysis.of_file(data / "samples/covered/plain.jpg", shipped.model)


def test_the_shipped_card_holds_what_its_model_does(shipped):
    measured = probes.on_shipped_faces(shipped.model)
    assert measured["movement"] == pytest.approx(shipped.card.responses["movement"], abs=1e-3)
    assert measured["movement"] < 0.042
    assert max(abs(change["mean"]) for change in measured["changes"].values()) < 0.05
    slight, clear, severe = (step["mean"] for step in measured["deformities"]["jaw"])
    assert 0 > slight > clear > severe


@pytest.mark.parametrize("linear_up_to", [500, 10], ids=["linear", "kernel"])
def test_a_panels_model_is_steady_and_would_not_be_without_the_directions(
    data, london_faces, monkeypatch, linear_up_to
):
    monkeypatch.setattr(fitting, "LINEAR_UP_TO", linear_up_to)
    examples = replace(london_faces.examples, scores=hospital(data / "data/london").scores)

    def movement():
        return probes.on_shipped_faces(fitting.fit(examples, RECIPES["fast"]).model)["movement"]

    assert movement() < 0.05
    monkeypatch.setattr(fitting, "LINEAR_MOVEMENT", 1)
    monkeypatch.setitem(RECIPES, "fast", replace(RECIPES["fast"], kernel_movement=1))
    monkeypatch.setattr(fitting, "damped", lambda plain, _: steadying.damped(plain, 1e9))
    assert movement() > 0.07


def test_a_base_helps_a_small_panel_and_leaves_it_steady(data, london_faces):
    base = fitting.fit(london_faces.examples[::3], RECIPES["fast"]).model
    clinic = replace(london_faces.examples, scores=hospital(data / "data/london").scores)[1::3]
    alone, helped = (fitting.fit(clinic, RECIPES["fast"], start) for start in (None, base))
    assert np.std(helped.held_out - clinic.scores) < np.std(alone.held_out - clinic.scores)
    assert helped.settings["penalty"] < 5
    assert probes.on_shipped_faces(helped.model)["movement"] < 0.05


def test_a_black_wall_and_dim_light_hardly_move_a_score(sitter, analyse):
    dim = alterations.PHOTOGRAPHY["darker"](alterations.PHOTOGRAPHY["black wall"](sitter.pixels))
    assert analyse(dim)[SCORE].score == pytest.approx(sitter[SCORE].score, abs=0.12)


@pytest.mark.parametrize(
    ("name", "size", "measure", "expected"),
    [
        ("jaw", -12, "chin_deviation", -12),
        ("chin", 8, "chin_deviation", 8),
        ("nose", 5, "nose_deviation", 5),
        ("mouth", 4, "mouth_corner_height_difference", -4),
        ("eyelid", -3, "eyelid_height_difference", 2),  # the lid drags the pupil, which it is measured from
    ],
)
def test_a_warp_is_measured_at_about_its_size(sitter, analyse, name, size, measure, expected):
    deformed = analyse(warped(sitter.pixels, sitter[LANDMARKS], name, size))
    change = (deformed[SHAPE_INPUTS] - sitter[SHAPE_INPUTS])[ASYMMETRIES.index(measure)]
    assert change == pytest.approx(expected, rel=0.35)


def test_the_shipped_directions_hold_most_of_what_new_copies_change(sitter):
    own, rng = Sitter.of(sitter.pixels, sitter[FACE]), np.random.default_rng(7)
    versions = [(own.pixels, own.face), *(own.copy(rng) for _ in range(4))]
    features = STANDARD.of_cuts(np.array([STANDARD.cut(*one) for one in versions]))
    spread = read("standard", "directions")
    size = np.linalg.norm(spread, axis=0)
    moves, spread = ((features[1:] - features[0]) / size).reshape(4, -1), (spread / size).reshape(len(spread), -1)
    assert np.linalg.lstsq(spread.T, moves.T)[1].sum() < 0.25 * np.sum(moves**2)


def test_directions_give_the_covariance_of_copies_also_in_eight_bits():
    rng = np.random.default_rng(0)
    moves, sd = rng.normal(size=(30, 6)), np.array([1, 10, 100])
    found = (Rows.of(directions(moves.reshape(-1, 2, 3) * sd, sd)).values / sd).reshape(-1, 6)
    assert found.T @ found == pytest.approx(moves.T @ moves / len(moves), abs=0.03)
