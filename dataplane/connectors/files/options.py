"""How a table's files are chosen and read."""

from typing import Literal

from pydantic import Field

from dataplane.definitions import Strict

Format = Literal["auto", "csv", "excel", "parquet", "jsonl"]


class FileOptions(Strict):
    take: Literal["newest", "all", "new"] = Field(
        default="newest",
        title="Files to take",
        description="Of those that match: the newest, all of them, or the new ones, which are not loaded yet.",
    )
    file_column: str = Field(
        default="",
        max_length=128,
        title="Column for the file's name",
        description="Adds a column of this name, which tells each row's file.",
    )
    format: Format = Field(default="auto", title="Format", description="With auto, the file's name decides.")
