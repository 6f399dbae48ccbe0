"""Streams an extract into a landing table with COPY."""

from collections.abc import Iterator
from typing import Any

import psycopg
from psycopg.generators import send

from dataplane.connectors.base import Batches, BinaryCopy

NUL_SYMBOL = "\u2400"


def copy_in(connection: psycopg.Connection[Any], table: str, mark: int, extract: BinaryCopy | Batches) -> None:
    format_, chunks = ("binary", extract.chunks) if isinstance(extract, BinaryCopy) else ("csv", _csv(extract, mark))
    with connection.cursor() as cursor, cursor.copy(f"COPY {table} FROM STDIN (FORMAT {format_})".encode()) as copy:
        for chunk in chunks:
            copy.write(chunk)
            # libpq would buffer without limit where the source is faster than the warehouse.
            connection.wait(send(connection.pgconn))


def _csv(extract: Batches, mark: int) -> Iterator[bytes]:
    # Imported here: it takes longer than a small load from a database does.
    import pyarrow as pa
    import pyarrow.csv

    from dataplane.warehouse.dialects.postgres.csv_columns import writable

    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="all_valid")
    replaced = 0
    for batch in extract.batches:
        sink = pa.BufferOutputStream()
        columns = [pa.repeat(mark, batch.num_rows), *map(writable, batch.columns)]
        pyarrow.csv.write_csv(pa.record_batch(columns, [""] * len(columns)), sink, options)
        chunk: bytes = sink.getvalue().to_pybytes()
        if b"\0" in chunk:
            replaced += chunk.count(b"\0")
            chunk = chunk.replace(b"\0", NUL_SYMBOL.encode())
        yield chunk
    if replaced:
        extract.warnings.append(
            f"{replaced} NUL characters were stored as {NUL_SYMBOL} (U+2400), because PostgreSQL text cannot hold them."
        )
