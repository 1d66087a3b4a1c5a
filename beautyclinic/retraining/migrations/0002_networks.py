from django.db import migrations, models

import beautyclinic.vault.fields


class Migration(migrations.Migration):
    dependencies = [
        ("retraining", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="curves",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="run",
            name="expected_seconds",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="restarts",
            field=models.SmallIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="run",
            name="files",
            field=beautyclinic.vault.fields.StoredFiles(default=dict),
        ),
        migrations.AlterField(
            model_name="run",
            name="kind",
            field=models.CharField(
                choices=[
                    ("retrain", "Retraining"),
                    ("pretrain", "Pre-training"),
                    ("refit", "Refit after a withdrawal"),
                    ("keypoints", "Keypoint training"),
                    ("experiment", "Experiment"),
                ],
                max_length=10,
            ),
        ),
    ]
