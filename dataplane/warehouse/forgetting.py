"""Removing a table together with its history."""

from dataclasses import replace

import sqlalchemy as sa

from dataplane.warehouse.schema import events, load_log, loaded_files, steps, used_columns, used_tables
from dataplane.warehouse.session import Session
from dataplane.warehouse.structure.applying import apply
from dataplane.warehouse.structure.planning import Change


def forget(session: Session, removal: Change, actor: str) -> None:
    """Its loads go too, since their logs may quote its rows. The journal and the totals of ended runs stay."""
    assert removal.old
    assert removal.found
    drop, table_id = f"DROP TABLE {session.dialect.sql(removal.old.history)}", removal.found.TableId
    with session.transaction():
        notes = [f"Table removed, with the {removal.found.Versions} versions of its history."]
        apply(session, [replace(removal, statements=(*removal.statements, drop), notes=notes)], actor)
        loads = sa.select(load_log.c.LoadId).where(load_log.c.TableId == table_id)
        session.execute(steps.delete().where(steps.c.LoadId.in_(loads)))
        session.execute(loaded_files.delete().where(loaded_files.c.LoadId.in_(loads)))
        for table in (load_log, events, used_columns, used_tables):
            session.execute(table.delete().where(table.c.TableId == table_id))
