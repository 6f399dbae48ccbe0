"""Shares a runner's processes between organizations.

A load cannot be interrupted, so room for a newcomer must be kept beforehand: the more processes an organization
holds, the more it has to leave free. Of 13, busy organizations get 5, 3, 2, 1, 1 and 1, and even out as loads end.
"""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil
from pydantic import BaseModel, ValidationError

_FREE_PER_HELD = 2


class Turn(NamedTuple):
    organization: str
    plane_id: str


class _Ledger(BaseModel):
    running: list[tuple[int, Turn]] = []  # With the id of its process.
    waiting: list[Turn] = []

    def holders(self) -> list[str]:
        return [turn.organization for _, turn in self.running]


class Slots:
    """Made before the processes fork, so that they share its file."""

    def __init__(self, processes: int) -> None:
        self._processes = processes
        self._file = tempfile.TemporaryFile()  # noqa: SIM115

    def take(self, turn: Turn) -> bool:
        """A turn that is refused waits, until a `release` names it."""
        with self._ledger() as ledger:
            if admitted := self._admits(turn, ledger.holders()):
                ledger.running.append((os.getpid(), turn))
            else:
                self._wait(turn, ledger)
            return admitted

    def release(self, turn: Turn, *, again: bool) -> list[Turn]:
        """The waiting turns for which there is room now. Organizations that hold least go first."""
        with self._ledger() as ledger:
            with suppress(ValueError):
                ledger.running.remove((os.getpid(), turn))
            if again:
                self._wait(turn, ledger)
            holders, due = ledger.holders(), []
            while ledger.waiting:
                first = min(ledger.waiting, key=lambda waiting: holders.count(waiting.organization))
                if not self._admits(first, holders):
                    break
                ledger.waiting.remove(first)
                holders.append(first.organization)
                due.append(first)
            return due

    def _admits(self, turn: Turn, holders: list[str]) -> bool:
        return self._processes - len(holders) > _FREE_PER_HELD * holders.count(turn.organization)

    def _wait(self, turn: Turn, ledger: _Ledger) -> None:
        """The sweep repeats its nudges, so no more are kept than could ever run together."""
        if self._admits(turn, [turn.organization] * ledger.waiting.count(turn)):
            ledger.waiting.append(turn)

    @contextmanager
    def _ledger(self) -> Iterator[_Ledger]:
        file, ledger = self._file.fileno(), _Ledger()
        fcntl.lockf(file, fcntl.LOCK_EX)
        try:
            # It is empty at first, and a kill may tear it. The sweep then repeats what was waiting.
            with suppress(ValidationError):
                ledger = _Ledger.model_validate_json(os.pread(file, os.fstat(file).st_size, 0))
            ledger.running = [(pid, turn) for pid, turn in ledger.running if psutil.pid_exists(pid)]
            yield ledger
            os.ftruncate(file, os.pwrite(file, ledger.model_dump_json().encode(), 0))
        finally:
            fcntl.lockf(file, fcntl.LOCK_UN)
