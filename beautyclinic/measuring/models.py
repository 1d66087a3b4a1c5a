from django.db import models
from django.utils.translation import gettext

from beautyclinic.accounts.models import User
from beautyclinic.assessments.models import Face, Switch, Version
from beautyclinic.vault.fields import Sealed


class KeypointNetwork(Version):
    """Its card is the manifest's `about`. The shipped one has no stored files."""

    @property
    def plain_name(self) -> str:
        return gettext("Keypoint network {number}").format(number=self.pk)

    @property
    def measures(self) -> bool:
        """Only one that finds the named landmarks has an error for each measurement."""
        return bool(self.card["measurement_errors"])


class NetworkActivation(Switch):
    version = models.ForeignKey(KeypointNetwork, on_delete=models.CASCADE, related_name="activations")


class Landmarks(models.Model):
    """As a network found them. Another network replaces them, and the corrections stay."""

    face = models.OneToOneField(Face, primary_key=True, on_delete=models.CASCADE, related_name="landmarks")
    points = Sealed()  # by name, in the preview's pixels
    network = models.CharField(max_length=64)  # its bundle's hash
    errors = models.JSONField()  # that network's held-out error for each measurement


class Correction(models.Model):
    """A doctor's change. The newest for a subject counts. A reset ends all before it, and an undo the last."""

    RESET, UNDO, RULER, MIRRORED, STRAIGHT = "reset", "undo", "ruler", "mirrored", "straight"

    landmarks = models.ForeignKey(Landmarks, on_delete=models.CASCADE, related_name="corrections")
    subject = models.CharField(max_length=30)  # one of the above, or the name of a point
    value = Sealed(null=True)
    by = models.ForeignKey(User, on_delete=models.PROTECT)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]


class Reference(models.Model):
    """The clinic's own usual range for a measure, in place of the published one."""

    measure = models.CharField(max_length=50)
    sex = models.CharField(max_length=10)
    low = models.FloatField()
    high = models.FloatField()
    population = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["measure", "sex"], name="one_reference")]
