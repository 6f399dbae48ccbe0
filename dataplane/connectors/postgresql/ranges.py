"""The query that cuts a table into ranges. The first and last are open, so poor bounds cost only balance."""

from collections.abc import Collection, Sequence

from dataplane.connectors.base import RANGE_COUNT, TABLE_ROWS, RangesScript, TableRef
from dataplane.connectors.postgresql.scripts import constant, qualified, quoted
from dataplane.connectors.postgresql.types import is_sent_as
from dataplane.datatypes import INTEGER_DIGITS
from dataplane.shapes import SourceColumn, TableShape

_SAMPLED_PER_RANGE = 10_000
_LONGEST_BOUND = 1000  # Data Factory takes an answer of 4 MB.
_SCATTERED_RANGES = 8


def _count(shape: TableShape, column: str) -> str:
    """Where a key's order is not the rows' own, as with a UUID, each range reads the whole table. So it gets few."""
    is_scattered = (
        f"EXISTS (SELECT FROM pg_catalog.pg_stats WHERE schemaname = {constant(shape.schema)} "
        f"AND tablename = {constant(shape.table)} AND attname = {constant(column)} AND abs(correlation) < 0.8)"
    )
    return f"(SELECT least({RANGE_COUNT}, CASE WHEN {is_scattered} THEN {_SCATTERED_RANGES} END))"


def _key_bounds(table: str, column: str, count: str) -> str:
    percent = f"least(100, 100.0 * {_SAMPLED_PER_RANGE} * {RANGE_COUNT} / greatest({TABLE_ROWS}, 1))"
    sample = (
        f"SELECT {column} AS bound, ntile({count}) OVER (ORDER BY t.{column}) AS tile "
        f"FROM {table} t TABLESAMPLE SYSTEM ({percent}) WHERE octet_length({column}::text) <= {_LONGEST_BOUND}"
    )
    return f"SELECT DISTINCT ON (tile) bound FROM ({sample}) sampled WHERE tile > 1 ORDER BY tile, bound"


def _page_bounds(table: str) -> str:
    """None where the server would read the whole table for each range, or the user may not see `ctid`."""
    return (
        f"SELECT format('(%s,0)', pages * n / {RANGE_COUNT})::tid AS bound "
        f"FROM pg_catalog.pg_class, generate_series(1, {RANGE_COUNT} - 1) n, "
        "LATERAL (SELECT pg_relation_size(oid) / current_setting('block_size')::int AS pages) size "
        f"WHERE oid = {constant(table)}::regclass AND pages > 0 AND NOT relhassubclass "
        "AND has_table_privilege(oid, 'SELECT') AND current_setting('server_version_num')::int >= 140000"
    )


def _highest(table: str, column: SourceColumn, load_filter: str | None) -> str:
    name, rows = quoted(column.name), f"{table} WHERE ({load_filter or 'true'})"
    if column.type.kind in INTEGER_DIGITS or column.native_type == "money":
        return f"(SELECT max({name})::numeric FROM {rows})"
    return f"(SELECT max({name})::text::numeric FROM {rows} AND {name}::text !~ 'NaN|Infinity')"


def _query(bounds: str, column: str, ceiling: str) -> str:
    # With OR, the server would not read only the range's pages.
    first = "%1$s < %3$L" if column == "ctid" else "%1$s < %3$L OR %1$s IS NULL"
    condition = (
        f"format(CASE WHEN low IS NULL AND high IS NULL THEN 'true' WHEN low IS NULL THEN '{first}' "
        f"WHEN high IS NULL THEN '%1$s >= %2$L' ELSE '%1$s >= %2$L AND %1$s < %3$L' END, {constant(column)}, low, high)"
    )
    pairs = (
        "SELECT lag(bound) OVER (ORDER BY bound) AS low, bound AS high "
        f"FROM (SELECT bound FROM ({bounds}) found UNION SELECT NULL) bounds"
    )
    return (
        f"SELECT row_number() OVER (ORDER BY high) AS number, {condition} AS condition, {ceiling}::text AS ceiling "
        f"FROM ({pairs}) pairs ORDER BY number"
    )


def ranges_script(
    shape: TableShape, keys: Collection[str], counters: Sequence[str], load_filter: str | None
) -> RangesScript | None:
    table, by_name = qualified(TableRef(shape.schema, shape.table)), {column.name: column for column in shape.columns}
    highest = ", ".join(_highest(table, by_name[name], load_filter) for name in counters)
    ceiling = f"greatest({highest})" if highest else "NULL"
    for name in (index[0] for index in (shape.primary_key, *shape.unique_keys) if index):
        # An extension's type may sort in one order and, outside the search path, compare in another.
        if name in keys and is_sent_as(by_name[name].native_type, by_name[name].type):
            return RangesScript(_query(_key_bounds(table, quoted(name), _count(shape, name)), quoted(name), ceiling))
    return None if shape.is_view else RangesScript(_query(_page_bounds(table), "ctid", ceiling), needs_snapshot=True)
