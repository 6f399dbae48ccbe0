"""Reading a load filter as exactly one condition. Each language adds its own comparisons."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import ClassVar

from dataplane.errors import Invalid


class Condition(ABC):
    """Every token is checked before it is written out, so nothing can reach past the condition's brackets."""

    token: ClassVar[re.Pattern[str]]
    example: ClassVar[str]
    in_capitals: ClassVar[bool]

    def __init__(self, expression: str, columns: Sequence[str]) -> None:
        self._columns = {column.lower(): column for column in columns} | {column: column for column in columns}
        self._ahead: list[str] = re.findall(rf"(?:{self.token.pattern})|\S", expression, self.token.flags)[::-1]
        self._written = ""

    def checked(self) -> str:
        if not self._ahead:
            return ""
        try:
            self.condition()
        except RecursionError:
            raise self.refused("is nested too deeply") from None
        if self._ahead:
            raise self.unexpected()
        return self._written

    def condition(self) -> None:
        while True:
            while self.take_word("not"):
                pass
            self.comparison()
            if not self.take_word("and", "or"):
                return

    @abstractmethod
    def comparison(self) -> None: ...

    def peek(self, further: int = 0) -> str:
        return self._ahead[-1 - further] if further < len(self._ahead) else ""

    def write(self, text: str, is_attached: bool = False) -> None:
        """In place of the next token."""
        self._ahead.pop()
        is_attached = is_attached or text in ",)" or self._written[-1:] in "("
        self._written += text if is_attached else f" {text}"

    def take_word(self, *words: str) -> bool:
        if is_next := self.peek().lower() in words:
            self.write(self.peek().upper() if self.in_capitals else self.peek().lower())
        return is_next

    def take_like(self, pattern: re.Pattern[str]) -> bool:
        if is_next := bool(pattern.fullmatch(self.peek())):
            self.write(self.peek())
        return is_next

    def expect(self, words: Collection[str]) -> None:
        if not self.take_word(*words):
            raise self.unexpected()

    def column(self) -> None:
        name = self.peek()
        if not re.match(r"[^\W\d]", name):
            raise self.unexpected()
        if (found := self._columns.get(name) or self._columns.get(name.lower())) is None:
            raise self.refused("names something that is not a column of the table", f"It is {name}.")
        self.write(found)

    def unexpected(self) -> Invalid:
        if not self._ahead:
            return self.refused("ends too early")
        return self.refused("cannot be parsed", f"The problem is near: {self.peek()}")

    def refused(self, problem: str, detail: str = "") -> Invalid:
        return Invalid(
            f"The load filter {problem}. Write one condition on the table's columns, {self.example}",
            field="load_filter",
            detail=detail,
        )
