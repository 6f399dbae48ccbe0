from typing import Literal

import pytest
from django import forms
from pydantic import BaseModel, Field, SecretStr

from dataplane.connectors import connector_classes
from frontend.forms.generated import ModelFields


class Settings(BaseModel):
    url: str
    login: Literal["none", "key"] = "none"
    version: Literal[2, 4] = 4
    key: SecretStr = Field(SecretStr(""), json_schema_extra={"when": {"login": ["key"]}, "multiline": True})
    names: tuple[str, ...] = ()
    headers: dict[str, str] = {}


def generated(data=None, initial=None):
    form = forms.Form(data and {f"read_{name}": value for name, value in data.items()})
    return form, ModelFields(form, Settings, initial, prefix="read_")


def test_what_is_typed_becomes_the_models_values_without_its_defaults():
    form, fields = generated(
        {"url": "u", "login": "none", "version": "2", "names": "a\r\n\r\n b", "headers": "x = 1=2"}
    )
    assert form.is_valid()
    assert fields.values() == {"url": "u", "version": 2, "names": ["a", "b"], "headers": {"x": "1=2"}}


@pytest.mark.parametrize(("login", "key"), [("key", "top\nsecret"), ("none", None)])
def test_a_secret_counts_only_for_its_choice_and_is_never_sent_back(login, key):
    form, fields = generated({"url": "u", "login": login, "key": "top\r\nsecret"})
    assert form.is_valid()
    assert fields.values().get("key") == key
    assert "secret" not in str(form["read_key"])


def test_a_line_that_is_no_pair_is_named():
    form, _ = generated({"url": "u", "headers": "a = 1\nb"})
    assert "line 2" in form.errors["read_headers"][0]


def test_stored_lists_and_pairs_are_shown_as_they_are_typed():
    form, _ = generated(initial={"names": ["a", "b"], "headers": {"x": "1"}})
    assert (form["read_names"].value(), form["read_headers"].value()) == ("a\nb", "x = 1")


@pytest.mark.parametrize("connector", connector_classes())
def test_every_source_types_untouched_forms_give_its_defaults(connector):
    for model in (connector.Settings, connector.ReadOptions):
        shown = {field.name: field.value() for field in ModelFields(forms.Form(), model)}
        form = forms.Form({name: str(value) for name, value in shown.items() if value is not None})
        fields = ModelFields(form, model)
        for field in form.fields.values():
            field.required = False
        assert form.is_valid(), form.errors
        assert not any(fields.values().values())
