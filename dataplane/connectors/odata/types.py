"""OData's primitive types, and how each version spells their values."""

import re
from base64 import b64decode
from collections.abc import Mapping
from datetime import datetime, time, timedelta
from typing import Any

from dataplane.connectors.services.values import BELOW_MICROSECOND, Convert, exact
from dataplane.datatypes import TEXT, DataType, Kind

V2 = " (v2)"  # Ends a native type, because version 2 has other literals for the same types.
_KINDS = {
    "Edm.Boolean": Kind.BOOLEAN,
    "Edm.Byte": Kind.SMALLINT,
    "Edm.SByte": Kind.SMALLINT,
    "Edm.Int16": Kind.SMALLINT,
    "Edm.Int32": Kind.INTEGER,
    "Edm.Int64": Kind.BIGINT,
    "Edm.Decimal": Kind.DECIMAL,
    "Edm.Single": Kind.REAL,
    "Edm.Double": Kind.DOUBLE,
    "Edm.Binary": Kind.BINARY,
    "Edm.Guid": Kind.UUID,
    "Edm.Date": Kind.DATE,
    "Edm.Time": Kind.TIME,
    "Edm.TimeOfDay": Kind.TIME,
    "Edm.DateTime": Kind.TIMESTAMP,
    "Edm.DateTimeOffset": Kind.TIMESTAMPTZ,
}
_TICKS = re.compile(r"/Date\((-?\d+)([+-]\d+)?\)/")
_SINCE_MIDNIGHT = re.compile(r"P(?:0+D)?T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(\.\d+)?S)?")


def data_type(name: str, facets: Mapping[str, str]) -> DataType:
    def facet(which: str) -> int | None:
        return int(facets[which]) if re.fullmatch(r"[0-9]{1,9}", facets.get(which, "")) else None

    if name.startswith(("Collection(", "Edm.Geo", "Edm.Untyped")):
        return DataType(kind=Kind.JSON)
    if name == "Edm.String":
        return DataType(kind=Kind.TEXT, length=facet("MaxLength") or None)
    precision, scale = facet("Precision"), facet("Scale")
    # A missing Scale should mean 0, but many services leave it out and send decimals all the same.
    if name == "Edm.Decimal" and precision and scale is not None and scale <= precision <= 1000:
        return DataType(kind=Kind.DECIMAL, precision=precision, scale=scale)
    return DataType(kind=_KINDS[name]) if name in _KINDS else TEXT


def _iso(value: str) -> str:
    """Version 2 counts milliseconds on a wall clock that is some minutes from UTC, and gives times as durations."""
    if found := _TICKS.fullmatch(value):
        since = timedelta(milliseconds=int(found[1]), minutes=-int(found[2] or 0))
        return (datetime(1970, 1, 1) + since).isoformat()
    if found := _SINCE_MIDNIGHT.fullmatch(value):
        hours, minutes, seconds = (int(part or 0) for part in found.groups()[:3])
        return time(hours, minutes, seconds).isoformat() + (found[4] or "")
    return value


def _bytes(value: Any) -> bytes:
    """Version 2 has base64, and version 4 base64url, where padding is optional."""
    return b64decode(value + "=" * (-len(value) % 4), altchars=b"-_", validate=True)


def converter(type_: DataType, cuts_times: bool) -> Convert:
    convert = exact(type_)
    if type_.kind in (Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ):
        return lambda value: convert(BELOW_MICROSECOND.sub("", _iso(value)) if cuts_times else _iso(value))
    return _bytes if type_.kind is Kind.BINARY else convert
