"""How a table's files are chosen and read."""

from typing import Literal

from pydantic import Field, field_validator

from dataplane.datatypes import TEXT, DataType, Kind
from dataplane.definitions import Strict

Format = Literal["auto", "csv", "excel", "parquet", "jsonl"]
Encoding = Literal[
    "auto",
    "utf-8",
    "utf-16-le",
    "utf-16-be",
    "windows-1250",
    "windows-1251",
    "windows-1252",
    "windows-1253",
    "windows-1254",
    "windows-1257",
    "iso-8859-1",
    "iso-8859-2",
    "iso-8859-15",
    "cp850",
    "mac-roman",
    "cp932",
    "gb18030",
]
_KINDS = ("text", "boolean", "integer", "bigint", "decimal", "date", "time", "timestamp", "timestamptz")


def _is_offered(text: str) -> bool:
    try:
        type_ = DataType.model_validate(text)
    except ValueError:
        return False
    fits = type_.precision is None or (type_.kind is Kind.DECIMAL and (type_.scale or 0) <= type_.precision)
    return type_.kind in _KINDS and fits and not type_.array and not type_.length


class TypeOptions(Strict):
    """For a source whose values come as text."""

    types: dict[str, str] = Field(
        default={},
        title="Column types",
        description=f"Other columns are text. Choose from {', '.join(_KINDS[1:])} and decimal(12,2).",
    )
    decimal_mark: Literal["auto", "point", "comma"] = Field(
        default="auto", title="Decimal mark", description="Needed only if all values leave doubt, as 1.234 does."
    )
    date_order: Literal["auto", "day-month", "month-day"] = Field(
        default="auto", title="Date order", description="Needed only if all values leave doubt, as 01/02/2025 does."
    )

    @field_validator("types")
    @classmethod
    def _offered(cls, types: dict[str, str]) -> dict[str, str]:
        if not all(map(_is_offered, types.values())):
            raise ValueError(f"Choose from {', '.join(_KINDS)} and decimal with a size, such as decimal(12,2)")
        return types

    def type_of(self, column: str) -> DataType:
        return DataType.model_validate(self.types[column]) if column in self.types else TEXT


class FileOptions(TypeOptions):
    take: Literal["newest", "all", "new", "next"] = Field(
        default="newest",
        title="Files to take",
        description="Of those that match: the newest, all, the new ones (not loaded yet), or the next new one.",
    )
    file_column: str = Field(
        default="",
        max_length=128,
        pattern=r"^[^\x00]*$",
        title="Column for the file's name",
        description="Adds a column of this name, which tells each row's file.",
    )
    format: Format = Field(default="auto", title="Format", description="With auto, the file's name decides.")
    member: str = Field(
        default="", title="File in the zip archive", description="A name or pattern, if the archive holds several."
    )
    sheet: str = Field(
        default="",
        title="Sheet",
        description="Its name, if the workbook has several with data.",
        json_schema_extra={"when": {"format": ["auto", "excel"]}},
    )
    header_row: int = Field(
        default=0,
        ge=0,
        le=1000,
        title="Header row",
        description="The number of the line or row that names the columns. With 0, Yres looks for it.",
        json_schema_extra={"when": {"format": ["auto", "csv", "excel"]}},
    )
    encoding: Encoding = Field(
        default="auto",
        title="Encoding",
        description="With auto: UTF-8, UTF-16 or Windows-1252.",
        json_schema_extra={"when": {"format": ["auto", "csv", "jsonl"]}},
    )

    @property
    def skips_loaded(self) -> bool:
        return self.take in ("new", "next")
