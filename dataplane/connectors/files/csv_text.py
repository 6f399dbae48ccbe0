"""A CSV file as text: its header and its rows, read strictly and with their line numbers."""

import csv
from collections.abc import Collection, Iterable, Iterator
from io import StringIO
from itertools import chain, islice

from dataplane.connectors.files.content import unreadable
from dataplane.connectors.files.csv_layout import SAMPLE_ROWS, Layout, UnclearLayout, find_layout
from dataplane.connectors.files.decoding import UNDECODED, Text
from dataplane.connectors.files.header import BadHeader, column_names, nameless
from dataplane.errors import SourceError

MAX_ROW_CHARACTERS = 10_000_000
BLOCK_CHARACTERS = 2**21

_SAMPLE_CHARACTERS = 2**18

csv.field_size_limit(MAX_ROW_CHARACTERS)


class CsvText:
    """`width` counts the header's cells, including the nameless ones that a spreadsheet leaves at its end."""

    def __init__(self, text: Text, name: str, header_row: int, known: Collection[str]) -> None:
        self.name, self.warnings = name, text.warnings
        self._text = text
        self._lines_read = 0
        self.layout = self._find_layout(header_row, known)
        filled = (record for record in self._records(self._lines()) if "".join(record[1]).strip())
        self._header_line, cells = next(filled, (0, list[str]()))
        self.width = len(cells)
        self.header = self._names(cells)
        self._first_row = self._text.tell(), self._lines_read
        if self.width > len(self.header):
            # A title that is padded with separators must fail now, before its words are taken for columns.
            for line, cells in islice(self._records(self._lines()), SAMPLE_ROWS):
                self._check_width(line, cells)

    def blocks(self) -> Iterator[str]:
        """What is below the header, in whole lines. Each block goes to `rows` or to `skip`."""
        position, self._lines_read = self._first_row
        self._text.seek(position)
        while block := self._text.read(BLOCK_CHARACTERS):
            yield block + next(self._lines(), "")

    def skip(self, block: str) -> None:
        self._lines_read += _count_lines(block)

    def rows(self, block: str) -> Iterator[tuple[int, list[str]]]:
        """Line number and named cells of each row that starts in `block`. The last one may go on in the file."""
        last_line = self._lines_read + _count_lines(block)
        for line, cells in self._records(chain(StringIO(block, newline=""), self._lines())):
            self._check_width(line, cells)
            # A line of spaces is as blank as an empty one, unless it can be the only column's value.
            if len(cells) > 1 or (cells and (self.width == 1 or cells[0].strip())):
                yield line, cells[: len(self.header)]
            if self._lines_read >= last_line:
                return

    def _lines(self) -> Iterator[str]:
        return iter(lambda: self._text.readline(MAX_ROW_CHARACTERS + 1), "")

    def _records(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        start, length = self._lines_read + 1, 0

        def checked() -> Iterator[str]:
            nonlocal length
            for line in lines:
                self._lines_read += 1
                length += len(line)
                if not line.isascii() and UNDECODED.search(line):
                    raise self._not_text(self._lines_read)
                if length > MAX_ROW_CHARACTERS:
                    raise self._problem(
                        f"The row on line {start} is longer than {MAX_ROW_CHARACTERS:,} characters. If a quote on that "
                        "line is not closed, close it; otherwise shorten the row."
                    )
                yield line

        separator, spaced = self.layout.separator, self.layout.spaced
        try:
            for cells in csv.reader(checked(), delimiter=separator, skipinitialspace=spaced, strict=True):
                yield start, cells
                start, length = self._lines_read + 1, 0
        except csv.Error:
            raise self._problem(
                f"The row on line {start} has a quote that is not closed, or text after a closing quote. Close the "
                'quote, and write a quote inside a quoted value as "".'
            ) from None

    def _find_layout(self, header_row: int, known: Collection[str]) -> Layout:
        self._text.rewind()
        sample = self._text.read(_SAMPLE_CHARACTERS)
        self._text.rewind()
        first_line = next(StringIO(sample, newline=""), "")
        if "\0" in first_line or UNDECODED.search(first_line):
            raise self._not_text(1)
        try:
            layout = find_layout(sample, header_row, known)
        except UnclearLayout as error:
            raise self._problem(str(error)) from None
        self._lines_read = sum(1 for _ in islice(self._lines(), layout.skipped_lines))
        return layout

    def _check_width(self, line: int, cells: list[str]) -> None:
        if len(cells) > self.width:
            raise self._problem(
                f"Line {line} has {len(cells)} cells, but the header on line {self._header_line} has {self.width}. "
                f"Put double quotes around a value that holds {self.layout.separator!r}, or complete the header."
            )
        for position in range(len(self.header), len(cells)):
            if cells[position]:
                raise self._bad_header(nameless(position + 1))

    def _names(self, cells: list[str]) -> list[str]:
        if not cells:
            raise self._problem("The file is empty. It needs at least a header line with the names of its columns.")
        if "\0" in "".join(cells):
            raise self._not_text(self._header_line)
        try:
            return column_names(cells)
        except BadHeader as error:
            raise self._bad_header(error) from None

    def _bad_header(self, error: BadHeader) -> SourceError:
        return self._problem(f"The header on line {self._header_line} {error}", error.detail)

    def _not_text(self, line: int) -> SourceError:
        return self._problem(self._text.undecodable(line))

    def _problem(self, message: str, detail: str = "") -> SourceError:
        return unreadable(self.name, "CSV", message, detail)


def _count_lines(block: str) -> int:
    lone_returns = block.count("\r") - block.count("\r\n") if "\r" in block else 0
    return block.count("\n") + lone_returns + (not block.endswith(("\n", "\r")))
