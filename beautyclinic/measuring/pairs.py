"""Two measured photos of one patient: how they line up, and what changed by more than a retake would."""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from beautyclinic.assessments.analyses import preview_of
from beautyclinic.errors import Damaged
from beautyclinic.measuring.measured import MeasuredFace
from scoring.faces.geometry import Frame
from scoring.faces.views import View
from scoring.images.decode import read_lens
from scoring.images.lens import Lens, comparable_focal_lengths
from scoring.landmarks import morph, uncertainty
from scoring.landmarks.changes import MeasureChange, changes
from scoring.landmarks.measures import MEASURES, measures_of
from scoring.landmarks.profile_names import OUTLINE
from scoring.landmarks.readings import Readout, Withheld
from scoring.landmarks.superimposition import carried_over

_SMILE_MOVES = {"subnasale", "labiale_superius", "labiale_inferius"}
_SMILE_APART = 2  # logits


class Pair:
    """Both frontal, or both in profile."""

    def __init__(self, before: MeasuredFace, after: MeasuredFace) -> None:
        self.before, self.after, self.in_profile = before, after, before.in_profile
        self.both = before, after
        # Two networks put the same point in different places, which would pass for a change.
        self.by_one_network = before.landmarks.network == after.landmarks.network

    @cached_property
    def changes(self) -> dict[str, MeasureChange]:
        if not self.by_one_network:
            return {}
        found = changes(self._readouts[0], self._readouts[1], self.before.landmarks.errors, self._expressions_differ)
        return {name: change for name, change in found.items() if name not in self._incomparable}

    @property
    def withheld(self) -> dict[str, str]:
        """By measurement, why it is not compared."""
        causes = self._readouts[1].withheld | self._readouts[0].withheld if self.by_one_network else {}
        causes |= self._incomparable
        return {name: str(causes[name]()) for name in MEASURES if name in causes}

    @property
    def _incomparable(self) -> dict[str, Withheld]:
        """Of two profiles: what a smile moves, and what rests on a vertical carried over by a hidden forehead."""
        found = {}
        if self.in_profile and "glabella" in self.before.hidden | self.after.hidden and not self.after.setup.midline:
            found["chin_projection"] = Withheld.POINT_HIDDEN
        if self.in_profile and self._expressions_differ:
            moved = (name for name, one in measures_of(View.PROFILE_LEFT).items() if _SMILE_MOVES & set(one.points))
            found |= dict.fromkeys(moved, Withheld.ONE_SMILES)
        return found

    @property
    def differences(self) -> list[str]:
        """In how the two were taken, as codes."""
        before, after = self.both
        found = {
            "pose": not self.in_profile and uncertainty.poses_differ(before.pose, after.pose),
            "expression": self._expressions_differ,
            "sides": self.in_profile and before.photo.view != after.photo.view,
            "focal_length": self._lenses_differ,
        }
        return [code for code, holds in found.items() if holds]

    @property
    def warnings(self) -> list[str]:
        before, after = self.both
        said = [str(uncertainty.PAIR_WARNINGS[code]) for code in self.differences]
        if self.in_profile and "glabella" in before.hidden | after.hidden:
            said.append(_("The forehead is hidden, so the two profiles may be lined up wrongly."))
        if not self.by_one_network:
            said.append(_("Measurements are compared once the active keypoint network has measured both photos."))
        corrected = _("A doctor has corrected the points or the setup in the photo of {visit}.")
        return said + [corrected.format(visit=one.photo.visit) for one in self.both if one.corrections]

    @property
    def outlines(self) -> list[np.ndarray]:
        """Of two profiles, from 0 to 1 across their portraits."""
        window, frames = morph.PROFILE_WINDOW, (self.before.level_frame, self.later_frame)
        found = (
            frame.to_units(np.array([one.points[name] for name in OUTLINE]))
            for one, frame in zip(self.both, frames, strict=True)
        )
        return [(units - window.centre) / window.side * [-1 if frames[0].mirrored else 1, 1] + 0.5 for units in found]

    def portraits(self, size: int) -> tuple[morph.Portrait, morph.Portrait]:
        return self.portrait(False, size), self.portrait(True, size)

    def portrait(self, later: bool, size: int) -> morph.Portrait:
        """Lined up with the other. Raises Damaged."""
        if not (self.in_profile and later):
            return self.both[later].portrait(size)
        made = morph.profile_portrait(preview_of(self.after.photo), self.after.points, self.later_frame, size)
        return made if self.later_frame.mirrored == self.before.level_frame.mirrored else morph.flipped(made)

    @cached_property
    def _readouts(self) -> list[Readout]:
        """The head is taken to be as large in both photos. A scale that was set by hand outranks any other."""
        units, setups = [one.unit for one in self.both], [one.setup for one in self.both]
        if self.in_profile:
            units[1] = self.later_frame.unit
            setups[1] = replace(setups[1], midline=setups[1].midline or self.later_frame.vertical)
        scales = [one.setup.mm_per_pixel for one in self.both]
        scales = scales if any(scales) else [one.readout.mm_per_pixel for one in self.both]
        sizes = [scale * unit for scale, unit in zip(scales, units, strict=True) if scale]
        return [
            one.read_with(replace(setup, mm_per_pixel=float(np.mean(sizes)) / unit if sizes else None))
            for one, setup, unit in zip(self.both, setups, units, strict=True)
        ]

    @cached_property
    def later_frame(self) -> Frame:
        return carried_over(self.before.points, self.after.points, self.before.level_frame)

    @property
    def _expressions_differ(self) -> bool:
        if self.in_profile:
            stated: dict[bool | None, float] = {True: 5, False: -5}
            low, high = sorted(stated.get(one.photo.smiling, one.photo.inspection.smile or 0) for one in self.both)
            return high > 0 and high - low > _SMILE_APART
        return uncertainty.expressions_differ(self.before.pose, self.after.pose)

    @property
    def _lenses_differ(self) -> bool:
        try:
            return uncertainty.lenses_differ(
                *comparable_focal_lengths(*(_lens(one.photo.original) for one in self.both))
            )
        except Damaged:
            return False


@lru_cache(maxsize=256)
def _lens(original: str) -> Lens:
    with default_storage.open(original) as file:
        return read_lens(file)
