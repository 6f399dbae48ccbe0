"""The pipelines that make a run."""

from collections.abc import Sequence

from dataplane.azure.factory import parts
from dataplane.azure.factory.loads import ACTIVITIES_PER_TABLE, HUB
from dataplane.azure.factory.parts import after, errors, parameter, result
from dataplane.azure.factory.ranges import ACTIVITIES_PER_RANGE, ACTIVITIES_TO_SPLIT
from dataplane.connectors.factory_form import Json, expression
from dataplane.warehouse.routines.factory import end_workflow, start_workflow
from dataplane.warehouse.routines.status import END_WORKFLOW, START_WORKFLOW
from dataplane.warehouse.routines.tiers import set_service_tier
from dataplane.warehouse.routines.workload import prepare_workload

SCALE_UP = "Orchestration - Scale up"
MAX_TABLES = 5000  # A Lookup silently leaves out the rows after these.

_ACTIVITIES_PER_RUN, _ACTIVITIES_TO_SCALE = 7, 6
_FACTORY_RUN = "pipeline().RunId"
_RUN = f"if(empty({parameter('RequestId')}), {_FACTORY_RUN}, {parameter('RequestId')})"
_TIERS = {name: parameter(name) for name in ("RunningTier", "RevertToTier")}


def activity_count(tables: int, *, scales: bool = False, ranges: Sequence[int] = ()) -> int:
    """For a run without failures. Each further minute that scaling up takes adds two."""
    for_ranges = sum(ACTIVITIES_TO_SPLIT + count * ACTIVITIES_PER_RANGE for count in ranges if count > 1)
    return _ACTIVITIES_PER_RUN + tables * ACTIVITIES_PER_TABLE + for_ranges + (_ACTIVITIES_TO_SCALE if scales else 0)


def scale_up() -> Json:
    """A pipeline of its own, because a loop cannot stand inside a condition."""
    ask = parts.lookup("Set DB Tier", set_service_tier(RunId=parameter("RunId"), **_TIERS))
    is_changing = f"equals({result(ask)}?.output?.firstRow?.Changing, 1)"
    pause = parts.activity("Pause", "Wait", waitTimeInSeconds=expression(f"if({is_changing}, 60, 1)"))
    loop = parts.activity(
        "Wait for tier",
        "Until",
        # A failure does not end the loop by itself.
        expression=expression(f"not({is_changing})"),
        timeout=f"0.{parts.LONG}",
        activities=[ask, after(ask, parts.SUCCEEDED, pause)],
    )
    return parts.pipeline("Scales the database up, and waits for it.", dict.fromkeys(("RunId", *_TIERS), ""), loop)


def workflow(description: str, names: Sequence[str], parallel_loads: int) -> Json:
    """`names` are the parameters that choose its tables."""
    by = "concat('Data Factory: ', pipeline().TriggerName)"
    start = parts.procedure(
        START_WORKFLOW,
        start_workflow(RunId=_RUN, FactoryRunId=_FACTORY_RUN, Pipeline="pipeline().Pipeline", RequestedBy=by),
    )
    scale = parts.only_if(
        "Tier wanted", f"not(empty({_TIERS['RunningTier']}))", parts.execute("Scale up", SCALE_UP, RunId=_RUN, **_TIERS)
    )
    workload = prepare_workload(
        RunId=_RUN,
        **{name: parameter(name) for name in (*names, "LoadType")},
        AllowShrink=f"if({parameter('AllowShrink')}, 1, 0)",
        MaxLoads=f"int('{MAX_TABLES}')",
        ByTrigger="if(endswith(pipeline().TriggerType, 'Trigger'), 1, 0)",
    )
    tables = parts.lookup("Get tables", workload, all_rows=True)
    load = parts.execute(
        "Load one", HUB, LoadId="string(item().LoadId)", Source="item().Source", Target="item().Target"
    )
    loads = parts.for_each("Load data", f"{result(tables)}.output.value", parallel_loads, [load])
    back = parts.procedure("Set DB Tier Back", set_service_tier(LeavingFactoryRunId=_FACTORY_RUN))
    causes = errors(start, scale, tables, loads, back)
    end = parts.lookup(
        END_WORKFLOW, end_workflow(RunId=_RUN, FactoryRunId=_FACTORY_RUN, Error=causes), secureInput=True
    )
    # The warehouse has the last word, as it also knows the loads that were refused or failed before this run began.
    outcome = f"{result(end)}?.output?.firstRow"
    verdict = parts.only_if(
        "Check outcome",
        f"not(equals({outcome}?.Status, 'SUCCEEDED'))",
        parts.fail("Run failed", f"coalesce({outcome}?.Message, {errors(end)})"),
    )
    return parts.pipeline(
        description,
        {**dict.fromkeys((*names, "LoadType", *_TIERS, "RequestId"), ""), "AllowShrink": False},
        start,
        after(start, parts.SUCCEEDED, scale),
        after(scale, parts.SUCCEEDED, tables),
        after(tables, parts.SUCCEEDED, loads),
        after(loads, parts.ANY_OUTCOME, back),
        after(back, parts.COMPLETED, end),
        after(end, parts.COMPLETED, verdict),
    )
