"""A CSV file's rows as Arrow batches of text.

PyArrow's parser is fast, but it accepts broken quotes, cannot pad a row and knows no line numbers. So it gets only the
blocks that are flawless, and `CsvText.rows` reads the others.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from dataplane.connectors.base import Batches
from dataplane.connectors.files.content import empty_rows_warnings
from dataplane.connectors.files.csv_text import MAX_ROW_CHARACTERS, CsvText

_BATCH_CELLS = 200_000


def read_batches(text: CsvText, columns: Sequence[str]) -> Batches:
    short_rows = first_short_line = 0

    def padded(block: str) -> Iterator[list[str]]:
        nonlocal short_rows, first_short_line
        for line, cells in text.rows(block):
            if missing := len(text.header) - len(cells):
                if any(cells):
                    short_rows += 1
                    first_short_line = first_short_line or line
                cells += [""] * missing
            yield cells

    def batches() -> Iterator[pa.RecordBatch]:
        empty_rows = 0
        for block in text.blocks():
            for batch in _parse_flawless(block, text) or _from_rows(padded(block), text.header):
                filled = _without_empty_rows(batch)
                empty_rows += batch.num_rows - filled.num_rows
                extract.rows += filled.num_rows
                if filled.num_rows:
                    yield filled.select(columns)
        if short_rows:
            extract.warnings.append(
                f"{short_rows:,} row(s) of '{text.name}' had fewer cells than the header and were padded with NULL. "
                f"The first is on line {first_short_line}."
            )
        extract.warnings += empty_rows_warnings(text.name, empty_rows)

    extract = Batches(warnings=list(text.warnings), batches=batches())
    return extract


def _parse_flawless(block: str, text: CsvText) -> list[pa.RecordBatch]:
    """No batches unless every row is whole and has the header's width."""
    # PyArrow would take a leading U+FEFF for a byte order mark.
    if text.layout.spaced or len(block) > MAX_ROW_CHARACTERS or block.startswith("\ufeff") or "\0" in block:
        return []
    names = [str(position) for position in range(text.width)]
    try:
        data = block.encode()
        if '"' in block and not _quotes_are_right(data, text.layout.separator):
            return []
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=text.layout.separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except (UnicodeEncodeError, pa.ArrowInvalid):
        return []
    named = len(text.header)
    if not table.num_rows or any(column.null_count < table.num_rows for column in table.columns[named:]):
        return []
    text.skip(block)
    return list(table.select(names[:named]).rename_columns(text.header).to_batches())


def _quotes_are_right(data: bytes, separator: str) -> bool:
    boundary = rf"\x{ord(separator):02x}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"|[^"{boundary}][^{boundary}]*)?'
    return bool(pc.match_substring_regex(pa.scalar(data), rf"\A{cell}(?:[{boundary}]{cell})*\z").as_py())


def _from_rows(rows: Iterator[list[str]], header: list[str]) -> Iterator[pa.RecordBatch]:
    while some := list(islice(rows, _BATCH_CELLS // len(header))):
        arrays = (pa.array(cells, pa.string()) for cells in zip(*some, strict=True))
        yield pa.record_batch([pc.if_else(pc.equal(array, ""), None, array) for array in arrays], names=header)


def _without_empty_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    if not all(column.null_count for column in batch.columns):
        return batch
    return batch.filter(reduce(pc.or_, map(pc.is_valid, batch.columns)))
