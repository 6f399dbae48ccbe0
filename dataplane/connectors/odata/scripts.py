"""The request for an entity set, as the log shows it: `Orders?$select=Id,Total&$filter=(Total gt 0)`."""

from collections.abc import Sequence

from dataplane.connectors.base import WINDOW_START, Scripts, TableRef, Wanted
from dataplane.connectors.odata.types import V2
from dataplane.connectors.services.windows import refuse_date_beside_timestamp
from dataplane.datatypes import FLOATS, Kind
from dataplane.shapes import SourceColumn

_SELECT, _FILTER = "?$select=", "&$filter="
_LONGEST_SELECT = 1500  # Common servers refuse a query string of over 2,048 characters.


def _properties(paths: Sequence[str]) -> list[str]:
    """Version 2 cannot select a part of a complex property."""
    return list(dict.fromkeys(path.partition("/")[0] for path in paths))


def build(table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
    select = ",".join(_properties([wanted.column.name for wanted in columns]))
    deltas = [wanted for wanted in columns if wanted.column.name in delta_columns]
    kinds = {wanted.stored.kind for wanted in deltas}
    refuse_date_beside_timestamp(deltas, "OData")
    window = [f"{wanted.column.name} ge {_start(wanted.column, kinds)}" for wanted in deltas]
    if deltas and all(wanted.column.nullable for wanted in deltas):
        window.append(" and ".join(f"{wanted.column.name} eq null" for wanted in deltas))
    select = select if len(select) <= _LONGEST_SELECT else "*"
    return Scripts(table.table + _SELECT + select, " or ".join(window), _FILTER, " and ")


def _start(column: SourceColumn, kinds: set[Kind]) -> str:
    if not column.native_type.endswith(V2):
        return WINDOW_START
    if column.type.kind is Kind.TIMESTAMP:
        return f"datetime'{WINDOW_START}'"
    if column.type.kind is Kind.TIMESTAMPTZ:
        return f"datetimeoffset'{WINDOW_START}'"
    if kinds & set(FLOATS):
        return f"{WINDOW_START}d"
    return WINDOW_START + ("M" if Kind.DECIMAL in kinds else "L" if Kind.BIGINT in kinds else "")


def query_of(script: str, key: Sequence[str]) -> dict[str, str]:
    """Paging needs the key, whether or not it is loaded."""
    head, _, condition = script.partition(_FILTER)
    selected = head.partition(_SELECT)[2].split(",")
    select = "" if selected == ["*"] else ",".join(_properties([*selected, *key]))
    return {name: value for name, value in (("$select", select), ("$filter", condition)) if value}
