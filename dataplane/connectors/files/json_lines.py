"""A file with one JSON record on each line."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from dataplane.connectors.base import Batches
from dataplane.connectors.files.content import Content, unreadable
from dataplane.connectors.files.csv_text import MAX_ROW_CHARACTERS
from dataplane.connectors.files.decoding import UNDECODED, Text
from dataplane.connectors.json_records import JsonRecords
from dataplane.connectors.json_values import parse_json
from dataplane.datatypes import TEXT


def _records(text: Text, name: str) -> Iterator[Any]:
    text.rewind()
    for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_ROW_CHARACTERS:
            problem = f"Line {number} is longer than {MAX_ROW_CHARACTERS:,} characters. Put one record on each line."
            raise unreadable(name, "JSON Lines", problem)
        if not line.isascii() and UNDECODED.search(line):
            raise unreadable(name, "JSON Lines", text.undecodable(number))
        if line.strip():
            if line.strip() == "{" or not line.lstrip().startswith("{"):
                raise unreadable(name, "JSON Lines", f"Line {number} is not a record. Put one object on each line.")
            yield parse_json(line.encode(), f"Line {number} of '{name}'")


@contextmanager
def read_json_lines(text: Text, name: str) -> Iterator[Content]:
    with closing(JsonRecords()) as records:
        records.add(_records(text, name))

        def read(names: Sequence[str]) -> Batches:
            return Batches(records.count, list(text.warnings), batches=records.text_batches(names))

        yield Content(dict.fromkeys(records.names(), TEXT), read, has_header=False)
