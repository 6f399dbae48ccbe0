"""Activities and resources in the factory's JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from dataplane.connectors.factory_form import Json, expression, field_name, quoted
from dataplane.warehouse.program import Call

ANNOTATION = "Yres"
WAREHOUSE, WAREHOUSE_ROWS, LANDING_TABLE = "YRES_Warehouse", "YRES_Warehouse_Rows", "YRES_Landing"

SUCCEEDED, FAILED, COMPLETED = ("Succeeded",), ("Failed",), ("Completed",)
NOT_SUCCEEDED, ANY_OUTCOME = ("Failed", "Skipped"), ("Succeeded", "Failed", "Skipped")
SHORT, LONG = "00:30:00", "12:00:00"

_FOLDER = {"name": "Yres"}
# A change of service tier drops every connection for some seconds.
_RETRIES = {"retry": 2, "retryIntervalInSeconds": 30}


def reference(kind: str, name: str, **parameters: Any) -> Json:
    return {"referenceName": name, "type": f"{kind}Reference", **({"parameters": parameters} if parameters else {})}


def resource(properties: Json) -> Json:
    return {"properties": {**properties, "annotations": [ANNOTATION]}}


def dataset(linked_service: str, properties: Json, *parameters: str) -> Json:
    declared = {"parameters": {name: {"type": "String"} for name in parameters}} if parameters else {}
    link = reference("LinkedService", linked_service)
    return resource({**properties, "linkedServiceName": link, **declared, "folder": _FOLDER})


def pipeline(description: str, defaults: Mapping[str, Any], *activities: Json) -> Json:
    types = {str: "String", bool: "Bool", dict: "Object"}
    parameters = {name: {"type": types[type(value)], "defaultValue": value} for name, value in defaults.items()}
    return resource(
        {"description": description, "parameters": parameters, "activities": list(activities), "folder": _FOLDER}
    )


def parameter(name: str) -> str:
    return f"pipeline().parameters.{name}"


def result(activity: Json) -> str:
    return f"activity({quoted(activity['name'])})"


def errors(*activities: Json) -> str:
    """What those that failed have said."""
    messages = [f"coalesce({result(activity)}?.error?.message, '')" for activity in activities]
    return f"concat({', '.join(messages)})" if len(messages) > 1 else messages[0]


def activity(name: str, type_: str, **properties: Any) -> Json:
    return {"name": name, "type": type_, "dependsOn": [], "typeProperties": properties}


def after(earlier: Json, conditions: Sequence[str], later: Json) -> Json:
    """`later` runs only if `earlier` ends in one of these ways."""
    dependency = {"activity": earlier["name"], "dependencyConditions": list(conditions)}
    return later | {"dependsOn": [*later["dependsOn"], dependency]}


def _policy(timeout: str, **others: Any) -> Json:
    return {"policy": {"timeout": f"0.{timeout}", **_RETRIES, "secureInput": False, "secureOutput": False, **others}}


def _invocation(call: Call, name_key: str) -> Json:
    """The call's arguments are expressions."""
    types = {sa.Uuid: "Guid", sa.BigInteger: "Int64", sa.Integer: "Int32", sa.SmallInteger: "Int32"}
    procedure = call.procedure
    arguments = {
        variable.name: {
            "type": types.get(type(variable.type), "String"),
            "value": expression(call.arguments[variable.name]),
        }
        for variable in procedure.parameters
        if variable.name in call.arguments
    }
    return {name_key: f"[{procedure.schema}].[{procedure.name}]", "storedProcedureParameters": arguments}


def procedure(name: str, call: Call, timeout: str = SHORT, **policy: Any) -> Json:
    return {
        **activity(name, "SqlServerStoredProcedure", **_invocation(call, "storedProcedureName")),
        "linkedServiceName": reference("LinkedService", WAREHOUSE),
        **_policy(timeout, **policy),
    }


def lookup(name: str, call: Call, *, all_rows: bool = False, **policy: Any) -> Json:
    source = {"type": "AzureSqlSource", **_invocation(call, "sqlReaderStoredProcedureName"), "queryTimeout": SHORT}
    return lookup_in(name, reference("Dataset", WAREHOUSE_ROWS), source, SHORT, all_rows=all_rows, **policy)


def lookup_in(name: str, rows: Json, source: Json, timeout: str, *, all_rows: bool, **policy: Any) -> Json:
    return activity(name, "Lookup", source=source, dataset=rows, firstRowOnly=not all_rows) | _policy(timeout, **policy)


def copy(
    name: str,
    *,
    rows: Json,
    source: Json,
    added: Sequence[str],
    table: Json | str,
    translator: Json,
    pre_copy_script: Json | None = None,
    timeout: str,
) -> Json:
    """Into a landing table, with `added` as the first fields. Only a Copy that removes its own rows is retried."""
    additional = [{"name": field_name(position), "value": expression(value)} for position, value in enumerate(added)]
    sink = {
        "type": "AzureSqlSink",
        "writeBehavior": "insert",
        "writeBatchTimeout": timeout,
        "sqlWriterUseTableLock": False,
        **({"preCopyScript": pre_copy_script} if pre_copy_script else {}),
    }
    properties = {"source": source | {"additionalColumns": additional}, "sink": sink, "translator": translator}
    return {
        **activity(name, "Copy", **properties, enableStaging=False, enableSkipIncompatibleRow=False),
        "inputs": [rows],
        "outputs": [reference("Dataset", LANDING_TABLE, Table=table)],
        **_policy(timeout, secureInput=True, **({} if pre_copy_script else {"retry": 0})),
    }


def execute(name: str, pipeline_name: str, **arguments: str) -> Json:
    return activity(
        name,
        "ExecutePipeline",
        pipeline=reference("Pipeline", pipeline_name),
        waitOnCompletion=True,
        parameters={key: expression(value) for key, value in arguments.items()},
    )


def fail(name: str, message: str) -> Json:
    """Its message may not be empty."""
    return activity(name, "Fail", message=expression(f"concat('Yres: ', {message})"), errorCode="YresFailed")


def for_each(name: str, items: str, at_once: int, activities: Sequence[Json]) -> Json:
    return activity(
        name, "ForEach", items=expression(items), isSequential=False, batchCount=at_once, activities=list(activities)
    )


def only_if(name: str, condition: str, then: Json) -> Json:
    return activity(name, "IfCondition", expression=expression(condition), ifTrueActivities=[then])


def switch(name: str, on: str, cases: Mapping[str, Sequence[Json]], otherwise: Json) -> Json:
    listed = [{"value": value, "activities": list(activities)} for value, activities in cases.items()]
    return activity(name, "Switch", on=expression(on), cases=listed, defaultActivities=[otherwise])
