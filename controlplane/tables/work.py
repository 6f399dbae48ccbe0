from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from controlplane.jobs.models import Job
from controlplane.warehouses.planes import ready_plane
from dataplane.bulk import SharedOptions
from dataplane.definitions import NewTable, parse
from dataplane.errors import Conflict, Unavailable, YresError
from dataplane.proposals import propose
from dataplane.waiting import patiently

Task = tuple[str, Callable[[], object]]  # A table's name, and what to do with it.
_NO_REASON = "The warehouse refused. Try this table by itself to see its reason."


def roll_back(job: Job) -> dict[str, Any]:
    tables = ready_plane(job.environment).tables
    return asdict(tables.rollback(job.subject, job.arguments["load"], job.actor))


def reset(job: Job) -> dict[str, Any]:
    return asdict(ready_plane(job.environment).tables.reset(job.subject, job.actor))


def _one_by_one(job: Job, tasks: Sequence[Task]) -> dict[str, Any]:
    """A table that is refused does not stop the others, but fails the job in the end."""
    result: dict[str, Any] = {"succeeded": 0, "refused": []} | job.result
    start = job.steps.get("done", 0)
    job.count(start, len(tasks), result)
    for done, (name, task) in enumerate(tasks[start:], start + 1):
        try:
            patiently(task)
            result["succeeded"] += 1
        except Unavailable:
            raise
        except YresError as error:
            result["refused"].append({"table": name, "error": error.message or _NO_REASON})
        job.count(done, len(tasks), result)
    if refused := result["refused"]:
        raise Conflict(f"Refused: {len(refused):,} of {len(tasks):,}. The result says why; any others are done.")
    return result


def add_each(job: Job) -> dict[str, Any]:
    plane, given = ready_plane(job.environment), job.arguments

    def add(schema: str, table: str) -> None:
        options = propose(plane.sources.describe(job.subject, schema, table)).options(given["load_type"])
        new = {"source": job.subject, "schema": schema, "table": table, "tags": given["tags"]} | options
        plane.tables.add(parse(NewTable, new), job.actor, may_overwrite=given["may_overwrite"])

    return _one_by_one(job, [(f"{schema}.{table}", partial(add, schema, table)) for schema, table in given["tables"]])


def edit_each(job: Job) -> dict[str, Any]:
    plane, options = ready_plane(job.environment), SharedOptions.model_validate(job.arguments["options"])

    def edit(target: str) -> None:
        plane.tables.edit(target, options.changes(plane.monitor.table(target).tags), job.actor)

    return _one_by_one(job, [(target, partial(edit, target)) for target in job.arguments["targets"]])


def remove_each(job: Job) -> dict[str, Any]:
    tables = ready_plane(job.environment).tables
    remove = partial(tables.remove, actor=job.actor, delete_history=job.arguments["delete_history"])
    return _one_by_one(job, [(target, partial(remove, target)) for target in job.arguments["targets"]])
