"""Copies a large table's ranges, a few at a time, and again those that are interrupted."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

from dataplane.connectors.base import Connector, Extract, Reading, SourceInterrupted, TableRef
from dataplane.errors import Conflict, SourceError, Unavailable, YresError
from dataplane.warehouse.layout import Layout
from dataplane.warehouse.routines.ranges import count_ranges, end_range, plan_ranges, start_range
from dataplane.warehouse.session import Row, Session, Warehouse

AT_ONCE = 3
PAUSES = (1, 5, 15, 40, 60)  # In seconds, after each failure in a row.

_PASSING = (SourceInterrupted, Unavailable, Conflict)
_NO_SNAPSHOT = "Not all ranges were read at one moment. A row that changed meanwhile follows with the next load."


class RangeCopy:
    """`work` is the load as spStartLoad gave it. `extracts` gets the latest attempt at each range, by its number."""

    def __init__(
        self,
        warehouse: Warehouse,
        connect: Callable[[], Connector],
        table: TableRef,
        work: Row,
        extracts: dict[int, Extract],
    ) -> None:
        self._warehouse, self._connect, self._table, self._work = warehouse, connect, table, work
        self._layout = Layout.model_validate_json(work.Layout)
        self._extracts = extracts
        self._waiting: deque[tuple[int, str]] = deque()
        self._causes: dict[int, str] = {}
        self._unfinished: set[int] = set()
        self._over = threading.Event()
        self._warnings: set[str] = set()

    def run(self, session: Session, first: Reading) -> Extract:
        ranges = first.answer(self._work.RangesQuery)
        snapshot = first.share()  # After the ceiling, which must be older than every range.
        self._waiting.extend((number, condition) for number, condition, _ in ranges)
        self._unfinished.update(number for number, _ in self._waiting)
        session.call(plan_ranges(LoadId=self._work.LoadId, Ranges=len(ranges), DeltaCeiling=ranges[0][2]))
        session.disconnect()  # It could be idle for hours.
        with ThreadPoolExecutor(AT_ONCE) as pool:
            try:
                copiers = [pool.submit(self._persist, first, snapshot) for _ in ranges[:AT_ONCE]]
                failures = [failure for copier in copiers if (failure := copier.result())]
            finally:
                self._over.set()
        if self._unfinished:
            raise failures[0]
        (counted,) = session.call(count_ranges(LoadId=self._work.LoadId))
        warnings = [warning for extract in self._extracts.values() for warning in extract.warnings]
        return Extract(counted.Copied, [*(self._warnings if len(ranges) > 1 else ()), *warnings])

    def _persist(self, first: Reading, snapshot: str | None) -> YresError | None:
        """Copy until no range waits. One that keeps failing gives its reason, and leaves the work to the others."""
        pauses = iter(PAUSES)
        while True:
            try:
                with self._reading(first, snapshot) as reading, self._session() as session:
                    for number, condition in self._turns():
                        self._copy(session, reading, number, condition)
                        pauses = iter(PAUSES)
                return None
            except _PASSING as failure:
                if (pause := next(pauses, None)) is None or self._over.wait(pause):
                    return failure
            except BaseException:
                self._over.set()
                raise

    @contextmanager
    def _reading(self, first: Reading, snapshot: str | None) -> Iterator[Reading]:
        name = f"{self._table.schema}.{self._table.table}"
        with closing(self._connect()) as connector, connector.join(self._table, snapshot) as reading:
            if replace(reading.shape, estimated_rows=first.shape.estimated_rows) != first.shape:
                raise SourceError(f"The structure of {name} changed while it was being copied. Run the load again.")
            if not reading.is_joined:
                if self._work.RangesNeedSnapshot:
                    raise SourceError(
                        f"The source no longer shows {name} as it was when the copy began, and without an indexed key "
                        "its rows could be lost or doubled. Run the load again."
                    )
                self._warnings.add(_NO_SNAPSHOT)
            yield reading

    @contextmanager
    def _session(self) -> Iterator[Session]:
        """It carries the load's tag, so no other load may get it."""
        with self._warehouse.session() as session:
            try:
                yield session
            finally:
                session.disconnect()

    def _turns(self) -> Iterator[tuple[int, str]]:
        with suppress(IndexError):
            while not self._over.is_set():
                yield self._waiting.popleft()

    def _copy(self, session: Session, reading: Reading, number: int, condition: str) -> None:
        work, dialect, mark = self._work, session.dialect, self._work.Mark + number
        try:
            session.call(start_range(LoadId=work.LoadId, Range=number, ByRunner=1, Cause=self._causes.get(number)))
            script = f"{work.DeltaScript} AND ({condition})"
            extract = self._extracts[number] = dialect.extract(reading, script, self._layout, mark)
            with session.translating():
                dialect.stage(session, self._layout, mark, extract)
            session.call(end_range(LoadId=work.LoadId, Range=number, Copied=extract.rows))
        except _PASSING as failure:
            self._causes[number] = failure.full_text.replace("\0", "")
            self._waiting.append((number, condition))
            raise
        self._unfinished.remove(number)
        if not self._unfinished:
            self._over.set()
