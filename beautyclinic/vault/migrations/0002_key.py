from typing import Any

from django.db import migrations

from beautyclinic.vault import keys


def make_key(apps: Any, editor: Any) -> None:
    keys.ensure(apps.get_model("vault", "KeyFingerprint").objects)


class Migration(migrations.Migration):
    dependencies = [("vault", "0001_initial")]
    operations = [migrations.RunPython(make_key)]
