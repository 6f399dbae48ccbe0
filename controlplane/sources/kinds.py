"""The source types, as users choose between them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from dataplane.connectors.base import Connector
from dataplane.connectors.files.source import FileSource


class Family(StrEnum):
    DATABASES = "Databases"
    APIS = "APIs"
    FILES = "Files"


@dataclass(frozen=True)
class SourceType:
    """`connection` and `read_options` are JSON schemas."""

    type: str
    label: str
    family: Family
    has_dictionary: bool
    holds_files: bool
    takes_uploads: bool
    differences_on_azure: str
    connection: dict[str, Any]
    read_options: dict[str, Any]


def family(connector: type[Connector]) -> Family:
    if issubclass(connector, FileSource):
        return Family.FILES
    return Family.DATABASES if "host" in connector.Settings.model_fields else Family.APIS


def described(connector: type[Connector]) -> SourceType:
    return SourceType(
        connector.source_type,
        connector.label,
        family(connector),
        connector.has_dictionary,
        connector.holds_files,
        connector.takes_uploads,
        connector.factory_form.differences,
        connector.Settings.model_json_schema(),
        connector.ReadOptions.model_json_schema(),
    )
