"""Fields that the sources of remote files share."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field, SecretStr, StringConstraints, ValidationInfo, field_validator

NO_SECRET = SecretStr("")


def stays_inside(path: str) -> bool:
    """Whether it leads straight down from a folder, however a server reads it."""
    is_plain = not any(character == "\\" or character < " " for character in path)
    return is_plain and all(part.strip(". ") for part in path.split("/"))


def _checked_folder(folder: str) -> str:
    if folder.strip("/") and not stays_inside(folder.strip("/")):
        raise ValueError("Write a path such as exports/sales, with forward slashes and without . or ..")
    return folder


FolderPath = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1024), AfterValidator(_checked_folder)]


def as_prefix(folder: str) -> str:
    return f"{folder.strip('/')}/".lstrip("/")


def only_for(authentication: str, default: Any, title: str, description: str, **hints: Any) -> Any:
    extra: dict[str, Any] = {"when": {"authentication": [authentication]}, **hints}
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
