"""The Source / Schema / Table tree. Only open branches are rendered, so its size does not grow with the warehouse."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dataplane.records import Status, Table, TableLine

OPEN_UP_TO = 60  # With more tables than this, only the way to the selection starts open.
MAX_LEAVES = 100

_WORST_FIRST = (Status.FAILED, Status.RUNNING, Status.PLANNED, None, Status.SUCCEEDED)


def severity(table: TableLine) -> int:
    return _WORST_FIRST.index(table.status)


def path_of(table: TableLine | Table) -> tuple[str, str, str]:
    return table.source, table.schema, table.target


@dataclass(frozen=True)
class Branch:
    path: tuple[str, ...]
    size: int
    status: Status | None
    is_open: bool
    flips_if_toggled: list[str]
    branches: list["Branch"]
    leaves: list[TableLine]

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def schema(self) -> str:
        return "".join(self.path[1:])

    @property
    def left_out(self) -> int:
        return self.size - len(self.leaves) if self.leaves else 0


def grow(tables: Sequence[TableLine], selected: tuple[str, ...], flips: Sequence[str]) -> list[Branch]:
    """`flips` names the branches that the user toggled: `+Shop/public` was opened and `-Shop` closed."""
    is_small = len(tables) <= OPEN_UP_TO

    def branches(members: Sequence[TableLine], depth: int) -> list[Branch]:
        groups: dict[tuple[str, ...], list[TableLine]] = defaultdict(list)
        for table in members:
            groups[path_of(table)[:depth]].append(table)
        return [branch(path, group, is_only=len(groups) == 1) for path, group in groups.items()]

    def branch(path: tuple[str, ...], members: list[TableLine], *, is_only: bool) -> Branch:
        opened, closed = (sign + "/".join(path) for sign in "+-")
        starts_open = is_small or is_only or selected[: len(path)] == path
        is_open = opened in flips or (starts_open and closed not in flips)
        others = [flip for flip in flips if flip not in (opened, closed)]
        return Branch(
            path=path,
            size=len(members),
            status=min(members, key=severity).status,
            is_open=is_open,
            flips_if_toggled=[*others, closed if is_open else opened],
            branches=branches(members, 2) if is_open and len(path) == 1 else [],
            leaves=_leaves(members, selected) if is_open and len(path) == 2 else [],
        )

    return branches(tables, 1)


def visible(branches: Sequence[Branch]) -> list[TableLine]:
    return [leaf for branch in branches for leaf in (*branch.leaves, *visible(branch.branches))]


def _leaves(tables: list[TableLine], selected: tuple[str, ...]) -> list[TableLine]:
    """Where not all fit, the selection and the worst tables are among those shown."""
    first = sorted(tables, key=lambda table: (path_of(table) != selected, severity(table)))[:MAX_LEAVES]
    shown = {table.target for table in first}
    return [table for table in tables if table.target in shown]
