"""Form fields, generated from a flat pydantic model. The model remains the judge of what is entered."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from pydantic import BaseModel

Schema = dict[str, Any]


class ModelFields:
    """Adds a field to `form` for each of the model's, under `prefix` and its name. Iterating gives them bound."""

    def __init__(
        self, form: forms.Form, model: type[BaseModel], initial: Mapping[str, Any] | None = None, prefix: str = ""
    ) -> None:
        self._form, self._prefix, self._initial = form, prefix, initial or {}
        schema = model.model_json_schema()
        self._settings = {name: _flattened(setting, schema) for name, setting in schema["properties"].items()}
        for name, setting in self._settings.items():
            # A browser would not send a form with a required field that is hidden.
            field = _field(setting, name in schema.get("required", ()) and "when" not in setting)
            if not _is_secret(setting):
                field.initial = self._initial.get(name, setting.get("default"))
            if when := setting.get("when"):
                choices = {form.add_prefix(prefix + other): list(map(str, among)) for other, among in when.items()}
                field.widget.attrs["data-when"] = json.dumps(choices)
            form.fields[prefix + name] = field

    def __len__(self) -> int:
        return len(self._settings)

    def __iter__(self) -> Iterator[forms.BoundField]:
        return (self._form[self._prefix + name] for name in self._settings)

    def values(self) -> dict[str, Any]:
        """Of a valid form: what applies to the choices made, and is neither empty nor the default."""
        entered = {name: self._form.cleaned_data[self._prefix + name] for name in self._settings}
        given = {name: value for name, value in entered.items() if value not in (None, "")}
        return {
            name: value
            for name, value in given.items()
            if self._applies(name, given) and value != self._settings[name].get("default")
        }

    def facts(self) -> list[tuple[str, Any]]:
        """The labels and initial values that are worth showing."""
        return [
            (setting["title"], self._initial[name])
            for name, setting in self._settings.items()
            if self._initial.get(name) not in (None, "", [], {}) and self._applies(name, self._initial)
        ]

    def _applies(self, name: str, values: Mapping[str, Any]) -> bool:
        return all(
            values.get(other, self._settings[other].get("default")) in among and self._applies(other, values)
            for other, among in self._settings[name].get("when", {}).items()
        )


class _Text(forms.CharField):
    def to_python(self, value: Any) -> Any:
        return str(super().to_python(value)).replace("\r\n", "\n")


class _Lines(forms.Field):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class Pairs(_Lines):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(f"{name} = {item}" for name, item in value.items()) if isinstance(value, Mapping) else value

    def to_python(self, value: Any) -> Any:
        pairs: dict[str, str] = {}
        for number, line in enumerate(super().to_python(value), 1):
            name, sign, item = (part.strip() for part in line.partition("="))
            if not (name and sign) or name in pairs:
                raise forms.ValidationError(f"Write line {number} as name = value, and give each name once.")
            pairs[name] = item
        return pairs


class _SecretArea(forms.Textarea):
    def format_value(self, value: Any) -> None:
        return None


def _is_secret(setting: Schema) -> bool:
    return setting.get("format") == "password"


def _flattened(setting: Schema, schema: Schema) -> Schema:
    """JSON schema keeps an optional field's type under `anyOf`, and an enumeration's choices under `$defs`."""
    setting = setting.get("anyOf", [{}])[0] | setting
    return dict(schema["$defs"][setting["$ref"].rpartition("/")[2]] | setting) if "$ref" in setting else setting


def _field(setting: Schema, required: bool) -> forms.Field:
    kind, area = setting.get("type"), {"rows": 3, "spellcheck": "false"}
    common = {"label": setting["title"], "help_text": setting.get("description", "")}
    common["required"] = required and kind != "boolean"
    if _is_secret(setting):
        # The browser keeps what was typed across a test or a refusal, so the server never has to send it back.
        kept = {"autocomplete": "new-password", "hx-preserve": "true"}
        secret = _SecretArea(area | kept) if setting.get("multiline") else forms.PasswordInput(kept)
        return _Text(strip=False, widget=secret, **common)
    if "enum" in setting:
        by_text = {str(choice): choice for choice in setting["enum"]}
        choices = [(text, text) for text in by_text]
        if "" not in by_text and setting.get("default") is None:
            choices.insert(0, ("", "Choose" if required else ""))
        return forms.TypedChoiceField(choices=choices, coerce=by_text.__getitem__, **common)
    match kind:
        case "boolean":
            return forms.BooleanField(**common)
        case "integer":
            return forms.IntegerField(**common)
        case "array":
            return _Lines(widget=forms.Textarea(area | {"placeholder": "One on each line"}), **common)
        case "object":
            return Pairs(widget=forms.Textarea(area | {"placeholder": "name = value, one on each line"}), **common)
    return _Text(strip=False, widget=forms.Textarea(area) if setting.get("multiline") else None, **common)
