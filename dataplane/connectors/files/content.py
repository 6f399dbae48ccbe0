"""What the reader of each format gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from dataplane.connectors.base import Batches
from dataplane.connectors.files.window import Window
from dataplane.datatypes import DataType
from dataplane.errors import SourceError


@dataclass(frozen=True)
class Content:
    """One file's table. `read` starts from its first row each time, and gives the columns that it is asked for."""

    columns: Mapping[str, DataType | None]  # None: there is no value that shows a type.
    read: Callable[[Sequence[str]], Batches]
    has_header: bool = True  # Without one, a column that is absent is just empty.
    # The same, without the parts that lie wholly before a window.
    read_window: Callable[[Sequence[str], Window], Batches] | None = None


def unreadable(name: str, kind: str, problem: str, detail: str = "") -> SourceError:
    return SourceError(f"'{name}' cannot be read as {kind}. {problem}", field="file", detail=detail)


def empty_rows_warnings(name: str, count: int) -> list[str]:
    return [f"{count:,} row(s) of '{name}' had only empty cells and were left out."] if count else []
