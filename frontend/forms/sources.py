"""A source's form, generated from its connector's settings."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from dataplane.connectors.base import Connector
from frontend.forms.generated import ModelFields


class ConnectionForm(forms.Form):
    def __init__(self, data: Any, connector: type[Connector], initial: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        self.settings = ModelFields(self, connector.Settings, initial)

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
