import numpy as np
from django.db import models
from django.utils.translation import gettext

from beautyclinic.accounts.models import User
from beautyclinic.patients.models import Photo
from beautyclinic.text import JsonWithMessages, MessageField
from beautyclinic.vault.fields import Sealed, SealedBytes, StoredFile
from scoring.faces import geometry
from scoring.faces.fingerprint import of_file
from scoring.faces.views import PROFILES, View
from scoring.findings import WARNINGS
from scoring.models.shape import ShapeTerm
from scoring.models.targets import MAIN, Target
from scoring.sighting.parts import Part
from scoring.sighting.recognition import Sighting
from scoring.text import Message


class Version(models.Model):
    """Of a scoring model or a keypoint network."""

    name = models.CharField(max_length=100, unique=True)
    sha256 = models.CharField(max_length=64, unique=True)
    manifest_file = StoredFile(max_length=100)
    weights_file = StoredFile(max_length=100)
    card = JsonWithMessages()  # a copy of the bundle's, so that pages need not open the bundle
    withdrawn = models.BooleanField(default=False)  # it was fitted on somebody who may no longer be used
    withdrawn_at = models.DateTimeField(null=True)
    withdrawn_because = MessageField(blank=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Switch(models.Model):
    """The newest names the active version, so a switch is one insert and the history is kept."""

    at = models.DateTimeField(auto_now_add=True)
    by = models.ForeignKey(User, null=True, on_delete=models.PROTECT)
    cause = MessageField(blank=True, default="")  # where the site switched by itself

    class Meta:
        abstract = True


class ModelVersion(Version):
    parent = models.ForeignKey("self", null=True, on_delete=models.PROTECT, related_name="children")
    question = models.CharField(max_length=50, default=MAIN.question)
    view = models.CharField(max_length=10, default=MAIN.view)

    @property
    def plain_name(self) -> str:
        """For pages. Commands, exports and the audit log use its name, which holds its hash."""
        if self.card.get("clinic_panel"):
            return gettext("Clinic model {number}").format(number=self.pk)
        named = (
            gettext("London model {number}") if self.card.get("source") == "london" else gettext("Base model {number}")
        )
        return named.format(number=self.pk)

    @property
    def target(self) -> Target:
        return Target(self.question, self.view)

    @property
    def shape_term(self) -> ShapeTerm | None:
        """A model that has one was also fitted to be steady."""
        return ShapeTerm(**self.card["shape"]) if self.card.get("shape") else None


class Activation(Switch):
    version = models.ForeignKey(ModelVersion, on_delete=models.CASCADE, related_name="activations")
    off = models.BooleanField(default=False)  # its question and view are to have no model


class Face(models.Model):
    """A face that passed the quality checks."""

    photo = models.ForeignKey(Photo, on_delete=models.CASCADE, related_name="faces")
    index = models.SmallIntegerField()  # among the photo's candidates
    in_profile = models.BooleanField(default=False)  # then it has no mesh, fingerprint or portrait
    mesh = SealedBytes()  # float64, in the decoded picture's pixels
    warnings = models.JSONField(default=list)
    fingerprint = SealedBytes()
    portrait = StoredFile(max_length=100, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["photo", "index", "in_profile"], name="one_row_per_head")]

    @property
    def geometry(self) -> geometry.Face:
        return geometry.Face(np.frombuffer(self.mesh, "<f8").reshape(-1, 3))

    @property
    def photo_print(self) -> np.ndarray:
        """Knows its photo again. A profile's knows only the very same file."""
        return of_file(self.photo.sha256) if self.in_profile else np.frombuffer(self.fingerprint, np.uint8)

    @property
    def patient_key(self) -> str:
        return self.photo.visit.patient.key.hex


class Inspection(models.Model):
    """What the worker saw in a photo."""

    photo = models.OneToOneField(Photo, primary_key=True, on_delete=models.CASCADE, related_name="inspection")
    preview = StoredFile(max_length=100, blank=True)
    thumbnail = StoredFile(max_length=100, blank=True)
    size = models.JSONField(default=list)  # width and height of the preview
    candidates = models.JSONField(default=list)  # each face's box in the preview
    picked = models.SmallIntegerField(null=True)  # by the doctor
    face = models.OneToOneField(Face, null=True, on_delete=models.SET_NULL, related_name="inspection")
    profile = models.OneToOneField(Face, null=True, on_delete=models.SET_NULL, related_name="profile_inspection")
    refusal = models.CharField(max_length=30, blank=True)
    warnings = models.JSONField(default=list)  # of a side view; a frontal face has its own
    seen_view = models.CharField(max_length=20, blank=True)  # blank until it has been looked for
    smile = models.FloatField(null=True)  # in logits
    frame = Sealed(null=True)  # of the head: x, y, unit, roll, mirrored
    hidden = models.JSONField(default=list)  # parts of the head
    ruled_out = models.BooleanField(default=False)  # as a frontal photo, whatever view it is filed under

    @property
    def sighting(self) -> Sighting:
        frame = self.frame and geometry.Frame(np.array(self.frame[:2]), *self.frame[2:])
        return Sighting(View(self.seen_view), frame, self.smile or 0, frozenset(map(Part, self.hidden)))

    @property
    def warning_messages(self) -> list[str]:
        return [str(WARNINGS[code]) for code in self.warnings]

    @property
    def refusal_message(self) -> str:
        return str(Message(self.refusal)) if self.refusal else ""


class Features(models.Model):
    face = models.ForeignKey(Face, on_delete=models.CASCADE, related_name="features")
    extractor = models.CharField(max_length=64)
    file = StoredFile(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["face", "extractor"], name="features_once")]


def is_scorable(face: str) -> models.Q:
    """The face at this path is the patient's, in an adult's photo that still counts as of its view."""
    adults = Photo.objects.of_adults()
    frontal, profiles = adults.frontal(), adults.filter(view__in=PROFILES, inspection__refusal="")
    return models.Q(frontal.including(face, "inspection__face")) | models.Q(
        profiles.including(face, "inspection__profile")
    )


class AssessmentQuerySet(models.QuerySet["Assessment"]):
    def current(self) -> "AssessmentQuerySet":
        return self.filter(is_scorable("face"))


class Assessment(models.Model):
    """One model's score. The heatmap is added later, and the shape term follows the face's points."""

    face = models.ForeignKey(Face, on_delete=models.CASCADE, related_name="assessments")
    version = models.ForeignKey(ModelVersion, on_delete=models.PROTECT, related_name="assessments")
    score = Sealed()
    low = Sealed()
    high = Sealed()
    distribution = Sealed()
    warnings = models.JSONField()
    trained_on = models.BooleanField()  # the model, or its base, was fitted on this photo or this patient
    heatmap = StoredFile(max_length=100, blank=True)
    regions = Sealed(default=dict)  # shares of the heatmap
    contributions = Sealed(null=True)  # in points, where the heatmap is signed
    shape = Sealed(null=True)
    appearance = Sealed(null=True)
    asymmetry = Sealed(null=True)  # what the shape term was given
    created_at = models.DateTimeField(auto_now_add=True)

    objects = AssessmentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["face", "version"], name="exactly_one_result")]

    @staticmethod
    def storable(asymmetry: np.ndarray) -> list[float | None]:
        return [None if np.isnan(value) else float(value) for value in asymmetry]

    @property
    def asymmetry_array(self) -> np.ndarray:
        return np.array(self.asymmetry, np.float32)

    @property
    def half_width(self) -> float:
        return max(self.high - self.score, self.score - self.low)

    @property
    def own_warning_messages(self) -> list[str]:
        """Without those about the photo, which all of its scores share."""
        return [str(WARNINGS[code]) for code in self.warnings if code in ("unfamiliar_face", "shape_unmeasured")]

    @property
    def warning_messages(self) -> list[str]:
        return [str(WARNINGS[code]) for code in self.warnings]
