"""A query as a job of Bulk API 2.0."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from time import monotonic, sleep

from dataplane.connectors.http import PageGuard
from dataplane.connectors.salesforce.org import Message, Org, understood
from dataplane.errors import SourceError

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS, LONGEST_JOB_HOURS = 0.5, 30, 6
PAGE_CELLS = 500_000
_RUNNING = ("UploadComplete", "InProgress")


class _Job(Message):
    id: str
    state: str
    number_records_processed: int = 0
    error_message: str | None = None


class BulkQuery:
    """Raises Refused where the Bulk API does not take the object, or the organization has no jobs left."""

    def __init__(self, org: Org, soql: str) -> None:
        self._org = org
        asked = {"operation": "queryAll", "query": soql, "columnDelimiter": "COMMA", "lineEnding": "LF"}
        self._job = understood(_Job, org.send("POST", "jobs/query", asked).json())
        self._path = f"jobs/query/{self._job.id}"

    def pages(self, names: Sequence[str]) -> Iterator[list[tuple[str, ...]]]:
        try:
            self._wait()
            yield from self._results(names)
        finally:
            # Salesforce drops a job by itself after a week.
            with suppress(SourceError):
                if self._job.state in _RUNNING:
                    self._org.send("PATCH", self._path, {"state": "Aborted"})
                self._org.send("DELETE", self._path)

    def _wait(self) -> None:
        pause, deadline = FIRST_PAUSE_SECONDS, monotonic() + LONGEST_JOB_HOURS * 3600
        while self._job.state in _RUNNING:
            if monotonic() > deadline:
                raise SourceError(
                    f"Salesforce's bulk job took over {LONGEST_JOB_HOURS} hours. Load fewer columns or rows.",
                    code="timeout",
                )
            sleep(pause)
            pause = min(pause * 1.5, LONGEST_PAUSE_SECONDS)
            self._job = understood(_Job, self._org.get(self._path).json())
        if self._job.state != "JobComplete":
            raise SourceError(
                f"Salesforce's bulk job ended as {self._job.state}. Load again, or set the table's API to 'rest'.",
                detail=self._job.error_message or "",
            )

    def _results(self, names: Sequence[str]) -> Iterator[list[tuple[str, ...]]]:
        query, guard, count = {"maxRecords": str(PAGE_CELLS // len(names))}, PageGuard(), 0
        while True:
            answer = self._org.get(f"{self._path}/results", query, accept="text/csv")
            rows = _rows(answer.body, names)
            count += len(rows)
            yield rows
            query["locator"] = answer.headers.get("Sforce-Locator", "null")
            if query["locator"] == "null":
                break
            guard.visit(query["locator"])
        if count < self._job.number_records_processed:
            raise SourceError(
                f"Salesforce's bulk job found {self._job.number_records_processed:,} records but gave {count:,}. Load "
                "again, or set the table's API to 'rest'."
            )


def _rows(body: bytes, names: Sequence[str]) -> list[tuple[str, ...]]:
    """By the header, whose order need not be the query's."""
    import pyarrow as pa
    import pyarrow.csv

    if not body.strip():
        return []
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(block_size=len(body) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), include_columns=list(names)),
        )
    except pa.ArrowException as error:
        raise SourceError(
            "Salesforce's bulk result is not the CSV that was asked for. Load again, or set the table's API to 'rest'.",
            detail=str(error),
        ) from None
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))
