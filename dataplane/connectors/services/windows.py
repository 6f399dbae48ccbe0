"""What a service's window cannot say."""

from collections.abc import Sequence

from dataplane.connectors.base import Wanted
from dataplane.datatypes import Kind
from dataplane.errors import Invalid


def refuse_date_beside_timestamp(deltas: Sequence[Wanted], language: str) -> None:
    """The window has one start, and these languages cast nothing."""
    if any(d.column.type.kind is Kind.DATE for d in deltas) and any(d.stored.kind is not Kind.DATE for d in deltas):
        raise Invalid(
            f"{language} cannot compare a date with a timestamp. Choose delta columns of one type, stored as that.",
            field="delta_columns",
        )
