from django.db import migrations

from beautyclinic.vault.fields import Sealed
from beautyclinic.vault.sealing import seal


class Migration(migrations.Migration):
    dependencies = [("measuring", "0001_initial"), ("vault", "0002_key")]

    operations = [
        *seal("measuring", "landmarks", points=Sealed()),
        *seal("measuring", "correction", value=Sealed(null=True)),
    ]
