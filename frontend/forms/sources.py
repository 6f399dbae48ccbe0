"""A source's connection, read options and type mappings."""

import json
from collections.abc import Iterable
from datetime import date
from typing import Any

from django import forms

from dataplane.connectors.base import Connector
from dataplane.records import Source, TypeMappingsInUse
from frontend.forms.generated import ModelFields, Pairs


class ConnectionForm(forms.Form):
    def __init__(self, data: Any, connector: type[Connector], source: Source | None = None) -> None:
        super().__init__(data)
        self.settings = ModelFields(self, connector.Settings, source.connection if source else None)
        if self.settings:
            self.fields["credentials_expire_on"] = forms.DateField(
                required=False,
                initial=source and source.credentials_expire_on,
                help_text="Optional. The list of sources warns of it a month ahead.",
                widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
            )

    @property
    def expire_on(self) -> date | None:
        return self.cleaned_data.get("credentials_expire_on")

    def offer_runtimes(self, names: Iterable[str], chosen: str | None) -> None:
        self.fields["integration_runtime"] = forms.ChoiceField(
            choices=[("", "AutoResolveIntegrationRuntime"), *((name, name) for name in names)],
            initial=chosen,
            required=False,
            help_text="Behind a firewall, choose one from the Azure page.",
        )

    @property
    def runtime(self) -> str | None:
        return self.cleaned_data.get("integration_runtime") or None

    @property
    def connection(self) -> dict[str, Any]:
        return self.settings.values()


class NewSourceForm(ConnectionForm):
    name = forms.CharField(
        help_text="It starts its tables' names in the warehouse, and cannot be changed.",
        widget=forms.TextInput({"autofocus": True}),
    )


class ReadingForm(forms.Form):
    def __init__(self, data: Any, connector: type[Connector]) -> None:
        super().__init__(data)
        if not connector.holds_files:
            self.fields["table"] = forms.CharField(max_length=256, help_text="A name for these records.")
        self.reading = ModelFields(self, connector.ReadOptions)

    @property
    def options(self) -> dict[str, Any]:
        return self.reading.values() if self.is_bound else {}

    @property
    def options_json(self) -> str:
        return json.dumps(self.options)


class TypeMappingsForm(forms.Form):
    type_mappings = Pairs(
        label="Mappings",
        required=False,
        help_text="A type at the source, with or without its size, and the wider type or text to store it as. "
        "A column that is stored wider already stays as it is, and so do delta columns.",
        widget=forms.Textarea(
            {"rows": 4, "placeholder": "integer = bigint\nnumeric = decimal(38,10)", "autofocus": True}
        ),
    )

    def __init__(self, data: Any, in_use: TypeMappingsInUse) -> None:
        super().__init__(data, initial={"type_mappings": in_use.type_mappings})
        self.types = in_use.types

    @property
    def mappings(self) -> dict[str, str]:
        return {name: stored.lower().replace(" ", "") for name, stored in self.cleaned_data["type_mappings"].items()}

    @property
    def shown(self) -> str:
        return json.dumps(self.mappings)

    @property
    def was_shown(self) -> bool:
        return bool(self.data.get("shown") == self.shown)
