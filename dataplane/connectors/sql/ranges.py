"""The query that cuts a table by a whole-number key. The first and last range are open, so gaps cost only balance."""

from collections.abc import Collection, Sequence

from dataplane.connectors.base import RANGE_COUNT, RangesScript, Wanted
from dataplane.connectors.sql.syntax import Syntax
from dataplane.datatypes import FLOATS, INTEGER_DIGITS, DataType, Kind
from dataplane.shapes import TableShape

_LAST = 999


def _is_whole(type_: DataType) -> bool:
    return type_.kind in INTEGER_DIGITS or (
        type_.kind is Kind.DECIMAL and not type_.scale and (type_.precision or 99) <= 28
    )


def _numbers(syntax: Syntax) -> str:
    digits = " UNION ALL ".join(f"SELECT {digit} AS d{syntax.one_row}" for digit in range(10))
    return f"SELECT a.d * 100 + b.d * 10 + c.d AS n FROM ({digits}) a, ({digits}) b, ({digits}) c"


def _condition(syntax: Syntax, key: str) -> str:
    low, high = (syntax.number_text(f"CAST(lowest + width * {n} AS DECIMAL(31, 0))") for n in ("n", "(n + 1)"))
    start, before = syntax.constant(f"{key} >= "), syntax.constant(f"{key} < ")
    is_last = f"n IN ({RANGE_COUNT} - 1, {_LAST})"
    cases = {
        f"n = 0 AND {is_last}": syntax.constant("1 = 1"),
        "n = 0": syntax.concat(syntax.constant(f"{key} IS NULL OR "), before, high),
        is_last: syntax.concat(start, low),
    }
    return syntax.chosen(cases, syntax.concat(start, low, syntax.constant(" AND "), before, high))


def _select(syntax: Syntax, *values: str) -> str:
    names = map(syntax.quoted, ("number", "condition", "ceiling"))
    return "SELECT " + ", ".join(f"{value} AS {name}" for value, name in zip(values, names, strict=True))


def whole_script(syntax: Syntax, ceiling: str) -> RangesScript:
    """One range, for the sake of its ceiling."""
    return RangesScript(_select(syntax, "1", syntax.constant("1 = 1"), syntax.number_text(ceiling)) + syntax.one_row)


def ranges_script(
    syntax: Syntax,
    shape: TableShape,
    keys: Collection[str],
    counters: Sequence[str],
    load_filter: str | None,
    ceiling: str = "NULL",
) -> RangesScript | None:
    table, by_name = syntax.qualified(shape), {column.name: column for column in shape.columns}
    leading = (index[0] for index in (shape.primary_key, *shape.unique_keys) if index)
    key = next((syntax.quoted(name) for name in leading if name in keys and _is_whole(by_name[name].type)), None)
    if key is None or any(by_name[name].type.kind in FLOATS for name in counters):
        return None
    highest = " UNION ALL ".join(
        f"SELECT MAX({syntax.selected(Wanted(by_name[name], by_name[name].type))}) AS v FROM {table} "
        f"WHERE ({load_filter or '1 = 1'})"
        for name in counters
    )
    ceiling = syntax.number_text(f"(SELECT MAX(v) FROM ({highest}) highest)" if highest else ceiling)
    lowest, top = (f"CAST(COALESCE((SELECT {end}({key}) FROM {table}), 0) AS DECIMAL(29, 0))" for end in ("MIN", "MAX"))
    width = f"CAST(FLOOR(({top} - {lowest}) / {RANGE_COUNT}) + 1 AS DECIMAL(29, 0))"
    span = f"SELECT {lowest} AS lowest, {width} AS width, {ceiling} AS v{syntax.one_row}"
    return RangesScript(
        f"{_select(syntax, 'n + 1', _condition(syntax, key), 'v')} "
        f"FROM ({span}) span, ({_numbers(syntax)}) numbers WHERE n < {RANGE_COUNT} ORDER BY n"
    )
