"""Renews a running load's lease, and shows how many rows it has copied."""

import threading
from contextlib import suppress

import sqlalchemy as sa

from dataplane.connectors.base import Extract
from dataplane.errors import YresError
from dataplane.warehouse.schema import load_log
from dataplane.warehouse.session import Warehouse
from dataplane.warehouse.sql import add_seconds, utc_now

_BEAT_SECONDS = 0.5


class Heartbeat:
    def __init__(self, warehouse: Warehouse, load_id: int, lease_seconds: int) -> None:
        self.extracts: dict[int, Extract] = {}  # By range; a whole table is range 0.
        self._warehouse = warehouse
        self._load_id = load_id
        self._lease_seconds = lease_seconds
        self._ended = threading.Event()

    def __enter__(self) -> "Heartbeat":
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def _beat(self) -> None:
        while not self._ended.wait(_BEAT_SECONDS):
            rows = sum(extract.rows for extract in self.extracts.copy().values())
            renewal = (
                load_log.update()
                .where(load_log.c.LoadId == self._load_id, load_log.c.LoadStatus == "RUNNING")
                .values(
                    LeaseUntil=add_seconds(utc_now(), self._lease_seconds),
                    Copied=sa.case((load_log.c.CopiedAt.is_(None), rows), else_=load_log.c.Copied),
                )
            )
            # A missed beat is made up by the next; if all are missed, the lease runs out as it should.
            with suppress(YresError), self._warehouse.session() as session:
                session.execute(renewal)
