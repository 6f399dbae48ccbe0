"""Where a table's rows come from, and how they are read."""

from collections.abc import Mapping
from typing import Any

from django import forms

from dataplane.connectors.base import Connector
from frontend.forms.generated import ModelFields


class OriginForm(forms.Form):
    """`initial` has `schema`, `table`, `file` and `read_options`. A table from a Dictionary may need no field."""

    def __init__(self, data: Any, connector: type[Connector], initial: Mapping[str, Any], *, is_new: bool) -> None:
        super().__init__(data, initial=dict(initial))
        if is_new and not connector.has_dictionary:
            self.fields["table"] = forms.CharField(label="Table name")
            self.fields["schema"] = forms.CharField(help_text="Groups the source's tables in Monitoring.")
        if connector.holds_files:
            self.fields["file"] = forms.CharField(help_text="A file's name, or a pattern such as sales-*.csv.")
        self.names = [self[name] for name in self.fields]
        self.reading = ModelFields(self, connector.ReadOptions, initial["read_options"], prefix="read_")
        self.is_folded = connector.has_dictionary or connector.holds_files  # The defaults usually serve.

    def origin(self) -> dict[str, Any] | None:
        """None while something is missing or wrong."""
        if not self.is_bound:
            return dict(self.initial) if all(field.initial for field in self.names) else None
        if not self.is_valid():
            return None
        given = {field.name: self.cleaned_data[field.name] for field in self.names}
        return {**self.initial, **given, "read_options": self.reading.values()}
