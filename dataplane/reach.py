"""How a plane gets at its sources: their stored connections, their uploads and the network that it may use."""

import builtins
import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from pydantic import BaseModel, SecretStr

from dataplane.connectors import connector_class
from dataplane.connectors.base import Connector, Reading, Surroundings, TableRef, Wanted
from dataplane.datatypes import TEXT
from dataplane.definitions import parse
from dataplane.errors import Invalid
from dataplane.network import NetworkPolicy
from dataplane.records import Preview
from dataplane.shapes import TableShape
from dataplane.storage import Files, StoredFile
from dataplane.vault import Secret, Vault
from dataplane.warehouse.session import Row

PREVIEW_ROWS = 20


@dataclass(frozen=True)
class Link:
    """The way to a source, but for its secrets, which the vault keeps under `name`."""

    name: str
    type: str
    connection: Mapping[str, Any]
    runtime: str | None

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(row.Source, row.SourceType, json.loads(row.Connection or "{}"), row.IntegrationRuntime)

    @property
    def kind(self) -> builtins.type[Connector]:
        return connector_class(self.type)


def secrets_of(settings: BaseModel) -> dict[str, str]:
    return {name: value.get_secret_value() for name, value in settings if isinstance(value, SecretStr)}


def without_secrets(settings: BaseModel) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude=set(secrets_of(settings)))


def _secret_name(source: str) -> str:
    return f"adf-{source.lower()}-connection"


class Reach:
    """This one connects to each source itself."""

    def __init__(self, vault: Vault, storage: Files, network: NetworkPolicy) -> None:
        self.vault = vault
        self.storage = storage
        self.network = network

    def uploads(self, source: str) -> Files:
        return self.storage.child("uploads", source.lower())

    def tokens(self, source: str) -> Secret:
        return Secret(self.vault, f"adf-{source.lower()}-tokens")

    def checked_runtime(self, runtime: str | None) -> str | None:
        if runtime:
            raise Invalid(
                "Only an Azure environment has integration runtimes. Leave it out.", field="integration_runtime"
            )
        return None

    def remember(self, source: str, settings: BaseModel) -> None:
        # One secret for all of it, so that a password never meets any host but its own.
        self.vault.put(_secret_name(source), json.dumps(without_secrets(settings) | secrets_of(settings)))

    def recall(self, source: Link) -> BaseModel:
        return parse(source.kind.Settings, json.loads(self.vault.get(_secret_name(source.name))))

    def forget(self, source: Link) -> None:
        self.vault.delete(_secret_name(source.name))
        self.tokens(source.name).delete()

    def admit(self, source: Link) -> None:
        """Raise unless the executor can take this connection into use."""

    def sources_changed(self) -> None:
        """For an executor that has to be told. The runner looks each time."""

    def connect(self, source: Link) -> Connector:
        surroundings = Surroundings(self.network, self.uploads(source.name), self.tokens(source.name))
        return source.kind(self.recall(source), surroundings)

    def connector(self, source: str, source_type: str) -> Connector:
        """For the runner, whose vault holds the whole connection."""
        return self.connect(Link(source, source_type, {}, None))

    def test(self, source: Link) -> None:
        with closing(self.connect(source)) as connector:
            connector.test()

    def discover(self, source: Link) -> list[TableShape]:
        with closing(self.connect(source)) as connector:
            return connector.discover()

    def files(self, source: Link) -> list[StoredFile]:
        with closing(self.connect(source)) as connector:
            return connector.files()

    @contextmanager
    def _reading(self, source: Link, table: TableRef) -> Iterator[Reading]:
        with closing(self.connect(source)) as connector, connector.read(table) as reading:
            yield reading

    def look_at(self, source: Link, table: TableRef) -> TableShape:
        with self._reading(source, table) as reading:
            return reading.shape

    def preview(self, source: Link, table: TableRef) -> Preview:
        with self._reading(source, table) as reading:
            as_text = [Wanted(column, TEXT) for column in reading.shape.columns]
            extract = reading.batches(connector_class(source.type).scripts(table, as_text, ()).select, as_text)
            rows = (
                row
                for batch in extract.batches
                for row in zip(*(column[:PREVIEW_ROWS].to_pylist() for column in batch.columns), strict=True)
            )
            return Preview(tuple(column.name for column in reading.shape.columns), tuple(islice(rows, PREVIEW_ROWS)))
