"""Opens a source's table for a load, and tells the connector what the warehouse knows of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from dataplane.connectors.base import Connector, Reading
from dataplane.connectors.files.source import FileSource
from dataplane.definitions import TableDefinition
from dataplane.warehouse import loaded_files
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.session import Session
from dataplane.warehouse.structure.planning import table_ref


@contextmanager
def open_for_load(
    session: Session,
    connector: Connector,
    load_id: int,
    definition: TableDefinition,
    layout: Layout,
    window_start: str | None,
) -> Iterator[Reading]:
    table = replace(table_ref(definition, layout), is_load=True, window_start=window_start)
    if isinstance(connector, FileSource):
        table = replace(table, loaded_files=loaded_files.loaded_before(session, connector.options(table), load_id))
    with connector.read(table) as reading:
        if isinstance(connector, FileSource):
            loaded_files.record(session, load_id, (file for file in reading.files if file not in table.loaded_files))
        yield reading
