"""The stages from a file to its score, landmarks and heatmap. Commands, workers and training all run these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from scoring.download import ensure_trunks
from scoring.faces import quality
from scoring.faces.detection import find_faces
from scoring.faces.geometry import Face, Frame
from scoring.faces.views import View
from scoring.findings import Defect, UnusablePhoto
from scoring.images.decode import Picture, decode_path
from scoring.landmarks.hiding import hidden_points, outside
from scoring.landmarks.locator import Locator, locator, profile_locator
from scoring.landmarks.measurements import Setup
from scoring.landmarks.shape_inputs import shape_inputs
from scoring.models.heatmap import Heatmap
from scoring.models.scorer import Result, Scorer
from scoring.models.shape import SHAPE
from scoring.sighting import probes
from scoring.sighting.parts import Part
from scoring.sighting.recognition import Sighting, recognise
from scoring.trunk.extractors import EXTRACTORS, PROFILE, STANDARD, Features
from scoring.trunk.looks import Look
from scoring.trunk.runtimes import runtime

T = TypeVar("T")


@dataclass(frozen=True)
class Stage(Generic[T]):
    name: str
    work: Callable[["Analysis"], T]


@dataclass
class Analysis:
    """One photo. `analysis[STAGE]` runs that stage and those that it needs, each once; any may raise UnusablePhoto.

    Assigning to it gives a stage's result from elsewhere, such as a database, and spares the stages before it.
    """

    read: Callable[[], Picture]
    model: Scorer | None = None
    picked: int | None = None  # which of the candidates is the patient's
    extractors: Sequence[str] = ()  # wanted besides the model's
    keypoints: Callable[[], Locator] = locator
    extracted: Features = field(default_factory=dict)
    look: Look | None = None  # at the standard crop
    _results: dict[Stage[Any], Any] = field(default_factory=dict)

    @classmethod
    def of_file(cls, path: Path, model: Scorer | None = None) -> "Analysis":
        return cls(partial(decode_path, path), model)

    def __getitem__(self, stage: Stage[T]) -> T:
        self.run(stage)
        return self._results[stage]

    def __setitem__(self, stage: Stage[T], result: T) -> None:
        self._results[stage] = result

    def __contains__(self, stage: Stage[Any]) -> bool:
        return stage in self._results

    def run(self, stage: Stage[Any]) -> None:
        if stage not in self:
            self[stage] = stage.work(self)

    @property
    def pixels(self) -> np.ndarray:
        return self[PICTURE].pixels

    @property
    def wanted_extractors(self) -> set[str]:
        return {*self.extractors, *(self.model.extractors if self.model else ())}

    @property
    def in_profile(self) -> bool:
        """Which view its extractors take it for."""
        return PROFILE in self.wanted_extractors

    @property
    def likeliest_face(self) -> Face | None:
        """The patient's, or the largest until one is picked."""
        if FACE in self:
            return self[FACE]
        faces = self[CANDIDATES]
        return (
            faces[self.picked]
            if faces and self.picked is not None
            else max(faces, key=lambda face: face.unit, default=None)
        )


def extract_together(analyses: Sequence[Analysis]) -> None:
    """The features that these still lack, with one pass of a trunk for each extractor."""
    for name, extractor in EXTRACTORS.items():
        if lacking := [one for one in analyses if name in one.wanted_extractors - set(one.extracted)]:
            ensure_trunks([name])
            head: Stage[Any] = PROFILE_FRAME if extractor.in_profile else FACE
            cuts = np.array([extractor.cut(one.pixels, one[head]) for one in lacking])
            for one, features in zip(lacking, extractor.of_cuts(cuts), strict=True):
                one.extracted[name] = features


def look_together(analyses: Sequence[Analysis]) -> None:
    """The one pass of the trunk that gives a face's view and its standard features."""
    lacking = [(one, face) for one in analyses if one.look is None and (face := one.likeliest_face)]
    if lacking:
        looks = runtime(probes.SPEC).looks(np.array([STANDARD.cut(one.pixels, face) for one, face in lacking]))
        for (one, _), look in zip(lacking, looks, strict=True):
            one.look = look
            one.extracted.setdefault("standard", look.features)


def _candidates(analysis: Analysis) -> list[Face]:
    """The faces that could be the patient's, from left to right. One too small to score is background."""
    faces = find_faces(analysis.pixels)
    large = [face for face in faces if face.unit >= quality.MIN_UNIT]
    return sorted(large or faces[:1], key=lambda face: face.box[0])


def _sighting(analysis: Analysis) -> Sighting:
    look_together([analysis])
    return recognise(analysis.pixels, probes.shipped(), analysis.likeliest_face, analysis.look)


def _face(analysis: Analysis) -> Face:
    faces = analysis[CANDIDATES]
    if not faces:
        raise UnusablePhoto(Defect.NO_FACE)
    if len(faces) > 1 and analysis.picked is None:
        raise UnusablePhoto(Defect.SEVERAL_FACES)
    return faces[analysis.picked or 0]


def frontal_defect(seen: Sighting) -> Defect | None:
    """What keeps it from being scored and measured as frontal, however good the photo."""
    if seen.view != View.FRONTAL:
        return Defect.NOT_FRONTAL if seen.frame else Defect.NO_FACE
    return Defect.FACE_COVERED if seen.covered else None


def _warnings(analysis: Analysis) -> list[str]:
    seen = analysis[SIGHTING]
    if (defect := frontal_defect(seen)) == Defect.NOT_FRONTAL:
        raise UnusablePhoto(defect)
    warnings = quality.check(analysis.pixels, analysis[FACE])  # first, since a dark or tiny face looks covered too
    if defect:
        raise UnusablePhoto(defect)
    more = {"eyes_closed": {Part.IRIS_R, Part.IRIS_L}, "partly_hidden": {Part.NOSE, Part.CHIN}}
    return warnings + [code for code, parts in more.items() if seen.hidden & parts and code not in warnings]


def _side_warnings(analysis: Analysis) -> list[str]:
    """Of an oblique photo or a profile."""
    seen = analysis[SIGHTING]
    if seen.view.is_oblique:
        warnings = quality.check_meshed(analysis.pixels, analysis[FACE])
    elif seen.view.is_profile and seen.frame:
        warnings = quality.check_profile(analysis.pixels, seen.frame)
    else:
        raise UnusablePhoto(Defect.NOT_A_PROFILE)
    if seen.covered:
        raise UnusablePhoto(Defect.FACE_COVERED)
    return warnings + ["expression"] * seen.smiling


def _profile_frame(analysis: Analysis) -> Frame:
    seen = analysis[SIGHTING]
    if not (seen.view.is_profile and seen.frame):
        raise UnusablePhoto(Defect.NOT_A_PROFILE)
    analysis.run(SIDE_WARNINGS)
    return seen.frame


def _checked(analysis: Analysis) -> list[str]:
    """Its warnings, unless it is unfit for the view that is wanted."""
    if analysis.in_profile:
        analysis.run(PROFILE_FRAME)
    return analysis[SIDE_WARNINGS if analysis.in_profile else WARNINGS]


def _features(analysis: Analysis) -> Features:
    _checked(analysis)
    extract_together([analysis])
    return {name: analysis.extracted[name] for name in analysis.wanted_extractors}


def _inputs(analysis: Analysis) -> Features:
    assert analysis.model
    return analysis[FEATURES] | ({SHAPE: analysis[SHAPE_INPUTS]} if analysis.model.shape else {})


def _score(analysis: Analysis) -> Result:
    assert analysis.model
    return analysis.model.assess(_inputs(analysis), _checked(analysis))


def _landmarks(analysis: Analysis) -> dict[str, list[float]]:
    analysis.run(WARNINGS)
    return analysis.keypoints().locate(analysis.pixels, analysis[FACE].frame)


def _profile_landmarks(analysis: Analysis) -> dict[str, list[float]]:
    return profile_locator().locate(analysis.pixels, analysis[PROFILE_FRAME])


def _shape_inputs(analysis: Analysis) -> np.ndarray:
    if analysis.in_profile:
        points, network, turn = analysis[PROFILE_LANDMARKS], profile_locator(), 0.0
    else:
        points, network, turn = analysis[LANDMARKS], analysis.keypoints(), quality.pose(analysis[FACE]).yaw
    hidden = hidden_points(analysis[SIGHTING].hidden) | outside(points, analysis.pixels.shape[1::-1])
    return shape_inputs(points, Setup(), network.layout.about["measurement_errors"], hidden, turn)


def _heatmap(analysis: Analysis) -> Heatmap:
    assert analysis.model
    ensure_trunks(analysis.model.extractors)
    return analysis.model.heatmap(analysis.pixels, analysis[FACE], _inputs(analysis))


PICTURE: Stage[Picture] = Stage("picture", lambda analysis: analysis.read())
CANDIDATES: Stage[list[Face]] = Stage("candidates", _candidates)
SIGHTING: Stage[Sighting] = Stage("sighting", _sighting)
FACE: Stage[Face] = Stage("face", _face)
WARNINGS: Stage[list[str]] = Stage("warnings", _warnings)
SIDE_WARNINGS: Stage[list[str]] = Stage("side warnings", _side_warnings)
PROFILE_FRAME: Stage[Frame] = Stage("profile frame", _profile_frame)
FEATURES: Stage[Features] = Stage("features", _features)
LANDMARKS: Stage[dict[str, list[float]]] = Stage("landmarks", _landmarks)
PROFILE_LANDMARKS: Stage[dict[str, list[float]]] = Stage("profile landmarks", _profile_landmarks)
SHAPE_INPUTS: Stage[np.ndarray] = Stage("shape inputs", _shape_inputs)
SCORE: Stage[Result] = Stage("score", _score)
HEATMAP: Stage[Heatmap] = Stage("heatmap", _heatmap)
# Each reads only those before it.
STAGES: tuple[Stage[Any], ...] = (
    PICTURE,
    CANDIDATES,
    SIGHTING,
    FACE,
    WARNINGS,
    SIDE_WARNINGS,
    PROFILE_FRAME,
    FEATURES,
    LANDMARKS,
    PROFILE_LANDMARKS,
    SHAPE_INPUTS,
    SCORE,
    HEATMAP,
)
