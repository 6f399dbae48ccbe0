"""Sources as the Azure plane gets at them: databases only through Data Factory, and files and APIs by itself."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel, SecretStr

from dataplane.azure import factory, questions, requests, runtimes
from dataplane.azure.blobs import BlobFolder
from dataplane.azure.cloud import Azure
from dataplane.azure.keyvault import KeyVault
from dataplane.azure.publishing import Publisher
from dataplane.azure.questions import Purpose, Question
from dataplane.connectors import connector_class, is_asked_through_factory
from dataplane.connectors.base import Connector, TableRef
from dataplane.definitions import parse
from dataplane.errors import Invalid, Unavailable, YresError
from dataplane.network import NetworkPolicy
from dataplane.reach import Link, Reach, secrets_of
from dataplane.records import Preview
from dataplane.shapes import TableShape
from dataplane.vault import Secret
from dataplane.waiting import patiently
from dataplane.warehouse.session import Row, Session

Answer = TypeVar("Answer")


def _secret_names(source: Link) -> dict[str, str]:
    fields = connector_class(source.type).Settings.model_fields
    return {name: factory.secret_name(source.name, name) for name in fields if fields[name].annotation is SecretStr}


class AzureReach(Reach):
    def __init__(self, azure: Azure, publisher: Publisher, network: NetworkPolicy) -> None:
        super().__init__(KeyVault(azure), BlobFolder(azure), network)
        self._azure = azure
        self._publisher = publisher

    def checked_runtime(self, runtime: str | None) -> str | None:
        if not runtime or runtime == runtimes.DEFAULT:
            return None
        names = [known.name for known in runtimes.all(self._azure)]
        if runtime not in names:
            choices = ", ".join(dict.fromkeys([runtimes.DEFAULT, *names]))
            raise Invalid(
                f"integration_runtime: Choose one of {choices}, or register it first.", field="integration_runtime"
            )
        return runtime

    def remember(self, source: str, settings: BaseModel) -> None:
        for field, secret in secrets_of(settings).items():
            self.vault.put(factory.secret_name(source, field), secret)

    def recall(self, source: Link) -> BaseModel:
        secrets = {field: self.vault.get(name) for field, name in _secret_names(source).items()}
        return parse(connector_class(source.type).Settings, {**source.connection, **secrets})

    def forget(self, source: Link) -> None:
        for name in _secret_names(source).values():
            self.vault.delete(name)
        if not is_asked_through_factory(source.type):
            self.tokens(source.name).delete()

    def admit(self, source: Link) -> None:
        self._publisher.refuse_unpublishable(source)
        with self._azure.warehouse.session() as session:
            questions.forget_shapes(session, source.name)

    def sources_changed(self) -> None:
        # The change stands all the same. The publication shows the failure, and a sweep makes up for it.
        with suppress(YresError):
            patiently(self._publisher.publish)

    def tokens(self, source: str) -> Secret:
        return Secret(self.vault, factory.secret_name(source, "tokens"))

    def connect(self, source: Link) -> Connector:
        assert not is_asked_through_factory(source.type), "Only Data Factory connects to a customer's databases."
        if source.runtime:
            raise Invalid(
                f"Yres reads a {source.type} source itself, so it cannot use an integration runtime. Leave it out.",
                field="integration_runtime",
            )
        return super().connect(source)

    def _answered(self, session: Session, question: Question) -> Row:
        """Its request once that has succeeded. Until then it raises Waiting."""
        request = questions.find(session, question) or questions.put(session, question)
        with suppress(Unavailable):
            requests.Requests(self._azure).advance(session, request)
        now = questions.find(session, question)
        if now is None or now.EndedAt is None:
            raise questions.waiting(question.source)
        if now.Status == requests.FAILED:
            questions.discard(session, now)
            raise questions.failure(now, self._azure.site)
        return now

    def _take(
        self, purpose: Purpose, source: Link, read: Callable[[Session, Row], Answer], shape: TableShape | None = None
    ) -> Answer:
        question = Question(purpose=purpose, source=source.name, source_type=source.type, shape=shape)
        with self._azure.warehouse.session() as session:
            request = self._answered(session, question)
            answer = read(session, request)
            questions.discard(session, request)
        return answer

    def test(self, source: Link) -> None:
        if not is_asked_through_factory(source.type):
            super().test(source)
        else:
            patiently(lambda: self._publisher.publish_trial(source))
            patiently(lambda: self._take(Purpose.TEST, source, lambda *_: None))

    def discover(self, source: Link) -> list[TableShape]:
        if not is_asked_through_factory(source.type):
            return super().discover(source)
        return list(patiently(lambda: self._take(Purpose.REFRESH, source, questions.shapes)).values())

    def look_at(self, source: Link, table: TableRef) -> TableShape:
        if not is_asked_through_factory(source.type):
            return super().look_at(source, table)
        question = Question(purpose=Purpose.SHAPE, source=source.name, source_type=source.type, tables=[table])
        with self._azure.warehouse.session() as session:
            request = self._answered(session, question)
            if shape := questions.shapes(session, request).get((table.schema, table.table)):
                return shape
            questions.discard(session, request)
        raise questions.table_gone(table.schema, table.table)

    def preview(self, source: Link, table: TableRef) -> Preview:
        if not is_asked_through_factory(source.type):
            return super().preview(source, table)
        shape = self.look_at(source, table)
        rows = self._take(Purpose.PREVIEW, source, questions.rows, shape)
        return Preview(tuple(column.name for column in shape.columns), rows)
