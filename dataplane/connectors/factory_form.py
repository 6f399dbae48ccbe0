"""What a source type tells Data Factory. Each connector has one `FactoryForm`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dataplane.connectors.base import TableRef, Wanted
from dataplane.shapes import TableShape

Json = dict[str, Any]


def expression(text: str) -> Json:
    return {"value": f"@{text}", "type": "Expression"}


def quoted(text: str) -> str:
    """Text inside an expression."""
    return "'" + text.replace("'", "''") + "'"


def literal(text: str) -> str:
    """Text as a property's value, in a form that the factory does not take for an expression of its own."""
    return f"@string({quoted(text)})" if text.startswith("@") or "@{" in text else text


def field_name(position: int) -> str:
    """A Copy knows source columns by position, so no name of a user's enters its mapping. Field 0 is the mark."""
    return f"c{position}"


def translator(sink_columns: Sequence[str]) -> Json:
    return {
        "type": "TabularTranslator",
        "mappings": [
            {"source": {"name": field_name(position)}, "sink": {"name": name}}
            for position, name in enumerate(sink_columns)
        ],
        "typeConversion": True,
        "typeConversionSettings": {"allowDataTruncation": False, "treatBooleanAsNumber": False, "culture": "en-us"},
    }


@dataclass(frozen=True)
class Place:
    """What a linked service may refer to."""

    secret: Callable[[str], Json]  # The Key Vault reference for a field of the connection.
    blob_endpoint: str
    container: str


class Questions(ABC):
    """Queries about a database. Each gives a position and one text for every row of its answer."""

    test: str

    @abstractmethod
    def shapes(self, tables: Sequence[TableRef] | None) -> str:
        """Of these tables, or of all."""

    @abstractmethod
    def read_shapes(self, answers: Sequence[str]) -> list[TableShape]: ...

    @abstractmethod
    def preview(self, shape: TableShape, limit: int) -> str:
        """Each text is a JSON array of texts and nulls."""


class FactoryForm(ABC):
    # Without them, Yres itself reads the source and hands Data Factory the rows.
    questions: Questions | None = None
    differences = ""  # From the runner, in a sentence or two that a user reads before saving the source.
    around_query: tuple[str, str] = ("", "")  # What gives a RangesScript the session settings of an extract.

    @abstractmethod
    def linked_service(self, connection: Mapping[str, Any], place: Place) -> Json:
        """Its `type` and `typeProperties`. Users' text goes through `literal`."""

    @abstractmethod
    def dataset(self, place: Place) -> Json:
        """Its `type` and `typeProperties`. It may use its parameter LoadId."""

    @abstractmethod
    def source(self, query: Json, timeout: str) -> Json:
        """The Copy's source."""

    def around_script(
        self, shape: TableShape, columns: Sequence[Wanted], chosen: Collection[str] | None
    ) -> tuple[str, str]:
        """What goes before and after DeltaScript, so that the Copy gets `columns` exactly, by `field_name`, or fails.

        It also fails if the source differs from `shape` in the `chosen` columns. None means all, including new ones.
        """
        return "", ""
