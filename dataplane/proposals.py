"""What Yres proposes for a new table, and why."""

import re
from dataclasses import dataclass
from typing import Any

from dataplane.datatypes import Kind
from dataplane.definitions import NEED_DELTA, LoadType
from dataplane.shapes import SourceColumn, TableShape
from dataplane.warehouse.structure.resolving import default_key, listed

LARGE_ROWS, LARGE_BYTES = 10**6, 10**9
_FRAMEWORK_BYTES = 250  # Of a version: its two hashes, its dates and its index entries.
_LONG_KINDS = (Kind.TEXT, Kind.BINARY, Kind.JSON, Kind.JSONB)
_DATED_KINDS = (Kind.TIMESTAMPTZ, Kind.TIMESTAMP, Kind.DATE)

# Whole names only: `password_changed_at` does not move when the rest of its row does.
_STAMP = "(?:sys|system|row|record|dt|date)?(?:last)?(?:{})(?:at|on|when|date|time|stamp|ts|dt|utc|gmt)*"
_CHANGED = re.compile(_STAMP.format("mod|modified|modify|modification|updated?|changed?|edited|write|etl"))
_CREATED = re.compile(_STAMP.format("created?|creation|inserted?|added"))


@dataclass(frozen=True)
class Proposal:
    """`delta_columns` are the ones to use if the load type needs them. `estimated_bytes` is a rough first load."""

    schema: str
    table: str
    load_type: LoadType
    keys: tuple[str, ...]
    delta_columns: tuple[str, ...]
    reasons: tuple[str, ...]
    warnings: tuple[str, ...]
    estimated_rows: int | None
    estimated_bytes: int | None

    def options(self, load_type: LoadType | None = None) -> dict[str, Any]:
        load_type = load_type or self.load_type
        deltas = self.delta_columns if load_type in NEED_DELTA else ()
        return {"load_type": load_type, "keys": self.keys, "delta_columns": deltas}


def _stamp(shape: TableShape, pattern: re.Pattern[str], kinds: tuple[Kind, ...]) -> SourceColumn | None:
    found = [
        column
        for column in shape.columns
        if column.type.kind in kinds
        and not column.type.array
        and pattern.fullmatch(re.sub("[^a-z]", "", column.name.lower()))
    ]
    return min(found, key=lambda c: (len(delta_flaws(shape, c.name)), kinds.index(c.type.kind)), default=None)


def _delta_columns(shape: TableShape) -> tuple[str, ...]:
    if version := next((column for column in shape.columns if column.native_type.lower() == "rowversion"), None):
        return (version.name,)
    if not (changed := _stamp(shape, _CHANGED, _DATED_KINDS)):
        return ()
    created = _stamp(shape, _CREATED, (changed.type.kind,)) if changed.name in shape.hints.often_null else None
    return (changed.name, created.name) if created else (changed.name,)


def delta_flaws(shape: TableShape, column: str) -> list[str]:
    """In a few words each, to stand beside the column."""
    unindexed = shape.hints.indexed is not None and column not in shape.hints.indexed
    return ["not indexed"] * unindexed + ["often NULL"] * (column in shape.hints.often_null)


def _delta_warnings(shape: TableShape, columns: tuple[str, ...]) -> list[str]:
    hints = shape.hints
    warnings = [
        f"'{name}' is not indexed, so the source reads the whole table for each delta load. Ask its owner for an index."
        for name in columns
        if hints.indexed is not None and name not in hints.indexed
    ]
    if set(columns) <= set(hints.often_null):
        warnings.append(f"{listed(columns)} is often NULL, and every delta load reads those rows again.")
    return [*warnings, hints.delta_warning] if hints.delta_warning else warnings


def _source_bytes(shape: TableShape) -> int:
    width = sum(min(c.type.length or 32, 32) if c.type.kind in _LONG_KINDS else 8 for c in shape.columns)
    return shape.hints.estimated_bytes or width * (shape.estimated_rows or 0)


def _key_reason(shape: TableShape, keys: tuple[str, ...]) -> str:
    if not keys:
        return "The source names no key, so whole rows are compared: a changed row is closed and stored as a new one."
    return f"The key is {listed(keys)}, the source's {'primary key' if shape.primary_key else 'unique constraint'}."


def propose(shape: TableShape, load_type: LoadType | None = None) -> Proposal:
    """IMAGE, which also sees deletions, unless size calls for DELTA. With `load_type`, the advice is for that type."""
    keys, deltas, rows = default_key(shape), _delta_columns(shape), shape.estimated_rows
    is_large = (rows or 0) >= LARGE_ROWS or _source_bytes(shape) >= LARGE_BYTES
    lacks = "a key" if not keys else "a column that says when a row changed" if not deltas else ""
    chosen = load_type or (LoadType.DELTA if is_large and not lacks else LoadType.IMAGE)
    reasons, warnings = [_key_reason(shape, keys)], []
    if chosen in NEED_DELTA and lacks:
        warnings.append(f"{chosen} needs {lacks}, and Yres sees none. Add this table by itself to choose one.")
    elif chosen in NEED_DELTA:
        second = f" It is often NULL, so '{deltas[1]}' is the second." if deltas[1:] else ""
        reasons.append(f"The delta column is '{deltas[0]}', which looks like the mark of a row's last change.{second}")
        warnings += _delta_warnings(shape, deltas)
    elif is_large and lacks:
        warnings.append(f"It is large, and every load reads all of it, because DELTA needs {lacks}.")
    if load_type is None:
        reasons.insert(0, _load_type_reason(chosen, rows, is_large))
    size = None if rows is None else _source_bytes(shape) + rows * _FRAMEWORK_BYTES
    return Proposal(shape.schema, shape.table, chosen, keys, deltas, tuple(reasons), tuple(warnings), rows, size)


def _load_type_reason(load_type: LoadType, rows: int | None, is_large: bool) -> str:
    if load_type is LoadType.DELTA:
        return "DELTA, because it is large. Run it as IMAGE now and then, to record deletions too."
    if is_large or rows is None:
        return "IMAGE, which reads every row and so records deletions too."
    return "IMAGE, because it is small enough to read whole, which records deletions too."
