"""The ways of turning a face into features. Bundles and stored features name them, so none may change or go."""

import hashlib
from dataclasses import asdict, dataclass

import numpy as np

from scoring.faces.crops import PROFILE_CROP, STANDARD_CROP, Crop
from scoring.faces.geometry import Face, Frame, Window
from scoring.trunk import runtimes
from scoring.trunk.specs import SIGLIP_BASE, SIGLIP_LARGE, TrunkSpec

Features = dict[str, np.ndarray]  # by extractor; one face's, or many faces' stacked
PIXELS, PIXELS_SIZE = "pixels", 224
PROFILE = "profile"


@dataclass(frozen=True)
class Extractor:
    crop: Crop | Window  # a window is on a head in profile
    trunk: TrunkSpec | None  # without one, the crop itself, for the networks that are trained end to end
    preprocessing: int = 1  # which way of decoding and aligning it assumes

    @property
    def in_profile(self) -> bool:
        return isinstance(self.crop, Window)

    @property
    def crop_settings(self) -> dict[str, float]:
        return self.crop._asdict() if isinstance(self.crop, Window) else asdict(self.crop)

    @property
    def size(self) -> int:
        return self.trunk.size if self.trunk else PIXELS_SIZE

    @property
    def shape(self) -> tuple[int, ...]:
        return self.trunk.shape if self.trunk else (self.size, self.size, 3)

    @property
    def key(self) -> str:
        """A hash of all that its output depends on."""
        cut = (self.preprocessing, self.size, *self.crop_settings.values())
        recipe = (self.trunk.digest, *cut) if self.trunk else (PIXELS, *cut[:-1])
        return hashlib.sha256(repr(recipe).encode()).hexdigest()

    def cut(self, pixels: np.ndarray, head: Face | Frame) -> np.ndarray:
        """A profile has a frame, and no mesh."""
        return self.crop.cut(pixels, head, self.size)  # type: ignore[arg-type]

    def of_cuts(self, cuts: np.ndarray) -> np.ndarray:
        return runtimes.runtime(self.trunk).features(cuts) if self.trunk else cuts


STANDARD = Extractor(STANDARD_CROP, SIGLIP_BASE)
EXTRACTORS = {
    "standard": STANDARD,
    "tight-mirrored": Extractor(Crop(3.0, 0.36, mirrored=True), SIGLIP_BASE),
    "large": Extractor(STANDARD_CROP, SIGLIP_LARGE),
    PROFILE: Extractor(PROFILE_CROP, SIGLIP_BASE),
    PIXELS: Extractor(STANDARD_CROP, None),
}


def trunk_of(extractor: str) -> TrunkSpec:
    spec = EXTRACTORS[extractor].trunk
    assert spec
    return spec


def pooled_row(rows: int) -> int:
    return rows // 2


def rows_of(part: str, rows: int) -> slice:
    """Of a trunk's features. The pooled output belongs to both halves."""
    return {"all": slice(None), "whole crop": slice(pooled_row(rows) + 1), "face": slice(pooled_row(rows), None)}[part]


def take(features: Features, rows: np.ndarray | slice) -> Features:
    return {name: stacked[rows] for name, stacked in features.items()}


def batch_of_one(features: Features) -> Features:
    return {name: one[None] for name, one in features.items()}
