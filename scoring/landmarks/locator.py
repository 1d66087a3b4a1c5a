"""A trained keypoint network: storing it, loading it, and finding points with it."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from scoring.errors import BundleError
from scoring.faces.geometry import Frame, Window, profile_frame
from scoring.faces.pyramid import Pyramid
from scoring.landmarks import unet
from scoring.landmarks.names import NAMES
from scoring.landmarks.profile_names import PROFILE_NAMES
from scoring.landmarks.windows import PROFILE_WINDOWS, SIZE, WINDOWS, standardised
from scoring.messages import Says
from scoring.model_files import ModelFiles
from scoring.text import from_record, to_record

FORMAT = 1
SHIPPED = Path(__file__).with_name("shipped")
SHIPPED_PROFILE = Path(__file__).with_name("shipped_profile")
ZOOMS = (0.96, 1.05)  # two looks, averaged


@dataclass(frozen=True)
class Layout:
    network: str
    names: list[str]
    windows: list[int]  # for each point
    opposites: list[int] | None  # each point's mirror image; None where the set is not symmetric
    about: dict[str, Any] = field(default_factory=dict)  # data, licence, budget and held-out errors
    chin_sides_share: float = 0  # in the menton's place across: one point on a smooth curve is ill defined

    @property
    def of_profiles(self) -> bool:
        return self.names == PROFILE_NAMES

    @property
    def every_window(self) -> tuple[Window, ...]:
        return PROFILE_WINDOWS if self.of_profiles else WINDOWS


class Locator:
    """Without tensors it is new, and follows its `network` as that is trained."""

    def __init__(self, layout: Layout, tensors: dict[str, np.ndarray] | None = None) -> None:
        self.layout, self._weights = layout, [tensors[name] for name in sorted(tensors)] if tensors else []
        self._used = sorted(set(layout.windows))

    @cached_property
    def network(self) -> Any:
        """In Keras."""
        from scoring.landmarks.networks import NETWORKS

        network = NETWORKS[self.layout.network](len(self.layout.names))
        if self._weights:
            network.set_weights(self._weights)
        return network

    @cached_property
    def _find(self) -> Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
        if self._weights and self.layout.network == unet.NAME:
            from scoring.landmarks.cpu_unet import CpuUnet

            return CpuUnet(self._weights, len(self.layout.names), len(self._used) * (2 if self.layout.opposites else 1))
        from scoring.backend import tf

        network = self.network
        run = tf.function(lambda crops: tf.nest.flatten(network(crops, training=False))[0])
        return lambda crops, rows, points: run(crops).numpy()[rows, points]

    def in_face_units(self, pixels: np.ndarray, frame: Frame) -> np.ndarray:
        picture = Pyramid(pixels)
        found = np.mean([self._at_zoom(picture, frame, zoom) for zoom in ZOOMS], axis=0)
        if share := self.layout.chin_sides_share:
            menton, *sides = map(self.layout.names.index, ("menton", "chin_r", "chin_l"))
            found[menton, 0] += share * (found[sides, 0].mean() - found[menton, 0])
        return found

    def _at_zoom(self, picture: Pyramid, frame: Frame, zoom: float) -> np.ndarray:
        """From the front, the mean of the photo and its mirror image, so that the network favours neither side."""
        layout, used = self.layout, self._used
        zoomed = [window._replace(side=window.side * zoom) for window in layout.every_window]
        crops = standardised(np.stack([picture.through(zoomed[window], frame, SIZE) for window in used]))
        rows, points = np.array([used.index(window) for window in layout.windows]), np.arange(len(layout.names))
        if layout.opposites:
            both = np.concatenate([crops, crops[:, :, ::-1]])
            plain, mirrored = np.split(
                self._find(both, np.r_[rows, len(used) + rows], np.r_[points, layout.opposites]), 2
            )
            within = (plain + mirrored * [-1, 1]) / 2
        else:
            within = self._find(crops, rows, points)
        own = [zoomed[window] for window in layout.windows]
        return within * [[window.side] for window in own] + [window.centre for window in own]

    def locate(self, pixels: np.ndarray, frame: Frame) -> dict[str, list[float]]:
        names = self.layout.names
        found = frame.to_picture(self.in_face_units(pixels, frame))
        if self.layout.of_profiles:  # their first frame is rough
            frame = profile_frame(found[names.index("nasion")], found[names.index("stomion")], frame.mirrored)
            found = frame.to_picture(self.in_face_units(pixels, frame))
        return dict(zip(names, found.round(2).tolist(), strict=True))

    def pack(self) -> ModelFiles:
        weights = save({f"{index:03}": tensor for index, tensor in enumerate(self.network.get_weights())})
        manifest = {"format": FORMAT, **asdict(self.layout), "weights_sha256": hashlib.sha256(weights).hexdigest()}
        return ModelFiles(json.dumps(manifest, indent=1, default=to_record).encode() + b"\n", weights)


def read_layout(packed: ModelFiles) -> Layout:
    manifest = json.loads(packed.manifest, object_hook=from_record)
    if manifest.pop("format") != FORMAT or manifest.pop("weights_sha256") != hashlib.sha256(packed.weights).hexdigest():
        raise BundleError(Says.KEYPOINTS_DAMAGED())
    return Layout(**manifest)


def named_folder() -> Path | None:
    return Path(folder) if (folder := os.environ.get("BEAUTYCLINIC_KEYPOINTS")) else None


@cache
def read_network(folder: Path) -> ModelFiles:
    """One that can measure."""
    try:
        packed = ModelFiles.read(folder)
        names = read_layout(packed).names
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BundleError(Says.KEYPOINTS_ABSENT(folder=folder)) from error
    if names != NAMES:
        raise BundleError(Says.KEYPOINTS_UNNAMED(folder=folder))
    return packed


@lru_cache(maxsize=1)
def opened(packed: ModelFiles) -> Locator:
    return Locator(read_layout(packed), load(packed.weights))


def locator() -> Locator:
    """Outside a clinic: the network in the named folder, or the shipped one."""
    return opened(read_network(named_folder() or SHIPPED))


@cache
def profile_network() -> ModelFiles:
    return ModelFiles.read(SHIPPED_PROFILE)


@cache
def profile_locator() -> Locator:
    return Locator(read_layout(profile_network()), load(profile_network().weights))
