from django.db import migrations

import beautyclinic.vault.fields


class Migration(migrations.Migration):
    dependencies = [
        ("panel", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="import",
            name="file",
            field=beautyclinic.vault.fields.StoredFile(blank=True, max_length=100),
        ),
        migrations.AlterField(
            model_name="import",
            name="manifest",
            field=beautyclinic.vault.fields.StoredFile(blank=True, max_length=100),
        ),
    ]
