"""A face's landmarks with the doctor's corrections applied, and what is read from them."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils.translation import gettext

from beautyclinic.assessments.analyses import preview_of
from beautyclinic.assessments.series import Slot, series_of
from beautyclinic.measuring.models import Correction, Landmarks
from beautyclinic.patients.models import Photo
from scoring.faces import quality
from scoring.faces.geometry import Frame
from scoring.faces.views import PROFILES
from scoring.landmarks import morph, uncertainty
from scoring.landmarks.hiding import hidden_points, outside
from scoring.landmarks.measurements import Measurement, Points, Setup, frame_of_profile, measure, scale_from_frontal
from scoring.landmarks.names import NAMES
from scoring.landmarks.profile_names import PROFILE_POINTS
from scoring.landmarks.readings import Reading, Readout, read
from scoring.landmarks.shape_inputs import shape_inputs

MIDLINE = ("midline_top", "midline_bottom")  # in profile, the vertical
RULER = ("ruler_start", "ruler_end")
_EARLIER_SCALE = "scale"  # millimetres a pixel, as release 0.2 stored a ruler
_PROFILE_RULER = np.array([[1.5, 1.0], [1.5, 2.0]])


class MeasuredFace:
    def __init__(self, landmarks: Landmarks) -> None:
        self.landmarks, self.photo, self.in_profile = landmarks, landmarks.face.photo, landmarks.face.in_profile
        self.movable = list(PROFILE_POINTS) if self.in_profile else NAMES
        self.history: list[Correction] = []  # without what has been undone
        for correction in landmarks.corrections.all():
            self.history = self.history[:-1] if correction.subject == Correction.UNDO else [*self.history, correction]
        self.corrections: dict[str, Correction] = {}
        for correction in self.history:
            self.corrections = (
                {} if correction.subject == Correction.RESET else self.corrections | {correction.subject: correction}
            )
        self._set: dict[str, Any] = {subject: correction.value for subject, correction in self.corrections.items()}
        self.points = {name: self._set.get(name, place) for name, place in landmarks.points.items()}
        seen = self.photo.inspection
        unseen = hidden_points(seen.hidden) | outside(landmarks.points, seen.size)
        self.hidden = {name for name in self.movable if name in unseen and name not in self._set}

    @property
    def revision(self) -> int:
        return max((correction.pk for correction in self.landmarks.corrections.all()), default=0)

    @cached_property
    def handles(self) -> dict[str, list[float]]:
        """Everything that can be dragged."""
        plain, reaches = measure(self.points), (-1.7, 1.4) if self.in_profile else (-1.6, 2.3)
        ends = [(plain.origin + plain.down * self.unit * reach).tolist() for reach in reaches]
        midline = {name: self._set.get(name, place) for name, place in zip(MIDLINE, ends, strict=True)}
        return {name: self.points[name] for name in self.movable} | midline | dict(zip(RULER, self.ruler, strict=True))

    @property
    def unit(self) -> float:
        """In pixels: the distance between the pupils, or its like in profile."""
        return frame_of_profile(self.points).unit if self.in_profile else morph.pupil_distance(self.points)

    @cached_property
    def ruler(self) -> list[list[float]]:
        if Correction.RULER in self._set:
            return self._set[Correction.RULER]["ends"]
        if self.in_profile:
            return frame_of_profile(self.landmarks.points).upright.to_picture(_PROFILE_RULER).tolist()
        return [
            self._set.get(end, self.points[pupil]) for end, pupil in zip(RULER, ("pupil_r", "pupil_l"), strict=True)
        ]

    @property
    def ruler_mm(self) -> float | None:
        if Correction.RULER in self._set:
            return self._set[Correction.RULER]["millimetres"]
        return self._set[_EARLIER_SCALE] * math.dist(*self.ruler) if _EARLIER_SCALE in self._set else None

    @cached_property
    def setup(self) -> Setup:
        """What the doctor has set."""
        midline = [self.handles[end] for end in MIDLINE] if any(end in self._set for end in MIDLINE) else None
        mirrored, straight = (bool(self._set.get(flag)) for flag in (Correction.MIRRORED, Correction.STRAIGHT))
        scale = self._set.get(_EARLIER_SCALE)
        if Correction.RULER in self._set:
            scale = self.ruler_mm and self.ruler_mm / math.dist(*self.ruler)
        return Setup(scale, midline, mirrored, straight)

    @cached_property
    def scale(self) -> tuple[float | None, float]:
        """Millimetres a pixel, from a ruler or from the visit's frontal photo, and their relative error."""
        if self.setup.mm_per_pixel or not self.in_profile:
            return self.setup.mm_per_pixel, 0
        frontal = self.frontal
        if frontal and (scale := frontal.readout.mm_per_pixel) and "menton" not in self.hidden | frontal.hidden:
            own = 0 if frontal.setup.mm_per_pixel else uncertainty.iris_error(frontal.landmarks.errors)
            return scale_from_frontal(self.points, frontal.points, scale), math.hypot(
                own, uncertainty.PROFILE_SCALE_ERROR
            )
        return None, 0

    @cached_property
    def frontal(self) -> "MeasuredFace | None":
        """The same visit's, at rest."""
        at_rest = series_of(self.photo.visit.photos.all()).get(self.photo.visit_id, {}).get(Slot.AT_REST, [])[:1]
        return next(iter(measured_faces(Photo.objects.filter(pk__in=at_rest))), None)

    @property
    def scale_note(self) -> str:
        if self.ruler_mm:
            return gettext("The scale is from a ruler of {length:.4g} mm.").format(length=self.ruler_mm)
        if not self.readout.mm_per_pixel:
            return ""
        if self.in_profile:
            return gettext("The scale is from this visit's frontal photo.")
        return gettext("The scale is from the iris, taken as 11.7 mm.")

    @cached_property
    def readout(self) -> Readout:
        return self.read_with(replace(self.setup, mm_per_pixel=self.scale[0]))

    def read_with(self, setup: Setup, points: Points | None = None) -> Readout:
        return read(points or self.points, setup, self.landmarks.errors, self.hidden, self._mesh_turn, self.scale[1])

    @property
    def shape_inputs(self) -> np.ndarray:
        return shape_inputs(self.points, self.setup, self.landmarks.errors, self.hidden, self._mesh_turn)

    @property
    def _mesh_turn(self) -> float:
        return 0 if self.in_profile else self.pose.yaw

    @property
    def measurement(self) -> Measurement:
        """With the figures that are withheld: show `readings`."""
        return self.readout.measurement

    @property
    def readings(self) -> list[Reading]:
        return list(self.readout.readings.values())

    @cached_property
    def pose(self) -> quality.Pose:
        """Of a frontal photo."""
        pose = quality.pose(self.landmarks.face.geometry)
        return replace(pose, yaw=-pose.yaw) if self.setup.mirrored else pose

    @property
    def unit_mm(self) -> float:
        return self.unit * self.measurement.mm_per_pixel

    @property
    def level_frame(self) -> Frame:
        """Of a profile, by its vertical."""
        across, down = self.measurement.down
        return replace(frame_of_profile(self.points), roll=float(np.arctan2(-across, down)))

    def portrait(self, size: int) -> morph.Portrait:
        if self.in_profile:
            return morph.profile_portrait(preview_of(self.photo), self.points, self.level_frame, size)
        return morph.portrait(preview_of(self.photo), self.points, self.setup, size)

    @property
    def is_a_face(self) -> bool:
        with np.errstate(all="ignore"):
            measured = measure(self.points, self.setup)
            upright = measured.down @ measure(self.points).down > 0.8
        plausible = 35 < self.unit * measured.mm_per_pixel < 100
        if self.in_profile:  # the nose says which way it faces
            plausible &= frame_of_profile(self.points).mirrored == frame_of_profile(self.landmarks.points).mirrored
        return bool(np.isfinite(list(measured.values.values())).all() and upright and plausible)


def measured_faces(photos: QuerySet[Photo]) -> list[MeasuredFace]:
    inspected = Photo.objects.filter(pk__in=photos.values("pk"), inspection__preview__gt="")
    profiles = inspected.filter(view__in=PROFILES, inspection__refusal="").values_list("inspection__profile", flat=True)
    found = Landmarks.objects.filter(
        pk__in=[*inspected.frontal().values_list("inspection__face", flat=True), *profiles]
    )
    return [
        MeasuredFace(one)
        for one in found.order_by("face__photo")
        .select_related("face__photo__visit__patient", "face__photo__inspection")
        .prefetch_related("corrections__by")
    ]


def measured_face_of(photo: Photo) -> MeasuredFace | None:
    return next(iter(measured_faces(Photo.objects.filter(pk=photo.pk))), None)
