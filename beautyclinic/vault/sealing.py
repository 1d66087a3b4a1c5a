"""For migrations that turn plain columns into sealed ones."""

import json
from typing import Any

from django.db import migrations

from beautyclinic.vault.fields import SealedBytes


def seal(app: str, model_name: str, **fields: Any) -> list[Any]:
    """Only SQLite ever held these columns in plain, and it keeps a value as it is when its column's type changes."""

    def rewrite(apps: Any, editor: Any) -> None:
        model, quote, done = apps.get_model(app, model_name), editor.quote_name, 0
        table, key = quote(model._meta.db_table), quote(model._meta.pk.column)
        query = f"SELECT {key}, {', '.join(map(quote, fields))} FROM {table} WHERE {key} > %s ORDER BY {key} LIMIT 500"
        with editor.connection.cursor() as cursor:
            while True:
                cursor.execute(query, [done])
                if not (rows := cursor.fetchall()):
                    return
                for done, *values in rows:
                    plain = {name: _plain(fields[name], value) for name, value in zip(fields, values, strict=True)}
                    model.objects.filter(pk=done).update(**plain)

    changes = [migrations.AlterField(model_name, name, field) for name, field in fields.items()]
    return [*changes, migrations.RunPython(rewrite)]


def _plain(field: Any, value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) and not isinstance(field, SealedBytes) else value
