"""Any API that answers GET with JSON."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from dataplane.connectors.base import WINDOW_START, Connector, Reading, Scripts, Surroundings, TableRef, Wanted
from dataplane.connectors.files.form import FileForm
from dataplane.connectors.http import below
from dataplane.connectors.rest.options import RestOptions, RestSettings
from dataplane.connectors.rest.reading import RestReading
from dataplane.definitions import parse
from dataplane.errors import Invalid
from dataplane.shapes import TableShape

_NOTHING_AT_THE_ROOT = (400, 404, 405)


class RestConnector(Connector):
    source_type = "REST"
    label = "REST API"
    Settings = RestSettings
    ReadOptions = RestOptions
    has_dictionary = False
    factory_form = FileForm()

    def __init__(self, settings: RestSettings, surroundings: Surroundings) -> None:
        super().__init__(settings, surroundings)
        self._http = settings.http(surroundings, {"Accept": "application/json", **settings.headers})

    def test(self) -> None:
        path = self.settings.test_path
        self._http.get(below(self.settings.url, path), accept=() if path else _NOTHING_AT_THE_ROOT)

    def discover(self) -> list[TableShape]:
        return []

    @contextmanager
    def read(self, table: TableRef) -> Iterator[Reading]:
        with closing(RestReading(self._http, table)) as reading:
            reading.open()
            yield reading

    def close(self) -> None:
        self._http.close()

    @classmethod
    def scripts(cls, table: TableRef, columns: Sequence[Wanted], delta_columns: Sequence[str]) -> Scripts:
        """The script is only the window's start, in brackets."""
        if not parse(RestOptions, table.options).window_parameter:
            return Scripts()
        if len(delta_columns) > 1:
            raise Invalid(
                "A window parameter goes with one delta column. Remove the other, or the parameter.",
                field="delta_columns",
            )
        return Scripts(window=WINDOW_START, where_word="")

    @classmethod
    def checked_filter(cls, expression: str, columns: Sequence[str]) -> str:
        if expression.strip():
            raise Invalid(
                "A REST source has no language for a load filter. Use the table's query parameters instead.",
                field="load_filter",
            )
        return ""
