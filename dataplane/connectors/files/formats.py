"""From a file to its table, by the reader for its format."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import BinaryIO

from dataplane.connectors.files.content import Content, unreadable
from dataplane.connectors.files.csv_batches import read_batches
from dataplane.connectors.files.csv_text import CsvText
from dataplane.connectors.files.decoding import Text
from dataplane.connectors.files.excel import read_excel
from dataplane.connectors.files.json_lines import read_json_lines
from dataplane.connectors.files.options import FileOptions
from dataplane.connectors.files.parquet import read_parquet
from dataplane.connectors.files.unpacking import unpacked
from dataplane.datatypes import TEXT

_FORMATS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    ".parquet": "parquet",
}


@contextmanager
def open_content(packed: BinaryIO, name: str, options: FileOptions, known: Collection[str]) -> Iterator[Content]:
    """The `known` names help to tell a header from a title."""
    with unpacked(packed, name, options.member) as (file, inner_name):
        by_name = _FORMATS.get(PurePosixPath(inner_name).suffix.lower(), "csv")
        format_ = by_name if options.format == "auto" else options.format
        try:
            if format_ == "excel":
                yield read_excel(file, name, options, known)
            elif format_ == "parquet":
                yield read_parquet(file, name)
            elif format_ == "jsonl":
                with read_json_lines(Text(file, name, options.encoding), name) as content:
                    yield content
            else:
                text = CsvText(Text(file, name, options.encoding), name, options.header_row, known)
                yield Content(dict.fromkeys(text.header, TEXT), partial(read_batches, text))
        except UnicodeDecodeError as error:
            problem = "It is cut short, damaged, or has another encoding. Set the read option encoding."
            raise unreadable(name, f"{error.encoding.upper()} text", problem) from None
