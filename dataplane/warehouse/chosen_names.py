"""The names that a user chooses for a new table and its columns. They never change afterwards."""

from collections.abc import Container

from dataplane.definitions import NewTable
from dataplane.errors import Invalid
from dataplane.warehouse import names


def _refuse_unfit(name: str, taken: Container[str], field: str) -> None:
    if names.plain(name) != name or len(name.encode()) > names.MAX_BYTES:
        raise Invalid(
            f"'{name}' cannot be a name in the warehouse. Use up to {names.MAX_BYTES} letters, digits and underscores.",
            field=field,
        )
    if names.match_key(name) in taken:
        raise Invalid(f"The name '{name}' is in use, in some letter case. Choose another.", field=field)


def checked_target(new: NewTable, source: str, columns: Container[str], targets: Container[str]) -> str:
    """The new table's target, once all of its names are fit. `targets` are the match keys of the other tables."""
    target = new.target or names.target_name(source, new.source_schema, new.table, targets)
    _refuse_unfit(target, targets, "target")
    taken = names.reserved_columns(target)
    for column, name in new.column_names.items():
        if column not in columns:
            raise Invalid(f"{new.table} has no column '{column}' to name.", field="column_names")
        _refuse_unfit(name, taken, "column_names")
        taken.add(names.match_key(name))
    return target
