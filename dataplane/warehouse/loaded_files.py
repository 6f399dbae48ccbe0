"""Which files a table has loaded. A file counts for as long as the load that took it is in effect."""

from collections.abc import Iterable

import sqlalchemy as sa

from dataplane.connectors.files.options import FileOptions
from dataplane.datatypes import TEXT
from dataplane.definitions import LoadType, TableDefinition
from dataplane.errors import Invalid
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.schema import load_log, loaded_files
from dataplane.warehouse.session import Session
from dataplane.warehouse.undo import in_effect

_KEEP_ABSENT_ROWS = (LoadType.FULL, LoadType.DELTA, LoadType.ADDITIONAL)


def refuse_closing(options: FileOptions, load_type: str) -> None:
    if options.skips_loaded and load_type not in _KEEP_ABSENT_ROWS:
        raise Invalid(
            f"This table takes only files that are not loaded yet, so {load_type} would remove the rows of all earlier "
            "files. Use FULL, DELTA or ADDITIONAL, or set the read option take to all or newest.",
            field="load_type",
        )


def refuse_unfit_options(options: FileOptions, table: TableDefinition, layout: Layout) -> None:
    refuse_closing(options, table.load_type)
    texts = {column.name for column in layout.shape.columns if column.type == TEXT} - set(table.column_types)
    for name in (column.source_name for column in layout.loaded):
        if name in texts and options.type_of(name) != TEXT:
            raise Invalid(
                f"Column '{name}' is stored as text, and its history cannot change type. To give it one, remove the "
                "table with its history and add it again.",
                field="read_options",
            )


def loaded_before(session: Session, options: FileOptions, load_id: int) -> frozenset[tuple[str, str]]:
    """The name and version of each. Raises if this load's type does not suit the options."""
    this_load = load_log.c.LoadId == load_id
    (load,) = session.rows(sa.select(*load_log.c["TableId", "LoadType"]).where(this_load))
    refuse_closing(options, load.LoadType)
    if load.LoadType == LoadType.OVERWRITE:
        return frozenset()
    loads = (load_log.c.TableId == load.TableId) & in_effect
    emptied = sa.select(sa.func.coalesce(sa.func.max(load_log.c.LoadId), 0)).where(
        loads, load_log.c.LoadType == LoadType.OVERWRITE.value
    )
    files = sa.select(*loaded_files.c["FileName", "Version"]).where(loaded_files.c.LoadId == load_log.c.LoadId, loads)
    rows = session.rows(files.where(load_log.c.LoadId >= emptied.correlate(None).scalar_subquery()))
    return frozenset((name, version) for name, version in rows)


def record(session: Session, load_id: int, files: Iterable[tuple[str, str]]) -> None:
    """Before the merge, so that the load's own commit makes them count."""
    rows = [
        {"LoadId": load_id, "Position": position, "FileName": name, "Version": version}
        for position, (name, version) in enumerate(files, 1)
    ]
    with session.transaction():
        session.execute(loaded_files.delete().where(loaded_files.c.LoadId == load_id))
        session.insert(loaded_files, rows)
