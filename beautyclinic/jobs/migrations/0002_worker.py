from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=120, unique=True)),
                ("queue", models.CharField(max_length=20)),
                ("device", models.CharField(blank=True, max_length=200)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
    ]
