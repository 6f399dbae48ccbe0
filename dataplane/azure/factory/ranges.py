"""The pipelines that copy a large table in ranges. A loop cannot stand inside a Switch, so each source has its own."""

from collections.abc import Sequence

from dataplane.azure.factory import loads, parts
from dataplane.azure.factory.links import FactorySource
from dataplane.azure.factory.loads import LOAD, SOURCE, recorded
from dataplane.azure.factory.parts import after, result
from dataplane.connectors.factory_form import Json, expression, quoted
from dataplane.warehouse.routines.factory import load_copied
from dataplane.warehouse.routines.ranges import end_range, plan_ranges
from dataplane.warehouse.routines.workload import RANGE_NUMBER

# Calling and choosing two more pipelines, start, finding and planning the ranges and the loop, less the one Copy.
ACTIVITIES_TO_SPLIT, ACTIVITIES_PER_RANGE = 6, 2
_AT_ONCE = 4


def pipeline_name(source: str) -> str:
    return f"Ranges YRES - {source}"


def router(sources: Sequence[FactorySource]) -> Json:
    cases = {s.name: [parts.execute(f"Ranges {s.name}", pipeline_name(s.name), LoadId=LOAD)] for s in sources}
    choice = parts.switch("Choose source", SOURCE, cases, loads.unknown_source())
    return parts.pipeline("Hands a large load to the pipeline of its source.", loads.PARAMETERS, choice)


def _one_range(source: FactorySource, work: str) -> list[Json]:
    number = "item().number"
    copy = loads.copy_to_stage(
        "Copy range",
        source,
        work,
        query=f"concat({work}.CopyQuery, ' AND (', item().condition, ')', {work}.CopyClosing)",
        mark=f"add({work}.Mark, {number})",
        pre_copy_script=f"replace({work}.PreRangeScript, {quoted(RANGE_NUMBER)}, string({number}))",
    )
    end = parts.procedure("End range", end_range(LoadId=LOAD, Range=number, Copied=f"{result(copy)}.output.rowsCopied"))
    # The loop would go on for hours. Once the load has failed, the other ranges are refused at their start.
    return recorded([copy, after(copy, parts.SUCCEEDED, end)], "Log range", "Fail range")


def pipeline(source: FactorySource) -> Json:
    start, work = loads.start()
    opening, closing = map(quoted, source.form.around_query)
    question = source.form.source(expression(f"concat({opening}, {work}.RangesQuery, {closing})"), parts.LONG)
    # Its answer holds keys. Finding the highest delta value may read the whole table.
    find = parts.lookup_in("Find ranges", loads.rows_of(source), question, parts.LONG, all_rows=True, secureOutput=True)
    found = f"{result(find)}.output"
    plan = parts.procedure(
        "Plan ranges",
        plan_ranges(LoadId=LOAD, Ranges=f"{found}.count", DeltaCeiling=f"coalesce({found}.value[0]?.ceiling, '')"),
        secureInput=True,
    )
    loop = parts.for_each("Copy ranges", f"{found}.value", _AT_ONCE, _one_range(source, work))
    merge = parts.procedure("Merge", load_copied(LoadId=LOAD), parts.LONG)
    steps = [start]
    for step in (find, plan, loop, merge):
        steps.append(after(steps[-1], parts.SUCCEEDED, step))
    return parts.pipeline(
        "Copies a large table to STAGE in ranges, and has the warehouse merge them at once.",
        {"LoadId": ""},
        *recorded(steps, "Log failure", "Load failed"),
    )
