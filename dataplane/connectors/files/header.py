"""The row that names a file's columns."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

MAX_COLUMNS = 1500
MAX_NAME_CHARACTERS = 256
TITLE_ADVICE = "If there is a title above the header, remove it, or give the header's number as read option header_row."


class BadHeader(Exception):
    """Its text goes on from "The header on line 1"."""

    def __init__(self, problem: str, detail: str = "") -> None:
        super().__init__(problem)
        self.detail = detail


def nameless(position: int) -> BadHeader:
    return BadHeader(f"has no name for column {position}. Name or remove that column. {TITLE_ADVICE}")


def column_names(cells: Sequence[str]) -> list[str]:
    """Without the nameless ones that a spreadsheet leaves at the end."""
    names = [cell.strip() for cell in cells]
    if len(names) > MAX_COLUMNS:
        raise BadHeader(f"has more than {MAX_COLUMNS:,} columns. Split the file.")
    while not names[-1]:
        names.pop()
    for position, name in enumerate(names, 1):
        if not name:
            raise nameless(position)
        if len(name) > MAX_NAME_CHARACTERS:
            raise BadHeader(f"has over {MAX_NAME_CHARACTERS} characters in column {position}. Shorten it.")
    [(name, count)] = Counter(names).most_common(1)
    if count > 1:
        positions = " and ".join([str(n) for n, other in enumerate(names, 1) if other == name][:2])
        # In a file that lacks its header, the name is a row's value.
        raise BadHeader(f"gives columns {positions} the same name. Rename one.", f"It is '{name}'.")
    return names


def is_header(cells: Sequence[str], known: Collection[str]) -> bool:
    """Whether they hold most of the known names."""
    names = {name.casefold() for name in known}
    return len(names.intersection(cell.strip().casefold() for cell in cells)) * 2 > len(names)


def title_rows(rows: Sequence[Sequence[str]], known: Collection[str]) -> int:
    """How many rows lie above the header. They are all narrower than it, so none is data."""
    widest = 0
    for position, row in enumerate(rows):
        width = sum(1 for cell in row if cell.strip())
        if is_header(row, known):
            return position if width > widest else 0
        widest = max(widest, width)
    return 0


def as_known(names: Sequence[str], known: Collection[str]) -> list[str]:
    """A name that differs from a known one only in letter case is that column, unless it could be several."""
    absent, spelled = defaultdict(list), Counter(name.casefold() for name in names if name not in known)
    for name in set(known) - set(names):
        absent[name.casefold()].append(name)
    return [
        absent[folded][0] if name not in known and len(absent[folded]) == spelled[folded] == 1 else name
        for name, folded in zip(names, map(str.casefold, names), strict=True)
    ]
