"""The shapes of a source's tables."""

from collections.abc import Sequence
from typing import Any

from dataplane.connectors.base import TableRef
from dataplane.connectors.postgresql.connection import Connection
from dataplane.connectors.postgresql.types import data_type
from dataplane.shapes import Hints, Relation, SourceColumn, TableShape

# Follows domains and arrays down to a plain type. An array of a domain over an array ends in [][].
_NATIVE_TYPE = """
    WITH RECURSIVE chain(type, modifier, arrays, depth) AS (
        SELECT a.atttypid, a.atttypmod, 0, 0
        UNION ALL
        SELECT step.*, depth + 1
        FROM chain, LATERAL (
            SELECT CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
                   CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE modifier END,
                   arrays + (t.typtype <> 'd')::int
            FROM pg_catalog.pg_type t
            WHERE t.oid = chain.type AND (t.typtype = 'd' OR t.typinput = 'pg_catalog.array_in'::regproc)
            LIMIT 1
        ) step
    )
    SELECT pg_catalog.format_type(type, modifier) || pg_catalog.repeat('[]', arrays)
    FROM chain ORDER BY depth DESC LIMIT 1
"""
# A foreign table's NOT NULL is never checked, and one that is NOT VALID spares the rows before it.
_NULLABLE = """
    NOT a.attnotnull OR c.relkind = 'f' OR EXISTS (
        SELECT FROM pg_catalog.pg_constraint
        WHERE conrelid = c.oid AND contype = 'n' AND NOT convalidated AND conkey[1] = a.attnum
    )
"""
_READABLE = "a.attnum > 0 AND NOT a.attisdropped AND pg_catalog.has_column_privilege(a.attrelid, a.attnum, 'SELECT')"
# Nothing keeps a partitioned table's own estimate up to date.
_ROWS = """
    CASE WHEN c.relkind <> 'p' THEN c.reltuples ELSE greatest(c.reltuples, (
        SELECT sum(p.reltuples) FROM pg_catalog.pg_inherits JOIN pg_catalog.pg_class p ON p.oid = inhrelid
        WHERE inhparent = c.oid AND p.reltuples > 0
    )) END
"""
_OFTEN_NULL = """
    SELECT pg_catalog.json_agg(DISTINCT s.attname) FROM (
        SELECT attname FROM pg_catalog.pg_stats
        WHERE schemaname = n.nspname AND tablename = c.relname AND null_frac >= 0.1::real OFFSET 0
    ) s
"""
# A key that refers to a partitioned table has a child for each partition.
_RELATIONS = """
    SELECT pg_catalog.json_agg(pg_catalog.json_build_array(k.conkey, rn.nspname, r.relname, ARRAY(
        SELECT (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = part)
        FROM pg_catalog.unnest(k.confkey) part
    )) ORDER BY k.conname)
    FROM pg_catalog.pg_constraint k
    JOIN pg_catalog.pg_class r ON r.oid = k.confrelid
    JOIN pg_catalog.pg_namespace rn ON rn.oid = r.relnamespace
    WHERE k.conrelid = c.oid AND k.contype = 'f' AND k.conparentid = 0
"""
# The size is by the statistics, as asking the files would wait for locks.
_HINTS = f"""pg_catalog.json_build_array(
    (
        SELECT sum(greatest(relpages, 0)) FROM pg_catalog.pg_class WHERE oid = ANY (
            ARRAY[c.oid, c.reltoastrelid] || ARRAY(SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhparent = c.oid)
        )
    ) * pg_catalog.current_setting('block_size')::int,
    ARRAY(SELECT indkey[0] FROM pg_catalog.pg_index WHERE indrelid = c.oid AND indisvalid AND indpred IS NULL),
    ({_OFTEN_NULL}), ({_RELATIONS}), c.relkind IN ('v', 'f')
)"""
# The indexes of an inheritance parent do not cover its children's rows, which an extract includes.
_SHAPES = f"""
    SELECT n.nspname, c.relname, c.relkind IN ('v', 'm'), ({_ROWS})::bigint,
        (
            SELECT pg_catalog.json_agg(
                pg_catalog.json_build_array(a.attnum, a.attname, ({_NATIVE_TYPE}), {_NULLABLE}) ORDER BY a.attnum
            )
            FROM pg_catalog.pg_attribute a
            WHERE a.attrelid = c.oid AND {_READABLE}
        ),
        (
            SELECT pg_catalog.json_agg(
                pg_catalog.json_build_array(i.indisprimary, (i.indkey::int2[])[0:i.indnkeyatts - 1])
                ORDER BY i.indexrelid
            )
            FROM pg_catalog.pg_index i
            WHERE i.indrelid = c.oid AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
                AND (c.relkind = 'p' OR NOT EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhparent = c.oid))
        ),
        {{hints}}
    FROM pg_catalog.pg_class c
    JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
"""
_ALL = f"""{_SHAPES.format(hints=_HINTS)}
    AND NOT c.relispartition AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
    AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')
    ORDER BY n.nspname, c.relname
"""
_SOME = _SHAPES.format(hints="NULL::json")
_ONE = f"{_SOME} AND n.nspname = %s::name AND c.relname = %s::name"


def shapes_query(names: Sequence[tuple[str, str]] | None) -> str:
    """For the tables whose schema and name these SQL constants give, or for all."""
    if names is None:
        return _ALL
    pairs = "".join(f", ({schema}::name, {table}::name)" for schema, table in names)
    return f"{_SOME} AND (n.nspname, c.relname) IN (VALUES (NULL::name, NULL::name){pairs})"


def columns_query(table_oid: str) -> str:
    """The name and native type of each column of a shape."""
    columns = f"pg_catalog.pg_attribute a WHERE a.attrelid = {table_oid} AND {_READABLE}"
    return f'SELECT a.attname::text COLLATE "default", ({" ".join(_NATIVE_TYPE.split())}) FROM {columns}'


def all_shapes(connection: Connection) -> list[TableShape]:
    return shapes_from(connection.execute(_ALL).fetchall())


def shape_of(connection: Connection, table: TableRef) -> TableShape | None:
    # Planning this query takes several times as long as running it.
    rows = connection.execute(_ONE, [table.schema, table.table], prepare=True).fetchall()
    return next(iter(shapes_from(rows)), None)


def shapes_from(rows: Sequence[Sequence[Any]]) -> list[TableShape]:
    shapes = []
    for schema, table, is_view, estimate, columns, indexes, hints in rows:
        if not columns:
            continue
        names = {number: name for number, name, _, _ in columns}
        keys = [
            (primary, tuple(dict.fromkeys(names[number] for number in numbers)))
            for primary, numbers in indexes or ()
            if names.keys() >= set(numbers)
        ]
        primary_key = next((key for primary, key in keys if primary), ())
        shapes.append(
            TableShape(
                schema=schema,
                table=table,
                columns=tuple(SourceColumn(name, data_type(type_), type_, null) for _, name, type_, null in columns),
                primary_key=primary_key,
                unique_keys=tuple(dict.fromkeys(key for _, key in keys if key != primary_key)),
                is_view=is_view,
                estimated_rows=estimate if estimate >= 0 else None,
                hints=_hints(names, *hints) if hints else Hints(),
            )
        )
    return shapes


def _hints(
    names: dict[int, str], size: int, leading: list[int], often_null: Any, relations: Any, is_virtual: bool
) -> Hints:
    return Hints(
        estimated_bytes=size or None,
        indexed=None if is_virtual else tuple(name for number, name in names.items() if number in leading),
        often_null=tuple(name for name in names.values() if name in (often_null or ())),
        relations=tuple(
            Relation(tuple(names[number] for number in numbers), schema, table, tuple(referenced))
            for numbers, schema, table, referenced in relations or ()
            if names.keys() >= set(numbers)
        ),
    )
