"""Resolves a table's definition against its source: the rules for keys, new, missing and retyped columns."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import zip_longest

from dataplane.datatypes import NUMBERS, TEXT, DataType, Kind
from dataplane.definitions import NEED_DELTA, NEED_KEY, LoadType, TableDefinition
from dataplane.errors import Conflict, Invalid
from dataplane.records import Drift, TypeChange
from dataplane.shapes import Hints, SourceColumn, TableShape
from dataplane.warehouse import names
from dataplane.warehouse.layout import Column, Era, Layout, has_loaded_since
from dataplane.warehouse.structure.mapping import Mappings, accepts, mapped

MAX_COLUMNS = 1000
_DELTA_FAMILIES = (set(NUMBERS), {Kind.DATE, Kind.TIMESTAMP}, {Kind.DATE, Kind.TIMESTAMPTZ})


@dataclass(frozen=True)
class Circumstances:
    """What a layout depends on besides the definition and the source."""

    schema_his: str
    schema_stage: str
    store: str
    from_file: bool
    before: Layout | None = None
    last_etl_date: datetime | None = None
    last_load: datetime | None = None  # The ETL_Date of the last load that has not been undone.
    mappings: Mappings | None = None


def listed(columns: list[str] | tuple[str, ...]) -> str:
    shown = ", ".join(f"'{name}'" for name in columns[:10])
    return shown if len(columns) <= 10 else f"{shown} and {len(columns) - 10} more"


def default_key(shape: TableShape) -> tuple[str, ...]:
    """The primary key, else a unique constraint; one that allows no NULL is the safer."""
    nullable = {column.name for column in shape.columns if column.nullable}
    return shape.primary_key or min(shape.unique_keys, key=lambda key: bool(nullable & set(key)), default=())


def _renamed(definition: TableDefinition, before: Layout | None) -> list[Column]:
    source_names = {name: source_name for source_name, name in definition.column_names.items()}
    return [
        column.model_copy(update={"source_name": source_names.get(column.name, column.source_name)})
        for column in (before.columns if before else ())
    ]


def _chosen(definition: TableDefinition, name: str) -> bool:
    return not definition.columns or name in (*definition.columns, *definition.keys, *definition.delta_columns)


def drift(definition: TableDefinition, shape: TableShape, before: Layout | None, last_load: datetime | None) -> Drift:
    at_source = {column.name: column.type for column in shape.columns}
    stored = _renamed(definition, before)
    known = {column.source_name for column in stored}
    retyped = []
    for column in stored:
        source, pinned = at_source.get(column.source_name), definition.column_types.get(column.source_name)
        if source is None or not _chosen(definition, column.source_name):
            continue
        follows = source.holds(column.type) or (column.mapped and accepts(column.type, source))
        if not (accepts(pinned, source) if pinned else follows):
            keep_as = next((t for t in (column.type, source) if t.holds(source) and t.holds(column.type)), TEXT)
            retyped.append(TypeChange(column.source_name, column.type, source, keep_as))
    # A column that only a failed or undone load picked up is not missed.
    held = (c for c in stored if not c.retired and (definition.columns or has_loaded_since(c.added_after, last_load)))
    needed = [column.source_name for column in held if _chosen(definition, column.source_name)]
    return Drift(
        missing=tuple(name for name in needed if name not in at_source and name not in definition.retired_columns),
        added=tuple(name for name in at_source if name not in known),
        retyped=tuple(retyped),
    )


def _refuse_drift(definition: TableDefinition, shape: TableShape, before: Layout, last_load: datetime | None) -> None:
    present = {column.name for column in shape.columns}
    if vital := [name for name in (*definition.keys, *definition.delta_columns) if name not in present]:
        raise Conflict(
            f"{before.target}: the source no longer has {listed(vital)}, which the table uses as key or delta column. "
            "Bring it back, map its new name, or choose another column in the table's settings.",
            code="missing_column",
        )
    found = drift(definition, shape, before, last_load)
    if found.missing and definition.missing_columns == "fail":
        news = f" New at the source: {listed(found.added)}." if found.added else ""
        raise Conflict(
            f"{before.target}: the source no longer has {listed(found.missing)}.{news} Map a rename (renamed_columns), "
            "or retire what is gone (retired_columns); its history is kept either way.",
            code="missing_column",
        )
    if found.retyped:
        change = found.retyped[0]
        raise Conflict(
            f"{before.target}: column '{change.column}' is stored as {change.stored}, but is {change.source} at the "
            f"source. Change it back there, or store it as {change.keep_as} (column_types).",
            code="type_changed",
        )


def _stored_type(
    definition: TableDefinition, source: SourceColumn, before: Column | None, mappings: Mappings
) -> DataType:
    pinned = definition.column_types.get(source.name)
    for type_ in (source.type, *([before.type] if before else [])):
        if pinned and not accepts(pinned, type_):
            raise Invalid(
                f"Column '{source.name}' cannot be stored as {pinned}, which does not hold every {type_} value. "
                "Choose a wider type, or text.",
                field="column_types",
            )
    if pinned:
        return pinned
    if (wider := mapped(mappings, source)) and (before is None or accepts(wider, before.type)):
        return wider
    # History is never narrowed when a mapping goes.
    return before.type if before and not source.type.holds(before.type) else source.type


def _columns(
    definition: TableDefinition, shape: TableShape, before: Layout | None, mappings: Mappings
) -> tuple[Column, ...]:
    at_source = {c.name: c for c in shape.columns if _chosen(definition, c.name) or c.name == shape.deleted_flag}
    earlier = {column.source_name: column for column in _renamed(definition, before)}
    name_of = definition.column_names | {source_name: column.name for source_name, column in earlier.items()}
    taken = names.reserved_columns(definition.target) | {names.match_key(name) for name in name_of.values()}
    # Names that need no change go first, so that `margin` keeps its name beside `margin %`.
    for source_name in sorted(at_source.keys() - name_of.keys(), key=lambda name: (names.plain(name) != name, name)):
        name_of[source_name] = names.free_name(names.plain(source_name), source_name, taken)
        taken.add(names.match_key(name_of[source_name]))

    # A load computes with these, so they keep their own types.
    unmapped = (*definition.delta_columns, shape.deleted_flag)
    types = {name: column.type for name, column in earlier.items()} | {
        name: _stored_type(definition, column, earlier.get(name), {} if name in unmapped else mappings)
        for name, column in at_source.items()
    }
    always_tracked = (*definition.keys, *(definition.delta_columns if definition.load_type == "DELTAIMAGE" else ()))
    return tuple(
        Column(
            source_name=name,
            name=name_of[name],
            type=types[name],
            key=name in definition.keys,
            tracked=name in always_tracked or name not in definition.untracked_columns,
            delta=name in definition.delta_columns,
            retired=name not in at_source,
            mapped=name not in definition.column_types and types[name] != at_source[name].type
            if name in at_source
            else earlier[name].mapped,
        )
        for name in earlier | at_source
    )


def _dated(old: Column | None, new: Column, now: datetime) -> Column:
    joins = old is None or (old.retired and not new.retired)
    return new.model_copy(
        update={
            "added_after": old.added_after if old and not joins else now,
            "tracked_after": old.tracked_after if old and not joins and (old.tracked or not new.tracked) else now,
        }
    )


def _refuse_unloadable(definition: TableDefinition, layout: Layout) -> None:
    load_type = definition.load_type
    if load_type in NEED_KEY and not layout.keys:
        raise Invalid(
            f"{load_type} needs a key, and {definition.table} has none. Choose its key columns (keys), or use IMAGE, "
            "RELOAD, OVERWRITE or ADDITIONAL.",
            field="keys",
        )
    if load_type in NEED_DELTA and not layout.deltas:
        raise Invalid(
            f"{load_type} needs a delta column: a date, timestamp or number that rises when a row changes.",
            field="delta_columns",
        )
    kinds = {column.type.kind for column in layout.deltas}
    if any(c.type.array for c in layout.deltas) or not any(kinds <= family for family in _DELTA_FAMILIES):
        described = " and ".join(f"'{column.source_name}' is {column.type}" for column in layout.deltas)
        raise Invalid(
            f"A delta column is a date, timestamp or number, and two must be of one kind, but {described}.",
            field="delta_columns",
        )
    if not layout.tracked:
        raise Invalid("At least one column must be loaded and tracked.", field="untracked_columns")
    if len(layout.columns) > MAX_COLUMNS:
        raise Invalid(f"A table holds at most {MAX_COLUMNS} columns. Choose the ones to load.", field="columns")


def refuse_unknown_columns(
    definition: TableDefinition, shape: TableShape, before: Layout | None, accepted: TableDefinition | None = None
) -> None:
    """For what a user has just typed. A load is more lenient, since columns come and go."""
    present = [column.name for column in shape.columns]
    known = {*present, *(column.source_name for column in _renamed(definition, before))}
    for field in ("keys", "columns", "untracked_columns", "delta_columns", "retired_columns", "column_types"):
        allowed = set(present) if field in ("keys", "delta_columns") else {*known, *getattr(accepted, field, ())}
        if unknown := [name for name in getattr(definition, field) if name not in allowed]:
            raise Invalid(
                f"{definition.table} has no column {listed(unknown)}. Its columns are {listed(present)}.", field=field
            )


def resolve(definition: TableDefinition, shape: TableShape, circumstances: Circumstances) -> Layout:
    """The layout that this definition needs. It keeps every column of the one before, under the same name."""
    before = circumstances.before
    if before:
        _refuse_drift(definition, shape, before, circumstances.last_load)
    columns = _columns(definition, shape, before, circumstances.mappings or {})
    if before:
        pairs = zip_longest(before.columns, columns)
        columns = tuple(_dated(old, new, circumstances.last_etl_date or datetime.min) for old, new in pairs)
    eras = before.eras if before else ()
    if before and (until := circumstances.last_etl_date) and not (eras and eras[-1].until == until):
        loaded = frozenset(column.name for column in before.loaded)
        if loaded != {column.name for column in columns if not column.retired}:
            eras = (*eras, Era(until=until, columns=loaded))
    required = {column.name for column in shape.columns if not column.nullable}
    key = set(definition.keys)
    layout = Layout(
        target=definition.target,
        schema_his=definition.schema_his or circumstances.schema_his,
        schema_stage=definition.schema_stage or circumstances.schema_stage,
        columns=columns,
        shape=replace(shape, estimated_rows=None, hints=Hints()),
        eras=eras,
        appends=definition.load_type is LoadType.ADDITIONAL,
        searches_window=definition.load_type in (LoadType.DELTAIMAGE, LoadType.ADDITIONAL),
        key_is_required=key <= required,
        key_is_unique=any(
            unique and set(unique) <= key & required for unique in (shape.primary_key, *shape.unique_keys)
        ),
        from_file=circumstances.from_file,
        store=before.store if before else circumstances.store,
    )
    _refuse_unloadable(definition, layout)
    return layout
