import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from scoring import weights
from scoring.errors import BundleError, WeightsError
from scoring.images.decode import Picture
from scoring.landmarks.shape_inputs import ASYMMETRIES
from scoring.models import bundle, typical
from scoring.models.shape import SHAPE
from scoring.pipeline import SCORE, Analysis
from scoring.trunk import device, runtimes, tensors
from scoring.trunk.extractors import EXTRACTORS, STANDARD, pooled_row
from scoring.trunk.specs import SIGLIP_BASE, TRUNKS
from tests import factories
from training.data.examples import Examples
from training.heads.fitting import fit
from training.recipes import RECIPES
from training.steadiness import shipped as steadiness

REFERENCE = json.loads((Path(__file__).parent / "reference/siglip2.json").read_text())
RELEASED = {
    "standard": "d338e5ba5088cd73c46c19a7a65500eb746e3c40747ec9ede238ff5421bfbcdd",
    "tight-mirrored": "7252ffb0fb5508bbb97d79574c356c80542f1cfcd8878f19a2dfd83073cfbcc5",
    "pixels": "93a881ebe6a030b359fd9cd7f1733e7670c4b4bff4bcaf773a63efc9fc896b63",
}


def in_keras(spec, on):
    from scoring.trunk.keras_trunk import KerasTrunk

    return KerasTrunk(spec, on)


@pytest.mark.parametrize("runtime", [runtimes.build, in_keras], ids=["OpenVINO", "Keras"])
@pytest.mark.weights
def test_the_trunk_matches_the_reference_implementation(runtime):
    features = runtime(SIGLIP_BASE, device.REFERENCE).features(factories.pattern()[None])[0]
    for name, row in {"block8": 0, "block12": 4, "pooled": pooled_row(len(features))}.items():
        assert features[row, ::12] == pytest.approx(REFERENCE[name], abs=2e-3)


@pytest.mark.weights
def test_the_text_tower_matches_the_reference_implementation():
    directions = tensors.text_directions(SIGLIP_BASE)
    assert directions.mean(axis=0)[::12] == pytest.approx(REFERENCE["mean_text_direction"], abs=2e-5)


@pytest.mark.weights
def test_the_default_spec_describes_its_weights():
    tower = tensors.image_tower(spec := SIGLIP_BASE)
    assert sum(tensor.size for tensor in tower.values()) == spec.parameters
    assert tower["embeddings.position_embedding.weight"].shape == (spec.grid**2, spec.width)


def test_altered_weights_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("BEAUTYCLINIC_MODELS", str(tmp_path))
    save_file({"other": np.zeros(3)}, tensors.tower_file(SIGLIP_BASE))
    with pytest.raises(WeightsError, match="damaged"):
        tensors.image_tower(SIGLIP_BASE)


@pytest.mark.parametrize("name", [name for name, one in EXTRACTORS.items() if one.trunk])
def test_what_is_shipped_for_a_trunk_has_its_shape(name):
    spec = EXTRACTORS[name].trunk
    assert tensors.text_directions(spec).shape == (8, spec.width)
    assert steadiness.read(name, "directions").shape[1:] == spec.shape
    assert EXTRACTORS[name].in_profile or typical.shipped()[1][name].shape[1:] == spec.shape


def test_every_released_extractor_is_still_there():
    assert {name: EXTRACTORS[name].key for name in RELEASED} == RELEASED


@pytest.fixture
def small_trunk(tmp_path, monkeypatch):
    """Of another size, width and depth than any real one, with random weights."""
    rng, lengths = np.random.default_rng(0), {768: 24, 2304: 72, 3072: 40, 196: 36, 16: 8}
    tower = {
        name: rng.normal(0, 0.2, [lengths.get(length, length) for length in tensor.shape]).astype(np.float32)
        for name, tensor in tensors.image_tower(SIGLIP_BASE).items()
    }
    layout = {"size": 48, "patch": 8, "width": 24, "heads": 2, "blocks": 7, "first_kept_block": 6}
    identity = {"name": "test/small", "file_stem": "small", "digest": weights.digest(tower)}
    identity["pooling_digest"] = weights.digest(
        {name: one for name, one in tower.items() if name.startswith(tensors.POOLING)}
    )
    spec = replace(SIGLIP_BASE, **identity, **layout, face_tokens=(slice(2, 5), slice(1, 5)))
    for path in weights.folder().glob("*.*"):
        (tmp_path / path.name).symlink_to(path)
    monkeypatch.setenv("BEAUTYCLINIC_MODELS", str(tmp_path))
    save_file(tower, tensors.tower_file(spec))
    save_file(load_file(tensors.DIRECTIONS) | {"small": rng.normal(size=(2, 24))}, tmp_path / "directions")
    monkeypatch.setattr(tensors, "DIRECTIONS", tmp_path / "directions")
    monkeypatch.setitem(TRUNKS, spec.name, spec)
    monkeypatch.setitem(EXTRACTORS, "small", replace(STANDARD, trunk=spec))
    return spec


@pytest.mark.weights
def test_a_compiled_trunk_is_kept_and_made_again_when_it_is_altered(small_trunk, tmp_path, monkeypatch):
    crops = np.random.default_rng(0).integers(0, 256, (1, 48, 48, 3), np.uint8)
    first = runtimes.build(small_trunk, device.REFERENCE).features(crops)
    [kept] = tmp_path.glob("small-*.graph")
    with monkeypatch.context() as patched:
        patched.delattr("scoring.trunk.cpu_trunk.image_tower")
        assert runtimes.build(small_trunk, device.REFERENCE).features(crops) == pytest.approx(first)
    content = bytearray(kept.read_bytes())
    content[2000:4000] = bytes(2000)
    kept.unlink()
    kept.write_bytes(content)
    assert runtimes.build(small_trunk, device.REFERENCE).features(crops) == pytest.approx(first)
    assert [path.read_bytes() == content for path in tmp_path.glob("small-*.graph")] == [False]


@pytest.mark.weights
def test_a_second_trunk_needs_only_its_spec_and_directions_and_leaves_the_first_alone(
    small_trunk, shipped, monkeypatch, tmp_path
):
    rng = np.random.default_rng(1)
    scores = rng.uniform(1.5, 4.5, 40)
    crops = (50 * scores[:, None, None, None] + rng.normal(0, 9, (40, 48, 48, 3))).clip(0, 255).astype(np.uint8)
    features = EXTRACTORS["small"].of_cuts(crops)
    assert features == pytest.approx(in_keras(small_trunk, device.REFERENCE).features(crops), abs=0.1)
    monkeypatch.setattr(steadiness, "FOLDER", tmp_path)
    moves = rng.normal(0, 0.001, (3, *small_trunk.shape)).astype(np.float32)
    steadiness.write(tmp_path, "small", directions=moves, checked=features[:3], checked_moves=moves)
    examples = Examples.of({"small": features, SHAPE: np.zeros((40, len(ASYMMETRIES)))}, scores, np.arange(40))
    fitted = fit(examples, replace(RECIPES["fast"], extractors=("small",)))
    assert np.corrcoef(fitted.held_out, scores)[0, 1] > 0.9

    packed = replace(shipped, model=fitted.model).pack()
    assert json.loads(packed.manifest)["preprocessing"]["trunk"] == "test/small"
    for one in (packed, bundle.shipped()):
        analysis = Analysis(lambda: Picture(np.array(factories.astronaut()), 1), one.open().model)
        assert 1 <= analysis[SCORE].score <= 5
    monkeypatch.delitem(TRUNKS, "test/small")
    with pytest.raises(BundleError, match="needs the trunk test/small"):
        packed.open()
