"""The fields of a connection that apply to only some ways of signing in."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, SecretStr, ValidationInfo, field_validator

NO_SECRET = SecretStr("")


def only_for(ways: tuple[str, ...], default: Any, title: str, description: str, **hints: Any) -> Any:
    extra: dict[str, Any] = {"when": {"authentication": list(ways)}, **hints}
    return Field(
        default, max_length=10_000, title=title, description=description, validate_default=True, json_schema_extra=extra
    )


def needed(fields: Mapping[str, tuple[str, ...]]) -> Any:
    """A validator: each authentication needs its fields."""

    def is_given(value: str | SecretStr, info: ValidationInfo) -> str | SecretStr:
        if not value and info.field_name in fields.get(info.data.get("authentication", ""), ()):
            raise ValueError("This way of signing in needs it")
        return value

    return field_validator(*{name for names in fields.values() for name in names})(is_given)
