from django.db import models
from django.utils import timezone


class Erasure(models.Model):
    """All that is left of a patient: the hash of their random key, which only a backup of their record can match."""

    mark = models.CharField(max_length=64, unique=True)
    at = models.DateTimeField(default=timezone.now)
