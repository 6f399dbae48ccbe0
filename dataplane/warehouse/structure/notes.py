"""What a change to a table means, in words and for its watermark and rollbacks."""

from collections.abc import Iterator

from dataplane.definitions import TableDefinition, TableOptions
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.structure.resolving import listed


def changes_key(before: Layout, after: Layout) -> bool:
    return ([c.name for c in before.keys], before.appends) != ([c.name for c in after.keys], after.appends)


def clears_watermark(old: TableDefinition | None, new: TableDefinition, before: Layout, after: Layout) -> bool:
    """Whether rows before the watermark may now hold something that history lacks."""
    return (
        old is None
        or old.load_filter != new.load_filter
        or old.read_options != new.read_options
        or changes_key(before, after)
        or bool({column.name for column in after.loaded} - {column.name for column in before.loaded})
        or ([c.name for c in before.deltas], before.delta_type) != ([c.name for c in after.deltas], after.delta_type)
    )


def column_notes(before: Layout, after: Layout) -> Iterator[str]:
    for old, new in zip(before.columns, after.columns, strict=False):
        if old.source_name != new.source_name:
            yield f"Column '{old.source_name}' is now called '{new.source_name}' at the source."
        if old.type != new.type:
            yield f"Column '{new.source_name}' went from {old.type} to {new.type}."
        if old.retired != new.retired:
            now = "was retired; its history stays" if new.retired else "is loaded again"
            yield f"Column '{new.source_name}' {now}."
    for new in after.columns[len(before.columns) :]:
        yield f"Column '{new.source_name}' ({new.type}) was added."
    seen = {column.name for column in before.shape.columns} | {column.source_name for column in after.columns}
    if left_out := [column.name for column in after.shape.columns if column.name not in seen]:
        yield f"New at the source, but not among this table's chosen columns: {listed(left_out)}."


def describe(old: TableDefinition | None, new: TableDefinition, before: Layout | None, after: Layout) -> list[str]:
    if before is None:
        return [f"Table added, with load type {new.load_type} and {len(after.columns)} columns."]
    notes = list(column_notes(before, after))
    if old is None:
        notes.insert(0, "Table added again; it continues its earlier history.")
    elif edited := [name for name in TableOptions.model_fields if getattr(old, name) != getattr(new, name)]:
        notes.insert(0, f"Settings changed: {', '.join(edited)}.")
    if changes_key(before, after):
        notes.append("Rows are identified differently now, so earlier loads cannot be rolled back.")
    if after.deltas and clears_watermark(old, new, before, after):
        notes.append("The watermark was cleared, so that older rows are fetched too.")
    return notes
