"""Requests that concern many tables at once. They hold only names, so a job may keep them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from dataplane.definitions import Identifier, LoadType, Name, Strict, Tag

MAX_TABLES = 10_000


class TableFilter(Strict):
    source: Name | None = None
    source_schema: Name | None = Field(default=None, alias="schema")
    tag: Tag | None = None
    paused: bool | None = None
    search: str = Field(default="", max_length=256)


@dataclass(frozen=True)
class Tally:
    """How the tables that pass a filter divide."""

    tables: int
    paused: int
    schemas: dict[tuple[str, str], int]  # By source and schema.
    tags: dict[str, int]


class Selection(Strict):
    targets: tuple[Name, ...] | None = Field(default=None, max_length=MAX_TABLES)
    where: TableFilter | None = Field(default=None, description="Instead of `targets`. An empty one takes all tables.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.targets is None) == (self.where is None):
            raise ValueError("Choose the tables with either `targets` or `where`")
        return self


class SharedOptions(Strict):
    """What is left out stays as each table has it."""

    load_type: LoadType | None = None
    overlap: Decimal | None = Field(default=None, ge=0)
    missing_columns: Literal["fail", "retire"] | None = None
    shrink_guard: bool | None = None
    keep_stage: bool | None = None
    schema_his: Identifier | None = None
    add_tags: tuple[Tag, ...] = Field(default=(), max_length=20)
    remove_tags: tuple[Tag, ...] = Field(default=(), max_length=20)

    def changes(self, tags: tuple[str, ...]) -> dict[str, Any]:
        """For a table that has these tags."""
        options = self.model_dump(exclude={"add_tags", "remove_tags"}, exclude_none=True)
        return options | {"tags": [tag for tag in dict.fromkeys(tags + self.add_tags) if tag not in self.remove_tags]}


class SourceTable(Strict):
    source_schema: Name = Field(alias="schema")
    table: Name


class NewTables(Strict):
    """Each gets all of its columns, and the key and delta column that Yres proposes."""

    source: str
    source_schema: Name | None = Field(
        default=None, alias="schema", description="Every table of it that is in the Dictionary and not added yet."
    )
    views: bool = Field(default=False, description="With `schema`: its views too.")
    tables: tuple[SourceTable, ...] = Field(default=(), max_length=MAX_TABLES, description="Instead of `schema`.")
    load_type: LoadType | None = Field(default=None, description="Left out: as proposed for each table.")
    tags: tuple[Tag, ...] = Field(default=(), max_length=20)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.source_schema) == bool(self.tables):
            raise ValueError("Choose the tables with either `schema` or `tables`")
        return self
