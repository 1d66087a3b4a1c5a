from django.db import models


class KeyFingerprint(models.Model):
    digest = models.CharField(max_length=64)


class LooseFile(models.Model):
    """A file that is being stored or deleted. If a crash leaves it without a row that names it, this says it can go."""

    name = models.CharField(max_length=100, db_index=True)
    settle_at = models.DateTimeField(db_index=True)
