"""A source's type mappings: how a column is stored if its table does not say."""

import re
from collections.abc import Iterable, Mapping

from dataplane.datatypes import TEXT, DataType
from dataplane.errors import Invalid
from dataplane.shapes import SourceColumn

Mappings = Mapping[str, DataType]


def accepts(stored: DataType, source: DataType) -> bool:
    return stored == TEXT or stored.holds(source)


def type_name(column: SourceColumn) -> str:
    return (column.native_type or str(column.type)).lower()


def without_size(name: str) -> str:
    return re.sub(r"\s*\(.*?\)", "", name)


def _asked_for(mappings: Mappings, column: SourceColumn) -> DataType | None:
    name = type_name(column)
    return mappings.get(name) or mappings.get(without_size(name))


def mapped(mappings: Mappings, column: SourceColumn) -> DataType | None:
    """None without a mapping, and where it would lose something."""
    wanted = _asked_for(mappings, column)
    return wanted if wanted and accepts(wanted, column.type) else None


def refuse_unknown(names: Iterable[str], columns: Iterable[SourceColumn]) -> None:
    """A misspelt name would do nothing. Before any column is known, every name passes."""
    known = {name for column in columns for name in (type_name(column), without_size(type_name(column)))}
    if known and (unknown := sorted(set(names) - known)):
        raise Invalid(
            f"The source has no column of the type '{unknown[0]}'. Its types are "
            f"{', '.join(sorted(set(map(without_size, known))))}. If it is new, refresh the metadata.",
            field="type_mappings",
        )


def refuse_lossy(mappings: Mappings, columns: Iterable[SourceColumn]) -> None:
    for column in columns:
        if (wanted := _asked_for(mappings, column)) and not mapped(mappings, column):
            raise Invalid(
                f"{type_name(column)} cannot be stored as {wanted}, which does not hold every {column.type} value. "
                "Choose a wider type, or text.",
                field="type_mappings",
            )
