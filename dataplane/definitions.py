"""The promotable objects. A definition holds structure only, never credentials or an environment's state."""

from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, Literal, Self, TypeVar
from uuid import UUID, uuid4

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from dataplane.datatypes import DataType
from dataplane.errors import Invalid

Name = Annotated[str, StringConstraints(min_length=1, max_length=256, pattern=r"^[^\x00]+$")]
Identifier = Annotated[str, StringConstraints(max_length=40, pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
SourceName = Annotated[str, StringConstraints(max_length=40, pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")]
Tag = Annotated[str, StringConstraints(to_lower=True, max_length=40, pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
Filter = Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000, pattern=r"^[^\x00]*$")]

_PATTERN_RULES = {
    "name": "Start with a letter, and use only letters, digits, hyphens and underscores",
    "schema_his": "Start with a letter, and use only letters, digits and underscores",
    "schema_stage": "Start with a letter, and use only letters, digits and underscores",
    **dict.fromkeys(("tag", "tags", "add_tags", "remove_tags"), "A tag holds letters, digits, hyphens and underscores"),
}


class LoadType(StrEnum):
    FULL = "FULL"
    IMAGE = "IMAGE"
    DELTA = "DELTA"
    DELTAIMAGE = "DELTAIMAGE"
    RELOAD = "RELOAD"
    OVERWRITE = "OVERWRITE"
    ADDITIONAL = "ADDITIONAL"


NEED_KEY = (LoadType.FULL, LoadType.DELTA, LoadType.DELTAIMAGE)
NEED_DELTA = (LoadType.DELTA, LoadType.DELTAIMAGE)
WINDOWED = (*NEED_DELTA, LoadType.ADDITIONAL)


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True)


class TypeMappings(Strict):
    type_mappings: dict[Annotated[Name, StringConstraints(to_lower=True)], DataType] = Field(
        default={}, max_length=500, description="A type at the source to a wider one, or to text."
    )


class SourceDefinition(TypeMappings):
    kind: Literal["source"] = "source"
    format: Literal[1] = 1
    id: UUID = Field(default_factory=uuid4)
    name: SourceName
    type: str


class TableOptions(Strict):
    """What a user can change about a table. Columns go by their names at the source."""

    load_type: LoadType
    keys: tuple[Name, ...] | None = Field(
        default=None, description="Left out: the source's primary key, else a unique constraint. Empty: no key."
    )
    columns: tuple[Name, ...] = Field(default=(), description="Empty: all columns, including future ones.")
    untracked_columns: tuple[Name, ...] = ()
    delta_columns: tuple[Name, ...] = Field(default=(), max_length=2)
    overlap: Decimal | None = Field(
        default=None, ge=0, lt=10**15, decimal_places=6, description="Seconds for timestamps, days for dates."
    )
    load_filter: Filter = ""
    file: Name | None = None
    read_options: dict[str, Any] = Field(default={}, description="How to read it. Each source type has its own.")
    missing_columns: Literal["fail", "retire"] = "fail"
    retired_columns: tuple[Name, ...] = Field(default=(), description="Retired for as long as the source lacks them.")
    column_types: dict[Name, DataType] = Field(default={}, description="Stored types that no longer follow the source.")
    shrink_guard: bool = True
    keep_stage: bool = False
    schema_his: Identifier | None = None
    schema_stage: Identifier | None = None
    tags: tuple[Tag, ...] = Field(default=(), max_length=20, description="A run can choose its tables by one.")


class TableEdit(TableOptions):
    renamed_columns: dict[Name, Name] = Field(default={}, description="Old name at the source to new name.")


class NewTable(TableOptions):
    source: str
    source_schema: Name = Field(alias="schema")
    table: Name
    target: Name | None = Field(default=None, description="Its name in the warehouse, if not the usual one.")
    column_names: dict[Name, Name] = Field(default={}, description="Name at the source to name in the warehouse.")


class TableDefinition(TableOptions):
    kind: Literal["table"] = "table"
    format: Literal[1] = 1
    id: UUID = Field(default_factory=uuid4)
    source_id: UUID
    source_schema: Name = Field(alias="schema")
    table: Name
    target: Name
    keys: tuple[Name, ...] = ()
    column_names: dict[Name, Name] = Field(
        default={}, description="Names in the warehouse that were chosen, or kept across a rename at the source."
    )

    def edited(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some options replaced."""
        if fixed := sorted(set(changes) - set(TableOptions.model_fields)):
            raise Invalid(f"'{fixed[0]}' is not a table option that can be changed.", field=fixed[0])
        return parse(type(self), {**self.model_dump(), **changes})


Definition = SourceDefinition | TableDefinition
DEFINITION: TypeAdapter[Definition] = TypeAdapter(Annotated[Definition, Field(discriminator="kind")])


class RunRequest(Strict):
    """With `target`, Direct Workflow YRES; otherwise Dynamic Workflow YRES over the tables that match."""

    source: Name | None = None
    source_schema: Name | None = Field(default=None, alias="schema")
    table: Name | None = None
    target: Name | None = None
    tag: Tag | None = None
    load_type: LoadType | None = None
    load_filter: Filter = ""
    allow_shrink: bool = False
    running_tier: Identifier | None = Field(default=None, description="Azure only: the service tier during the run.")
    revert_to_tier: Identifier | None = Field(default=None, description="Left out: the DefaultServiceTier setting.")


Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], values: Mapping[str, Any]) -> Model:
    """Validate user input. The error names the field and never repeats the value, which may be a secret."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][0]) if first["loc"] else None
        problem = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["type"] == "string_pattern_mismatch":
            problem = _PATTERN_RULES.get(field or "", "It holds a character that is not allowed")
        raise Invalid(f"{field}: {problem}." if field else f"{problem}.", field=field) from None
