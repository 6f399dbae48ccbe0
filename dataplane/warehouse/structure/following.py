"""Before each load: compare the table with its source, and follow what may be followed."""

from dataclasses import replace

from dataplane.definitions import TableDefinition
from dataplane.errors import Conflict
from dataplane.shapes import TableShape
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.routines.status import write_load_status
from dataplane.warehouse.session import Session
from dataplane.warehouse.structure import differences
from dataplane.warehouse.structure.applying import apply
from dataplane.warehouse.structure.planning import Plan, plan

CHECK_STRUCTURE, SCHEDULE = "Check structure", "schedule"


def follow_source(
    session: Session, load_id: int | None, definition: TableDefinition, layout: Layout, shape: TableShape
) -> Plan:
    """Without a load, it is the scheduled comparison."""
    if replace(shape, estimated_rows=None) == layout.shape:
        return []
    try:
        changes = plan(session, [definition], shapes={definition.id: shape})
    except Conflict:
        differences.note(session, definition.id, shape)
        raise
    apply(session, changes, f"load {load_id}" if load_id else SCHEDULE, load_id=load_id)
    if changes and load_id:
        log = " ".join(note for change in changes for note in change.notes) or "Checked against the source."
        session.call(write_load_status(LoadId=load_id, Step=CHECK_STRUCTURE, Status="SUCCEEDED", Log=log))
    return changes
