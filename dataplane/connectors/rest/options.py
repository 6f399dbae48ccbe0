"""What a user says about an API, and about each of its tables."""

import re
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from dataplane.connectors.http import HttpSettings
from dataplane.definitions import Strict

START = "{start}"
_TYPE = re.compile(r"text|json|boolean|bigint|date|timestamp|timestamptz|decimal(?:\(([1-9]\d?),(\d\d?)\))?")
_TYPE_NAMES = "text, json, boolean, bigint, decimal, decimal(18,2), date, timestamp or timestamptz"


class RestSettings(HttpSettings):
    headers: dict[str, str] = Field(
        default={}, title="Other headers", description="Sent with every request, such as an API version. No secrets."
    )
    test_path: str = Field(
        default="",
        title="Path to test",
        description="One that needs the sign-in. Without it, the test may only show that the server answers.",
    )


def _when(*pagings: str) -> dict[str, Any]:
    return {"when": {"paging": list(pagings)}}


class RestOptions(Strict):
    path: str = Field(default="", title="Path", description="Below the source's address. Empty: the table's name.")
    query: dict[str, str] = Field(default={}, title="Query parameters", description="Such as a filter. No secrets.")
    records_path: str = Field(
        default="",
        title="Records path",
        description="Where the answer has its records, such as data.items. Empty: it is a list. $: it is one record.",
    )
    paging: Literal["link", "next_url", "offset", "page", "cursor", "none"] = Field(
        default="link", title="Paging", description="link follows the Link header, if there is one."
    )
    next_path: str = Field(
        default="",
        validate_default=True,
        title="Path of the next URL or cursor",
        description="Such as meta.next. data.-1.id is the last record's id.",
        json_schema_extra=_when("next_url", "cursor"),
    )
    paging_parameter: str = Field(
        default="",
        title="Paging parameter",
        description="Empty: offset, page or cursor.",
        json_schema_extra=_when("offset", "page", "cursor"),
    )
    first: int | None = Field(
        default=None,
        ge=0,
        title="First offset or page",
        description="Empty: offset 0, or page 1. Enter 0 for an API that counts pages from 0.",
        json_schema_extra=_when("offset", "page"),
    )
    total_path: str = Field(
        default="",
        title="Path of the total",
        description="Where the answer says how many records there are. A load that gets fewer fails.",
    )
    types: dict[str, str] = Field(
        default={},
        title="Column types",
        description=f"Other columns are text. Use {_TYPE_NAMES}. json keeps an object in one column.",
    )
    window_parameter: str = Field(
        default="",
        title="Window parameter",
        description="Tells the API where a delta load starts, such as updated_since. Empty: all records are read.",
    )
    window_value: str = Field(
        default=START, title="Window value", description=f"Any text around {START}, such as updated>={START}."
    )
    window_format: Literal["iso", "date", "unix_seconds", "unix_milliseconds"] = Field(
        default="iso", title="Window format", description="How a date or timestamp is written there."
    )

    @field_validator("path")
    @classmethod
    def _is_relative(cls, path: str) -> str:
        if "://" in path.partition("?")[0]:
            raise ValueError("Give only the part after the source's address")
        return path.strip()

    @field_validator("next_path")
    @classmethod
    def _given_if_needed(cls, path: str, info: ValidationInfo) -> str:
        if not path and info.data.get("paging") in ("next_url", "cursor"):
            raise ValueError("Say where the answer has its next URL or cursor")
        return path

    @field_validator("types")
    @classmethod
    def _are_types(cls, types: dict[str, str]) -> dict[str, str]:
        plain = {column: type_.lower().replace(" ", "") for column, type_ in types.items()}
        for column, type_ in plain.items():
            found = _TYPE.fullmatch(type_)
            if not found or (found[1] and not int(found[2]) <= int(found[1]) <= 38):
                raise ValueError(f"For '{column}', choose {_TYPE_NAMES}. A decimal's size is 38 digits at most")
        return plain

    @field_validator("window_value")
    @classmethod
    def _has_start(cls, value: str) -> str:
        if START not in value:
            raise ValueError(f"It must hold {START}")
        return value
