"""Salesforce's descriptions of its objects, as table shapes."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import StringConstraints

from dataplane.connectors.salesforce.org import Message, Org, refusal, understood
from dataplane.datatypes import TEXT, DataType, Kind
from dataplane.errors import SourceError
from dataplane.shapes import Hints, Relation, SourceColumn, TableShape

SCHEMA, ID, DELETED, BASE64 = "salesforce", "Id", "IsDeleted", "base64"
NAME_PATTERN = r"^[A-Za-z][A-Za-z0-9_]*$"
_BATCH = 25  # The most that one composite request takes.
_COMPOUND = ("address", "location")  # Their parts are fields too.
_INDEXED = (ID, "Name", "OwnerId", "RecordTypeId", "CreatedDate", "SystemModstamp")
_NAMED_FORMULAS = 5
# A number can hold more decimals than its field declares, so it has no bounds.
_KINDS = {
    **dict.fromkeys(("double", "currency", "percent"), Kind.DECIMAL),
    **dict.fromkeys(("int", "long"), Kind.BIGINT),
    "boolean": Kind.BOOLEAN,
    "date": Kind.DATE,
    "time": Kind.TIME,
    "datetime": Kind.TIMESTAMPTZ,
    BASE64: Kind.BINARY,
}

Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]


class _Field(Message):
    name: Name
    type: str
    nillable: bool = True
    calculated_formula: str | None = None
    reference_to: list[str] = []
    external_id: bool = False
    unique: bool = False


class Description(Message):
    name: Name
    queryable: bool
    fields: list[_Field] = []


class _Objects(Message):
    sobjects: list[Description]


class _Result(Message):
    status_code: int
    result: Any


class _Results(Message):
    results: list[_Result]


class _Count(Message):
    name: str
    count: int


class _Counts(Message):
    s_objects: list[_Count]


def queryable_objects(org: Org) -> list[str]:
    return [found.name for found in understood(_Objects, org.get("sobjects").json()).sobjects if found.queryable]


def discover(org: Org) -> Iterator[TableShape]:
    names, counts = queryable_objects(org), _counts(org)
    for start in range(0, len(names), _BATCH):
        asked = [
            {"method": "GET", "url": f"{org.version}/sobjects/{n}/describe"} for n in names[start : start + _BATCH]
        ]
        for one in understood(_Results, org.send("POST", "composite/batch", {"batchRequests": asked}).json()).results:
            if one.status_code == 200:
                description = understood(Description, one.result)
                yield shape_of(description, rows=counts.get(description.name))
            elif not (refused := refusal(one.result)) or refused.reason not in ("NOT_FOUND", "INSUFFICIENT_ACCESS"):
                raise refused or SourceError("Salesforce failed to describe an object. Try again later.")


def _counts(org: Org) -> dict[str, int]:
    """Estimates, which only a user who may view the setup gets."""
    try:
        return {one.name: one.count for one in understood(_Counts, org.get("limits/recordCount").json()).s_objects}
    except SourceError:
        return {}


def shape_of(description: Description, *, file_contents: bool = False, rows: int | None = None) -> TableShape:
    fields = [f for f in description.fields if f.type not in _COMPOUND and (file_contents or f.type != BASE64)]
    types = {field.name: field.type for field in fields}
    hints = Hints(
        indexed=tuple(f.name for f in fields if f.name in _INDEXED or f.reference_to or f.external_id or f.unique),
        relations=tuple(
            Relation((f.name,), SCHEMA, f.reference_to[0], (ID,)) for f in fields if len(f.reference_to) == 1
        ),
        delta_warning=_delta_warning([field.name for field in fields if field.calculated_formula]),
    )
    return TableShape(
        SCHEMA,
        description.name,
        tuple(SourceColumn(field.name, _data_type(field.type), field.type, field.nillable) for field in fields),
        primary_key=(ID,) if ID in types else (),
        estimated_rows=rows,
        deleted_flag=DELETED if types.get(DELETED) == "boolean" else None,
        hints=hints,
    )


def _data_type(native: str) -> DataType:
    if native in ("id", "reference"):
        return DataType(kind=Kind.TEXT, length=18)
    return DataType(kind=_KINDS[native]) if native in _KINDS else TEXT


def _delta_warning(formulas: list[str]) -> str:
    if not formulas:
        return ""
    more = f" and {len(formulas) - _NAMED_FORMULAS} more" if len(formulas) > _NAMED_FORMULAS else ""
    return (
        f"Formula fields ({', '.join(formulas[:_NAMED_FORMULAS])}{more}) can change while their record's timestamps "
        "stay, so a delta load misses those changes. Leave them out, or also run IMAGE now and then."
    )
