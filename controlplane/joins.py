"""For the look-ups that every request makes. The ORM takes longer to write such a query than PostgreSQL to run it."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from django.db import connection
from django.db.models import Model


class Join:
    """One row of each model. In `condition`, a table goes by its model's name. No tenant's scope applies."""

    def __init__(self, models: Sequence[type[Model]], condition: str) -> None:
        self._columns = {model: [field.attname for field in model._meta.concrete_fields] for model in models}
        columns = (f'"{model.__name__}"."{name}"' for model, names in self._columns.items() for name in names)
        tables = (f'{model._meta.db_table} "{model.__name__}"' for model in models)
        self._sql = f"SELECT {', '.join(columns)} FROM {', '.join(tables)} WHERE {condition}"

    def first(self, **parameters: str | int) -> list[Any] | None:
        with connection.cursor() as cursor:
            cursor.execute(self._sql, parameters)
            if (row := cursor.fetchone()) is None:
                return None
        values = iter(row)
        return [
            model.from_db(connection.alias, names, list(islice(values, len(names))))
            for model, names in self._columns.items()
        ]
