"""How a CSV file separates its cells, as far as its first lines show. Where they leave doubt, nothing is guessed."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from io import StringIO
from itertools import islice
from statistics import median_high

from dataplane.connectors.files.header import TITLE_ADVICE, title_rows

SAMPLE_ROWS = 20

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}
_SEPARATOR_LINE = re.compile(r'"?sep=([\t!#-/:-@\[-`{-~])"?\1*(?:\r|\n|\Z)', re.IGNORECASE)


class UnclearLayout(Exception):
    pass


@dataclass(frozen=True)
class Layout:
    separator: str
    skipped_lines: int  # Above the header: a title, or a first line such as `sep=;`.
    spaced: bool = False  # A space follows every separator, and is no part of the value.


@dataclass(frozen=True)
class _Widths:
    header: int
    usual: int
    usual_line: int = field(compare=False)


def find_layout(sample: str, header_row: int, known: Collection[str]) -> Layout:
    """The separator that a `sep=` line names, else the one that gives the header most cells."""
    lines = list(islice(StringIO(sample, newline=""), max(header_row, SAMPLE_ROWS)))
    rows = [re.split(f"[{''.join(_SEPARATORS)}]", line.replace('"', "")) for line in lines]
    skipped = header_row - 1 if header_row else title_rows(rows, known)
    if stated := _SEPARATOR_LINE.match(sample):
        return Layout(stated[1], max(skipped, 1))
    # Blank lines keep the others' numbers.
    sample = "\n" * skipped + sample[sum(map(len, lines[:skipped])) :]
    widths = {separator: _widths(sample, separator) for separator in _SEPARATORS}
    best, second, *_ = sorted(widths, key=lambda s: (-widths[s].header, widths[s].usual != widths[s].header))
    header = widths[best].header
    widest = max(widths.values(), key=lambda other: other.usual)
    if widest.usual > header and (header == 1 or widths[best].usual != header):
        raise UnclearLayout(
            f"Line {widest.usual_line} has {widest.usual} cells, but the header has {header}. {TITLE_ADVICE} Otherwise "
            "complete the header, or put double quotes around values that hold a separator."
        )
    if header > 1 and widths[second] == widths[best]:
        raise UnclearLayout(
            f"Its cells could be separated by {_SEPARATORS[best]} or by {_SEPARATORS[second]}. Say which in a first "
            f"line such as sep={second}"
        )
    return Layout(best, skipped, spaced=header > 1 and _is_spaced(sample, best))


def _widths(sample: str, separator: str) -> _Widths:
    by_line: dict[int, int] = {}
    with suppress(csv.Error):
        rows = csv.reader(StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        by_line.update(islice(((rows.line_num, len(cells)) for cells in rows if "".join(cells).strip()), SAMPLE_ROWS))
    header, *below = by_line.values() or [1]
    usual = median_high(below or [header])
    return _Widths(header, usual, next((line for line, width in by_line.items() if width == usual), 1))


def _is_spaced(sample: str, separator: str) -> bool:
    lines = re.sub(r'"[^"]*"', '"', sample).strip().splitlines()[:SAMPLE_ROWS]
    header, *rows = (line.removesuffix(separator).split(separator)[1:] for line in lines)
    cells = [*header, *(cell for row in rows for cell in row if not cell.startswith('"'))]
    return bool(header) and all(cell.startswith(" ") for cell in cells)
