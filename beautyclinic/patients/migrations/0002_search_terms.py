from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import beautyclinic.vault.fields
from beautyclinic.patients import search


def index_patients(apps: Any, editor: Any) -> None:
    patients, terms = apps.get_model("patients", "Patient"), apps.get_model("patients", "SearchTerm")
    for pk, text in list(patients.objects.values_list("pk", "search_text")):
        terms.objects.bulk_create(terms(patient_id=pk, term=term) for term in search.terms(text))


class Migration(migrations.Migration):
    dependencies = [
        ("patients", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="photo",
            name="original",
            field=beautyclinic.vault.fields.StoredFile(max_length=100),
        ),
        migrations.CreateModel(
            name="SearchTerm",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("term", models.CharField(max_length=8)),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="search_terms", to="patients.patient"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["term", "patient"], name="search_by_term")],
            },
        ),
        migrations.AlterField("visit", "procedure", models.CharField(blank=True, db_index=True, max_length=200)),
        migrations.RunPython(index_patients),
    ]
