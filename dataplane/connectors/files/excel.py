"""One sheet of a workbook. Cells become the text of their values, whatever their formatting shows."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from io import SEEK_END
from itertools import islice
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile, is_zipfile

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from dataplane.connectors.base import Batches
from dataplane.connectors.files.content import Content, empty_rows_warnings, unreadable
from dataplane.connectors.files.csv_layout import SAMPLE_ROWS
from dataplane.connectors.files.header import BadHeader, column_names, is_header, nameless, title_rows
from dataplane.connectors.files.options import FileOptions
from dataplane.datatypes import NUMBERS, TEXT
from dataplane.errors import SourceError

MAX_UNPACKED_BYTES = 10**9  # A sheet is held in memory.
_BATCH_CELLS = 200_000


def _text(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value or None
    if type(value) is float:
        text = repr(value).removesuffix(".0")
        return f"{Decimal(text):f}" if "e" in text else text
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, timedelta):
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{'-' * (value.days < 0)}{hours:02}:{datetime.min + rest:%M:%S.%f}".removesuffix(".000000")
    return value.value if isinstance(value, CellError) else str(value)


def _number_text(value: Any) -> str | None:
    """With an exponent, a number cannot be taken for text such as 1.234, whose point may separate thousands."""
    return f"{_text(value)}e0" if type(value) is float and not value.is_integer() else _text(value)


def _size(file: BinaryIO) -> int:
    if is_zipfile(file):
        return sum(member.file_size for member in ZipFile(file).infolist())
    return file.seek(0, SEEK_END)


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, Sequence[Any]]]:
    return enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True), 1)


def _first_rows(sheet: CalamineSheet, start: int) -> list[tuple[int, list[str]]]:
    """Those that are not blank, with their numbers."""
    rows = ((number, [_text(cell) or "" for cell in row]) for number, row in _rows(sheet) if number >= start)
    return list(islice((row for row in rows if "".join(row[1]).strip()), SAMPLE_ROWS))


class _Sheet:
    def __init__(self, file: BinaryIO, name: str, options: FileOptions, known: Collection[str]) -> None:
        self._name = name
        self._numbers = {column.casefold() for column in options.types if options.type_of(column).kind in NUMBERS}
        try:
            if _size(file) > MAX_UNPACKED_BYTES:
                raise self._problem(f"It unpacks to over {MAX_UNPACKED_BYTES / 10**9:g} GB. Save the sheet as CSV.")
            file.seek(0)
            self._sheet = self._chosen(CalamineWorkbook.from_filelike(file), options.sheet, known)
        except (CalamineError, BadZipFile) as error:
            problem = "It is damaged, protected by a password, not a workbook, or has values too far apart."
            raise self._problem(f"{problem} Save it again, or as CSV.", str(error)) from None
        rows = _first_rows(self._sheet, options.header_row)
        if not rows:
            raise self._problem("The sheet is empty. It needs at least a header with the names of its columns.")
        rows = rows[0 if options.header_row else title_rows([cells for _, cells in rows], known) :]
        self._header_row, cells = rows[0]
        self._first = next(position for position, cell in enumerate(cells) if cell.strip())
        try:
            self.header = column_names(cells[self._first :])
        except BadHeader as error:
            raise self._bad_header(error) from None
        # A title must fail now, before its words are taken for columns.
        for _, cells in rows:
            self._named_cells(cells)

    def _chosen(self, workbook: CalamineWorkbook, wanted: str, known: Collection[str]) -> CalamineSheet:
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted:
            names = [sheet.name for sheet in sheets if sheet.name.strip().casefold() == wanted.strip().casefold()]
        else:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

        def filled() -> Iterator[CalamineSheet]:
            opened = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            return (sheet for sheet in opened if sheet.height)

        found = list(islice(filled(), 2))
        if len(found) > 1 and known:
            fitting = (s for s in filled() if any(is_header(cells, known) for _, cells in _first_rows(s, 1)))
            found = list(islice(fitting, 2)) or found
        if len(found) != 1:
            problem = "Several sheets have data." if found else f"No sheet{' of that name' * bool(wanted)} has data."
            listed = ", ".join(f"'{sheet.name}'" for sheet in sheets)
            raise self._problem(f"{problem} Name the one to load as read option sheet.", f"Its sheets are {listed}.")
        return found[0]

    def _named_cells(self, row: Sequence[Any]) -> Sequence[Any]:
        end = self._first + len(self.header)
        for position in (*range(self._first), *range(end, len(row))):
            if (_text(row[position]) or "").strip():
                raise self._bad_header(nameless(position + 1 + (self._sheet.start or (0, 0))[1]))
        return row[self._first : end]

    def read(self, names: Sequence[str]) -> Batches:
        def batches() -> Iterator[pa.RecordBatch]:
            rows = (self._named_cells(row) for _, row in islice(_rows(self._sheet), self._header_row, None))
            positions = [self.header.index(name) for name in names]
            writers = [_number_text if name.casefold() in self._numbers else _text for name in names]
            empty_rows = 0
            while some := list(islice(rows, _BATCH_CELLS // len(self.header))):
                filled = [row for row in some if any(map(_text, row))]
                empty_rows += len(some) - len(filled)
                texts = ([write(row[n]) for row in filled] for n, write in zip(positions, writers, strict=True))
                extract.rows += len(filled)
                yield pa.record_batch([pa.array(column, pa.string()) for column in texts], names=list(names))
            extract.warnings += empty_rows_warnings(self._name, empty_rows)

        extract = Batches(batches=batches())
        return extract

    def _bad_header(self, error: BadHeader) -> SourceError:
        return self._problem(f"The header in row {self._header_row} {error}", error.detail)

    def _problem(self, problem: str, detail: str = "") -> SourceError:
        return unreadable(self._name, "a workbook", problem, detail)


def read_excel(file: BinaryIO, name: str, options: FileOptions, known: Collection[str]) -> Content:
    sheet = _Sheet(file, name, options, known)
    return Content(dict.fromkeys(sheet.header, TEXT), sheet.read)
