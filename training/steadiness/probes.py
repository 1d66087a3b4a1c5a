"""Faces that were photographed differently, or deformed, in known ways, and what a model makes of them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from scoring.faces.detection import find_faces
from scoring.findings import UnusablePhoto
from scoring.images.decode import Picture
from scoring.landmarks.warps import deformities, warped
from scoring.models.scorer import Scorer
from scoring.models.shape import SHAPE
from scoring.pipeline import (
    CANDIDATES,
    FACE,
    FEATURES,
    LANDMARKS,
    PROFILE_FRAME,
    PROFILE_LANDMARKS,
    SHAPE_INPUTS,
    SIDE_WARNINGS,
    WARNINGS,
    Analysis,
)
from scoring.text import Text
from scoring.trunk.extractors import PIXELS, PROFILE, Features, trunk_of
from scoring.trunk.specs import DEFAULT_TRUNK
from training.data.examples import Examples
from training.messages import Says
from training.steadiness import shipped
from training.steadiness.changes import CHANGES, RETAKES, Scene, changed

_CHANGED = [*((name,) for name in CHANGES), *RETAKES]
_FOR_A_NETWORK = 6  # faces
_MID_HEAD = np.array([1.2, 0])  # in a profile's frame


def _deformed(in_profile: bool) -> list[tuple[str, float]]:
    return [(name, size) for name, deformity in deformities(in_profile).items() for size in deformity.sizes]


def per_face(extractors: Sequence[str]) -> int:
    return 1 + len(_CHANGED) + len(_deformed(PROFILE in extractors))


def shapes_file(extractors: Sequence[str]) -> str:
    return "contours" if PROFILE in extractors else SHAPE


def probe(photos: Iterable[np.ndarray], extractors: Sequence[str]) -> Features:
    """`per_face` rows for each photo, the first as it was taken. One whose face is lost in any of them is left out."""
    rows: list[Features] = []
    for index, pixels in enumerate(photos):
        with suppress(UnusablePhoto):
            rows += [
                ({} if PIXELS in extractors else {SHAPE: one[SHAPE_INPUTS]}) | one[FEATURES]
                for one in _versions(pixels, (-1) ** index, extractors)
            ]
    return {name: np.array([row[name] for row in rows]) for name in (rows[0] if rows else ())}


def _versions(pixels: np.ndarray, side: int, extractors: Sequence[str]) -> Iterator[Analysis]:
    yield (plain := unchecked(pixels, extractors))
    if plain.in_profile:
        own, points, side = plain[PROFILE_FRAME].upright, plain[PROFILE_LANDMARKS], 1
        frame = replace(own, origin=own.to_picture(_MID_HEAD))
    else:
        frame, points = plain[FACE].frame, plain[LANDMARKS]
    scene = Scene(pixels, frame)
    yield from (unchecked(changed(scene, *names), extractors) for names in _CHANGED)
    for name, size in _deformed(plain.in_profile):
        yield unchecked(warped(pixels, points, name, side * size), extractors)


def unchecked(pixels: np.ndarray, extractors: Sequence[str]) -> Analysis:
    """Of an altered copy of a photo that has passed the checks."""
    analysis = Analysis(partial(Picture, pixels, 1), extractors=extractors)
    analysis[CANDIDATES], analysis[WARNINGS], analysis[SIDE_WARNINGS] = find_faces(pixels)[:1], [], []
    return analysis


def measured(model: Scorer, examples: Examples) -> dict[str, Any] | None:
    """A network needs pictures, and none is shipped, so it is shown some of its own."""
    if PIXELS not in model.extractors:
        return on_shipped_faces(model)
    crops = examples[np.unique(examples.people, return_index=True)[1][:_FOR_A_NETWORK]].features[PIXELS]
    found = probe((cv2.resize(crop, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC) for crop in crops), [PIXELS])
    count = len(found.get(PIXELS, ())) // per_face([PIXELS])
    return responses(model, found, Says.OWN_FACES_PROBED(count=count)) if count > 1 else None


def on_shipped_faces(model: Scorer) -> dict[str, Any]:
    found = {name: shipped.altered(name, "probed")[1] for name in model.extractors}
    found[SHAPE] = shipped.read(shapes_file(model.extractors), "probes")
    moved = responses(model, found, Says.LONDON_FACES_PROBED(count=len(found[SHAPE]) // per_face(model.extractors)))
    if any(trunk_of(name) != DEFAULT_TRUNK for name in model.extractors):
        # The large trunk minds the two simulated rooms less than it does others.
        moved["retake"] = max(moved["retake"], _on_fittings_checks(model, found[SHAPE][:1]))
    return moved


def _on_fittings_checks(model: Scorer, shape: np.ndarray) -> float:
    pairs = {name: shipped.altered(name, "checked") for name in model.extractors}
    plain, copied = (
        model.predict({name: pair[which] for name, pair in pairs.items()} | {SHAPE: shape}).score for which in (0, 1)
    )
    return _rms(copied - plain)


def responses(model: Scorer, probes: Features, faces: Text) -> dict[str, Any]:
    """For a model's card, in points of the score. `faces` says whose they are."""
    scores = model.predict(probes).score.reshape(-1, per_face(model.extractors))
    single, retaken, deformed = np.split(scores[:, 1:] - scores[:, :1], [len(CHANGES), len(_CHANGED)], axis=1)
    in_profile = PROFILE in model.extractors
    by_size = dict(zip(_deformed(in_profile), deformed.T, strict=True))
    return {
        "faces": faces,
        "movement": _rms(single),
        "retake": _rms(retaken),
        "changes": {name: _spread(moves) for name, moves in zip(CHANGES, single.T, strict=True)},
        "deformities": {
            name: [{"size": size, **_spread(by_size[name, size])} for size in deformity.sizes]
            for name, deformity in deformities(in_profile).items()
        },
    }


def _spread(moves: np.ndarray) -> dict[str, float]:
    return {"mean": round(float(moves.mean()), 4), "sd": round(float(moves.std(ddof=1)), 4)}


def _rms(moves: np.ndarray) -> float:
    return round(float(np.sqrt(np.mean(moves**2))), 4)
