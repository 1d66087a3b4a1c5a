from django.db import models

from beautyclinic.accounts.models import User
from beautyclinic.assessments.models import Face, ModelVersion
from beautyclinic.jobs import services as jobs
from beautyclinic.jobs.models import Job
from beautyclinic.patients.models import Patient


class Run(models.Model):
    class Kind(models.TextChoices):
        RETRAIN = "retrain", "Retraining"
        PRETRAIN = "pretrain", "Pre-training"
        REFIT = "refit", "Refit after a withdrawal"
        KEYPOINTS = "keypoints", "Keypoint training"

    kind = models.CharField(max_length=10, choices=Kind)
    recipe = models.CharField(max_length=50)
    base = models.ForeignKey(ModelVersion, null=True, on_delete=models.PROTECT, related_name="+")
    replaces = models.ForeignKey(ModelVersion, null=True, on_delete=models.PROTECT, related_name="refits")
    options = models.JSONField(default=dict)
    by = models.ForeignKey(User, null=True, on_delete=models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)
    version = models.ForeignKey(ModelVersion, null=True, on_delete=models.PROTECT, related_name="runs")
    report = models.JSONField(null=True)
    files = models.JSONField(default=dict)  # a keypoint run's network and pictures

    @property
    def job(self) -> Job | None:
        return jobs.find("training", self.pk)


class Label(models.Model):
    """One face of a run's snapshot, as the panels had scored it when the run began."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="labels")
    face = models.ForeignKey(Face, on_delete=models.CASCADE, related_name="+")
    patient = models.ForeignKey(Patient, on_delete=models.CASCADE, related_name="+")
    mean = models.FloatField()
    distribution = models.JSONField()
    error_variance = models.FloatField(null=True)


class KeypointFace(models.Model):
    """A patient's face that a keypoint run learned from."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="+")
    face = models.ForeignKey(Face, on_delete=models.CASCADE, related_name="+")
    patient = models.ForeignKey(Patient, on_delete=models.CASCADE, related_name="+")
