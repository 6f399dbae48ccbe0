"""The SOQL that extracts an object."""

from collections.abc import Sequence

from dataplane.connectors.base import WINDOW_SECOND, WINDOW_START, Scripts, TableRef, Wanted
from dataplane.connectors.services.windows import refuse_date_beside_timestamp
from dataplane.datatypes import Kind


def build(table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
    select = f"SELECT {', '.join(wanted.column.name for wanted in columns)} FROM {table.table}"
    deltas = [wanted for wanted in columns if wanted.column.name in delta_columns]
    refuse_date_beside_timestamp(deltas, "SOQL")
    # Salesforce keeps timestamps to the second, and SOQL has no microseconds.
    window = [
        f"{delta.column.name} >= {f'{WINDOW_SECOND}Z' if delta.column.type.kind is Kind.TIMESTAMPTZ else WINDOW_START}"
        for delta in deltas
    ]
    # A needless test for null would keep Salesforce from using the index.
    if deltas and all(delta.column.nullable for delta in deltas):
        window.append(f"({' AND '.join(f'{delta.column.name} = null' for delta in deltas)})")
    return Scripts(select, " OR ".join(window), " WHERE ", " AND ")
