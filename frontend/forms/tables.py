"""Adding one table and changing its options."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from django import forms
from pydantic import ValidationError

from dataplane.datatypes import NUMBERS, DataType, Kind
from dataplane.definitions import LoadType, TableOptions
from frontend.wording import LOAD_TYPES

_DELTA_KINDS = (*NUMBERS, Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
_GRID = ("columns", "keys", "tracked", "delta_columns", "accepted")
_ADVANCED = ("load_filter", "overlap", "missing_columns", "schema_his", "schema_stage", "shrink_guard", "keep_stage")
MISSING_COLUMNS = [("fail", "Fail the load and ask"), ("retire", "Retire the column")]


@dataclass(frozen=True)
class Explained:
    name: str
    meaning: str


@dataclass
class ColumnRow:
    name: str
    type: DataType
    stored_name: str = ""  # Once it has one, which then never changes.
    delta_flaws: list[str] = field(default_factory=list)
    suggested_type: str = ""
    # What the form holds:
    ticked: set[str] = field(default_factory=set)
    chosen_type: str = ""
    chosen_name: str = ""

    @property
    def can_be_delta(self) -> bool:
        return (self.type.kind in _DELTA_KINDS and not self.type.array) or self.suggested_type not in ("", "boolean")


class TagsField(forms.Field):
    widget = forms.TextInput

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[str]:
        return [tag.strip() for tag in (value or "").split(",") if tag.strip()]


def tags_field() -> TagsField:
    return TagsField(required=False, help_text="Separated by commas. A run can choose its tables by a tag.")


def fingerprint(rows: Iterable[ColumnRow]) -> str:
    """Tells whether a form was filled in for these columns."""
    return sha256(repr([row.name for row in rows]).encode()).hexdigest()


class TableForm(forms.Form):
    load_type = forms.ChoiceField(
        choices=[(load_type.value, Explained(load_type, LOAD_TYPES[load_type])) for load_type in LoadType],
        widget=forms.RadioSelect,
    )
    tags = tags_field()
    load_filter = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        help_text="An SQL condition on the source's columns, such as country = 'NL'. Only matching rows are loaded.",
    )
    overlap = forms.DecimalField(
        required=False,
        help_text="How far before the watermark to read again: seconds for timestamps, days for dates. "
        "Empty means one hour, one day, or 1,000 for numbers.",
    )
    missing_columns = forms.ChoiceField(label="When a column disappears", choices=MISSING_COLUMNS)
    schema_his = forms.CharField(label="History schema", required=False, empty_value=None)
    schema_stage = forms.CharField(label="Stage schema", required=False, empty_value=None)
    shrink_guard = forms.BooleanField(label="Stop a load that would remove many records", required=False)
    keep_stage = forms.BooleanField(label="Keep the staged rows after a load", required=False)

    def __init__(self, data: Any, rows: list[ColumnRow], options: TableOptions) -> None:
        names = [row.name for row in rows]
        initial = options.model_dump(mode="json") | {
            "columns": [name for name in names if name in (options.columns or names)],
            "tracked": [name for name in names if name not in options.untracked_columns],
        }
        super().__init__(data, initial=initial)
        self.rows, self.fingerprint, self._before = rows, fingerprint(rows), options
        for box in _GRID:
            self.fields[box] = forms.MultipleChoiceField(
                choices=[(name, name) for name in names], required=False, widget=forms.MultipleHiddenInput
            )
        for name in ("schema_his", "schema_stage"):
            self.fields[name].widget.attrs["placeholder"] = "The environment's own"
        if options.file:
            del self.fields["load_filter"]
        ticked = {box: set(self[box].value() or ()) for box in _GRID}
        for position, row in enumerate(rows):
            row.ticked = {box for box in _GRID if row.name in ticked[box]}
            row.chosen_type = self.data.get(f"type_{position}", str(options.column_types.get(row.name, ""))).strip()
            row.chosen_name = self.data.get(f"name_{position}", "").strip()

    @property
    def advanced(self) -> list[forms.BoundField]:
        return [self[name] for name in _ADVANCED if name in self.fields]

    def clean(self) -> None:
        if not self.cleaned_data.get("columns") or any(box in self.errors for box in _GRID):
            raise forms.ValidationError("Tick at least one column to load, from those that the table has now.")
        self.cleaned_data["column_types"] = {row.name: _chosen_type(row) for row in self.rows if row.chosen_type}

    def options(self) -> dict[str, Any]:
        options = {name: value for name, value in self.cleaned_data.items() if name != "accepted"}
        chosen, tracked = options["columns"], options.pop("tracked")
        options["untracked_columns"] = [name for name in chosen if name not in tracked]
        options["columns"] = [] if len(chosen) == len(self.rows) else chosen
        return options

    def changes(self) -> dict[str, Any]:
        """Only what the user touched, so that saving reorders no key and clears no watermark."""
        touched = set(self.changed_data)
        if touched & {"columns", "tracked"}:
            touched.add("untracked_columns")
        if self.cleaned_data["column_types"] != self._before.column_types:
            touched.add("column_types")
        return {name: value for name, value in self.options().items() if name in touched}


class NewTableForm(TableForm):
    target = forms.CharField(
        label="Name in the warehouse",
        required=False,
        empty_value=None,
        help_text="Like its columns' names, it cannot be changed later.",
        widget=forms.TextInput({"placeholder": "Source_schema_table"}),
    )

    def new_table(self, read_options: Mapping[str, Any]) -> dict[str, Any]:
        options = self.options() | {"column_names": {row.name: row.chosen_name for row in self.rows if row.chosen_name}}
        if "keys" not in self.changed_data:
            options["keys"] = self._before.keys  # In the source's own order.
        accepted = {row.name: row.suggested_type for row in self.rows if "accepted" in row.ticked}
        typed = {"types": {**read_options.get("types", {}), **accepted}} if accepted else {}
        return options | {"read_options": {**read_options, **typed}}


def _chosen_type(row: ColumnRow) -> DataType:
    try:
        return DataType.model_validate(row.chosen_type.lower().replace(" ", ""))
    except ValidationError:
        raise forms.ValidationError(
            f"{row.name}: '{row.chosen_type}' is not a type. Use one such as text, text(50), bigint or decimal(18,2)."
        ) from None
