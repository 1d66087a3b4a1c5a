from django.db import models

from beautyclinic.accounts.models import User
from beautyclinic.assessments.models import Face
from beautyclinic.vault.fields import Sealed


class Landmarks(models.Model):
    """As the network found them. They belong to the face, so scoring it again leaves them alone."""

    face = models.OneToOneField(Face, primary_key=True, on_delete=models.CASCADE, related_name="landmarks")
    points = Sealed()  # by name, in the preview's pixels
    network = models.CharField(max_length=64)  # its bundle's hash
    errors = models.JSONField()  # that network's held-out error for each measurement
    focal_length = models.FloatField(null=True)


class Correction(models.Model):
    """A doctor's change. The newest for a subject counts, and a reset ends all before it."""

    RESET, SCALE, MIRRORED = "reset", "scale", "mirrored"

    landmarks = models.ForeignKey(Landmarks, on_delete=models.CASCADE, related_name="corrections")
    subject = models.CharField(max_length=30)  # one of the above, or the name of a point
    value = Sealed(null=True)
    by = models.ForeignKey(User, on_delete=models.PROTECT)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
