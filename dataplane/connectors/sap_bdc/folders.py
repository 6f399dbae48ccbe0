"""Which files make a table, and what their folders' names say about their rows."""

from collections.abc import Iterable
from datetime import date, datetime
from urllib.parse import unquote

from dataplane.errors import SourceError
from dataplane.storage import StoredFile

ETL_DATE = "ETL_DATE"
_NULL = "__HIVE_DEFAULT_PARTITION__"


def by_table(files: Iterable[StoredFile]) -> dict[str, list[StoredFile]]:
    tables: dict[str, list[StoredFile]] = {}
    for file in files:
        table, slash, _ = file.name.partition("/")
        if slash and not table.startswith("."):
            tables.setdefault(table, []).append(file)
    return tables


def parquet_files(files: Iterable[StoredFile]) -> list[StoredFile]:
    """Without what writers keep beside the data, such as `_temporary/`."""
    return [
        file
        for file in files
        if file.name.lower().endswith(".parquet")
        and not any(part.startswith(("_", ".")) and "=" not in part for part in file.name.split("/")[1:])
    ]


def is_delta_lake(files: Iterable[StoredFile]) -> bool:
    return any("/_delta_log/" in file.name for file in files)


def partition(file: StoredFile) -> dict[str, str | date | None]:
    """A folder such as `ETL_DATE=2025-01-31` stands for a column."""
    pairs = (map(unquote, folder.split("=", 1)) for folder in file.name.split("/")[1:-1] if "=" in folder)
    return {name: _value(name, text, file) for name, text in pairs}


def _value(name: str, text: str, file: StoredFile) -> str | date | None:
    if text == _NULL:
        return None
    if name != ETL_DATE:
        return text
    try:
        return (date if len(text) <= len("2025-01-31") else datetime).fromisoformat(text)
    except ValueError:
        raise SourceError(
            f"A folder of '{file.name}' gives {ETL_DATE} a value that is no date. Name it like {ETL_DATE}=2025-01-31."
        ) from None
