"""Moves bytes into STAGE and calls the warehouse's procedures. It holds no load logic."""

import time
from datetime import datetime
from functools import partial

from dataplane.connectors.base import Connector, Reading
from dataplane.datatypes import Kind
from dataplane.definitions import TableDefinition
from dataplane.plane import Plane
from dataplane.runner.heartbeat import Heartbeat
from dataplane.runner.ranges import RangeCopy
from dataplane.warehouse import workflow
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.opening import open_for_load
from dataplane.warehouse.routines.loading import load_dwh
from dataplane.warehouse.routines.status import COPY, END_LOAD, LOAD_DWH, START_LOAD, write_load_status
from dataplane.warehouse.routines.workload import claim_load, start_load
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sizes import follow_size
from dataplane.warehouse.structure.following import CHECK_STRUCTURE, follow_source
from dataplane.warehouse.structure.planning import table_ref


class Executor:
    def __init__(self, plane: Plane, lease_seconds: int) -> None:
        self._plane = plane
        self._lease_seconds = lease_seconds
        self._connectors: dict[str, Connector] = {}
        self._step = START_LOAD

    def work(self, seconds: float) -> bool:
        """Run waiting loads, one at a time, and start none after `seconds`. True if more may be waiting."""
        deadline = time.monotonic() + seconds
        try:
            while time.monotonic() < deadline:
                with self._plane.warehouse.session() as session:
                    claimed = session.call(claim_load(LeaseSeconds=self._lease_seconds))
                if not claimed:
                    return False
                self._run(claimed[0])
            return True
        finally:
            self._disconnect()

    def _disconnect(self) -> None:
        while self._connectors:
            self._connectors.popitem()[1].close()

    def _run(self, claimed: Row) -> None:
        load_id, warehouse, failure = claimed.LoadId, self._plane.warehouse, None
        try:
            with Heartbeat(warehouse, load_id, self._lease_seconds) as heartbeat, warehouse.session() as session:
                self._load(session, load_id, heartbeat)
        except Exception as error:
            failure = error
            self._disconnect()
        with warehouse.session() as session:
            if failure:
                workflow.fail_load(session, load_id, self._step, failure)
            workflow.clear_stage(session, load_id)
            session.call(write_load_status(LoadId=load_id, Step=END_LOAD, Status="FAILED" if failure else "SUCCEEDED"))
            workflow.end_if_done(session, claimed.RunId)

    def _load(self, session: Session, load_id: int, heartbeat: Heartbeat) -> None:
        self._step = START_LOAD
        (work,) = session.call(start_load(LoadId=load_id))
        definition, layout = TableDefinition.model_validate_json(work.Config), Layout.model_validate_json(work.Layout)
        connect, table = partial(self._plane.reach.connector, work.Source, work.SourceType), table_ref(definition)
        if work.Source not in self._connectors:
            self._connectors[work.Source] = connect()

        self._step = CHECK_STRUCTURE
        connector = self._connectors[work.Source]
        with open_for_load(session, connector, load_id, definition, layout, work.WindowStart) as reading:
            resized = follow_size(session, work, reading.shape)
            if follow_source(session, load_id, definition, layout, reading.shape) or resized:
                (work,) = session.call(start_load(LoadId=load_id))
                layout = Layout.model_validate_json(work.Layout)
            self._step = COPY
            if work.Ranges > 1:
                in_ranges = RangeCopy(self._plane.warehouse, connect, table, work, heartbeat.extracts)
                extract = in_ranges.run(session, reading)
            else:
                extract = heartbeat.extracts[0] = session.dialect.extract(reading, work.DeltaScript, layout, work.Mark)
                session.dialect.stage(session, layout, work.Mark, extract)
        for warning in extract.warnings:
            session.call(write_load_status(LoadId=load_id, Step=COPY, Status="WARNING", Log=warning))
        session.call(
            write_load_status(LoadId=load_id, Step=COPY, Status="SUCCEEDED", Log=reading.origin, Rows=extract.rows)
        )

        self._step = LOAD_DWH
        session.call(load_dwh(LoadId=load_id, Copied=extract.rows, SourceClock=_clock(reading, layout)))


def _clock(reading: Reading, layout: Layout) -> datetime | None:
    """The source's time, as its delta column would hold it."""
    if reading.clock is None or layout.delta_type is None:
        return None
    return reading.clock.utc if layout.delta_type.kind is Kind.TIMESTAMPTZ else reading.clock.local
