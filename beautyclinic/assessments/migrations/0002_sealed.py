from django.db import migrations

from beautyclinic.vault.fields import Sealed, SealedBytes, StoredFile
from beautyclinic.vault.sealing import seal


class Migration(migrations.Migration):
    dependencies = [("assessments", "0001_initial"), ("vault", "0002_key")]

    operations = [
        *seal("assessments", "face", mesh=SealedBytes(), fingerprint=SealedBytes()),
        *seal(
            "assessments",
            "assessment",
            score=Sealed(),
            low=Sealed(),
            high=Sealed(),
            distribution=Sealed(),
            regions=Sealed(default=dict),
        ),
        migrations.AlterField("assessment", "heatmap", StoredFile(blank=True, max_length=100)),
        migrations.AlterField("face", "portrait", StoredFile(blank=True, max_length=100)),
        migrations.AlterField("features", "file", StoredFile(max_length=100)),
        migrations.AlterField("inspection", "preview", StoredFile(blank=True, max_length=100)),
        migrations.AlterField("inspection", "thumbnail", StoredFile(blank=True, max_length=100)),
        migrations.AlterField("modelversion", "manifest_file", StoredFile(max_length=100)),
        migrations.AlterField("modelversion", "weights_file", StoredFile(max_length=100)),
    ]
