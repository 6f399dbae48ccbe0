"""The source that is a Salesforce organization."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from dataplane.connectors.base import Connector, Reading, Scripts, Surroundings, TableRef, Wanted
from dataplane.connectors.files.form import FileForm
from dataplane.connectors.salesforce import describing, scripts
from dataplane.connectors.salesforce.filters import Filter
from dataplane.connectors.salesforce.org import Org, understood
from dataplane.connectors.salesforce.reading import SalesforceReading
from dataplane.connectors.salesforce.settings import SalesforceOptions, SalesforceSettings
from dataplane.connectors.services.clock import clock_of
from dataplane.definitions import parse
from dataplane.errors import SourceError
from dataplane.shapes import TableShape


class SalesforceConnector(Connector):
    source_type = "SALESFORCE"
    label = "Salesforce"
    Settings = SalesforceSettings
    ReadOptions = SalesforceOptions
    factory_form = FileForm()

    def __init__(self, settings: SalesforceSettings, surroundings: Surroundings) -> None:
        super().__init__(settings, surroundings)
        self._org = Org(settings, surroundings)

    def test(self) -> None:
        describing.queryable_objects(self._org)

    def discover(self) -> list[TableShape]:
        return list(describing.discover(self._org))

    @contextmanager
    def read(self, table: TableRef) -> Iterator[Reading]:
        if not re.fullmatch(describing.NAME_PATTERN, table.table):
            raise SourceError("Name the object by its API name, such as Account or Invoice__c.", field="table")
        options, answer = parse(SalesforceOptions, table.options), self._org.get(f"sobjects/{table.table}/describe")
        description = understood(describing.Description, answer.json())
        shape = describing.shape_of(description, file_contents=options.file_contents)
        shape = replace(shape, schema=table.schema, table=table.table)
        yield SalesforceReading(self._org, options, shape, clock_of(answer))

    def close(self) -> None:
        self._org.close()

    @classmethod
    def scripts(cls, table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
        return scripts.build(table, columns, delta_columns)

    @classmethod
    def checked_filter(cls, expression: str, columns: Sequence[str]) -> str:
        return Filter(expression, columns).checked()
