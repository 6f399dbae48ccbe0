"""Adding, editing and removing many tables."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django import forms

from dataplane.definitions import LoadType
from dataplane.operations.bulk import Candidate
from frontend.forms.tables import MISSING_COLUMNS, TagsField, tags_field
from frontend.wording import LOAD_TYPES, counted

_AS_IT_IS = ("", "Leave as it is")


def _load_types(unset: tuple[str, str]) -> forms.ChoiceField:
    choices = [(load_type.value, f"{load_type}: {LOAD_TYPES[load_type]}") for load_type in LoadType]
    return forms.ChoiceField(choices=[unset, *choices], required=False)


def _switch(label: str) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[_AS_IT_IS, ("true", "On"), ("false", "Off")], required=False)


class NewTablesForm(forms.Form):
    load_type = _load_types(("", "As proposed for each table"))
    tags = tags_field()

    def offer_schemas(self, candidates: Sequence[Candidate]) -> None:
        sizes = Counter(each.schema for each in candidates)
        self.fields["schema"] = forms.ChoiceField(choices=[(schema, schema) for schema in sizes])
        self.fields["views"] = forms.BooleanField(label="Add its views too", required=False)
        self.order_fields(["schema", "load_type", "tags"])


class SharedOptionsForm(forms.Form):
    add_tags = TagsField(required=False, help_text="Separated by commas.")
    remove_tags = TagsField(required=False)
    load_type = _load_types(_AS_IT_IS)
    overlap = forms.DecimalField(required=False, help_text="Seconds for timestamps, days for dates.")
    missing_columns = forms.ChoiceField(
        label="When a column disappears", choices=[_AS_IT_IS, *MISSING_COLUMNS], required=False
    )
    schema_his = forms.CharField(label="History schema", required=False)
    shrink_guard = _switch("Stop a load that would remove many records")
    keep_stage = _switch("Keep the staged rows after a load")


class RemovalForm(forms.Form):
    """As with a reset, the confirmation holds for the count that was shown."""

    def __init__(self, data: Any, versions: int, *, may_delete: bool) -> None:
        self.versions = versions
        self.is_outdated = data is not None and "delete_history" in data and data.get("shown") != str(versions)
        super().__init__({} if self.is_outdated else data)
        if may_delete:
            self.fields["delete_history"] = forms.BooleanField(
                label=f"Also delete the history for good: {counted(versions, 'version')}, and the log of loads",
                required=False,
            )

    def clean(self) -> None:
        if self.is_outdated:
            raise forms.ValidationError("The history has changed since this was opened. Check the new count.")

    @property
    def deletes_history(self) -> bool:
        return bool(self.cleaned_data.get("delete_history"))
