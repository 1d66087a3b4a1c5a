from django.db import models

from beautyclinic.accounts.models import User
from beautyclinic.assessments.models import Face
from beautyclinic.vault.fields import Sealed, StoredFile


class SketchQuerySet(models.QuerySet["Sketch"]):
    def of_own_face(self) -> "SketchQuerySet":
        """Without those of a face that is no longer picked."""
        picked = models.Q(face__inspection__isnull=False) | models.Q(face__profile_inspection__isnull=False)
        return self.filter(picked).select_related("face__photo__visit__patient")


class Sketch(models.Model):
    """It is no Photo, so nothing that scores, rates or trains can reach it."""

    face = models.ForeignKey(Face, on_delete=models.CASCADE, related_name="sketches")
    moves = Sealed()  # by slider, in millimetres
    picture = StoredFile(max_length=100)
    by = models.ForeignKey(User, on_delete=models.PROTECT)
    at = models.DateTimeField(auto_now_add=True)

    objects = SketchQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
