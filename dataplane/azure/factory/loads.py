"""The pipelines that load one table: the hub, the switch, and those of each source type."""

from collections.abc import Mapping, Sequence

from dataplane.azure.factory import parts
from dataplane.azure.factory.links import FactorySource, link_name
from dataplane.azure.factory.parts import after, errors, parameter, result
from dataplane.connectors.factory_form import Json, expression
from dataplane.warehouse.routines.factory import end_load, fail_load, load_copied
from dataplane.warehouse.routines.status import END_LOAD, START_LOAD
from dataplane.warehouse.routines.workload import start_load

HUB, SWITCH = "Orchestration - Hub", "Orchestration - Switch 1"
# Calling the hub and the switch, choosing and calling a pipeline, start, choosing a source, copy, merge and end.
ACTIVITIES_PER_TABLE = 9

LOAD, SOURCE = parameter("LoadId"), parameter("Source")
PARAMETERS = {"LoadId": "", "Source": ""}
_PASSED_ON = {"LoadId": LOAD, "Source": SOURCE}


def unknown_source() -> Json:
    cause = f"concat('The source ', {SOURCE}, ' is not in this factory yet. Start the load from Yres.')"
    return parts.fail("Unknown source", cause)


def hub() -> Json:
    load = parts.execute("Load table", SWITCH, **_PASSED_ON)
    end = parts.procedure(END_LOAD, end_load(LoadId=LOAD, Error=errors(load)), secureInput=True)
    # Without this, the clean-up's success would be the pipeline's.
    failed = after(load, parts.FAILED, after(end, parts.COMPLETED, parts.fail("Load failed", errors(load))))
    return parts.pipeline(
        "Loads one table, and ends its load whatever happens.",
        PARAMETERS | {"Target": ""},
        load,
        # An activity that has a path for failure may have none for completion.
        after(load, (*parts.SUCCEEDED, *parts.FAILED), end),
        failed,
    )


def router(sources_by_pipeline: Mapping[str, Sequence[FactorySource]]) -> Json:
    routes = {source.name: name for name, sources in sources_by_pipeline.items() for source in sources}
    cases = {
        name: [parts.execute(f"Load {name.partition(' - ')[2]}", name, **_PASSED_ON)] for name in sources_by_pipeline
    }
    unknown = unknown_source()
    on = f"coalesce({parameter('Routes')}?[{SOURCE}], 'none')"
    return parts.pipeline(
        "Hands a load to the pipeline that holds its source.",
        PARAMETERS | {"Routes": routes},
        parts.switch("Choose pipeline", on, cases, unknown) if cases else unknown,
    )


def recorded(steps: Sequence[Json], log_name: str, fail_name: str, **arguments: str) -> list[Json]:
    """The steps, and the way out if one fails. The cause is logged here, where the factory still has all of it."""
    log = parts.procedure(log_name, fail_load(LoadId=LOAD, Error=errors(*steps), **arguments), secureInput=True)
    stop = parts.fail(fail_name, errors(*steps))
    return [*steps, after(steps[-1], parts.NOT_SUCCEEDED, log), after(log, parts.COMPLETED, stop)]


def start() -> tuple[Json, str]:
    """The activity, and an expression for its answer."""
    # The query holds the watermark and the filters.
    lookup = parts.lookup(START_LOAD, start_load(LoadId=LOAD, ByFactory="int('1')"), secureOutput=True)
    return lookup, f"{result(lookup)}.output.firstRow"


def rows_of(source: FactorySource) -> Json:
    return parts.reference("Dataset", link_name(source.name), LoadId=expression(LOAD))


def copy_to_stage(name: str, source: FactorySource, work: str, *, query: str, mark: str, pre_copy_script: str) -> Json:
    return parts.copy(
        name,
        rows=rows_of(source),
        source=source.form.source(expression(query), parts.LONG),
        added=[f"string({mark})"],
        table=expression(f"{work}.Target"),
        translator=expression(f"json({work}.CopyMapping)"),
        pre_copy_script=expression(pre_copy_script),
        timeout=parts.LONG,
    )


def _copy_and_merge(source: FactorySource, work: str) -> list[Json]:
    copy = copy_to_stage(
        f"Copy {source.name}",
        source,
        work,
        query=f"concat({work}.CopyQuery, {work}.CopyClosing)",
        mark=f"{work}.Mark",
        pre_copy_script=f"{work}.PreCopyScript",
    )
    rows = f"{result(copy)}?.output?.rowsCopied"
    merge = parts.procedure(f"Merge {source.name}", load_copied(LoadId=LOAD, Copied=rows), parts.LONG)
    return recorded(
        [copy, after(copy, parts.SUCCEEDED, merge)],
        f"Log {source.name}",
        f"Fail {source.name}",
        Copied=f"if(equals({result(copy)}.status, 'Succeeded'), {rows}, null)",
    )


def type_pipeline(sources: Sequence[FactorySource], in_ranges: str | None) -> Json:
    """A Copy is tied to its linked service, so each source has a case of its own. `in_ranges` takes a large load."""
    begin, work = start()
    cases = {source.name: _copy_and_merge(source, work) for source in sources}
    # A large load matches no case, so that telling it from a small one takes no activity.
    otherwise = parts.execute("Load in ranges", in_ranges, **_PASSED_ON) if in_ranges else unknown_source()
    choice = parts.switch("Choose source", f"if(equals({work}.Ranges, 1), {work}.Source, '*')", cases, otherwise)
    return parts.pipeline(
        "Copies a table's rows to STAGE, and has the warehouse merge them.",
        PARAMETERS,
        *recorded([begin], "Record failed start", "Start failed"),
        after(begin, parts.SUCCEEDED, choice),
    )
