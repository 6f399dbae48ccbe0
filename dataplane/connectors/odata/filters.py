"""Checking a load filter in the syntax of `$filter`."""

import re

from dataplane.connectors.services.conditions import Condition

_QUOTED = r"(?:datetimeoffset|datetime|time|guid|binary|duration|X|\w+(?:\.\w+)+)?'(?:[^'\x00-\x1f]|'')*'"
_GUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_TIME = r"\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_MOMENT = rf"\d{{4}}-\d\d-\d\d(?:T{_TIME}(?:Z|[+-]\d\d:\d\d))?"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?[mldf]?"
_LITERAL = re.compile(rf"{_QUOTED}|(?:{_GUID}|{_MOMENT}|{_TIME}|{_NUMBER})(?!\w)", re.IGNORECASE)
_CONSTANTS = ("null", "true", "false")
_COMPARISONS = ("eq", "ne", "gt", "ge", "lt", "le", "has")
_ARITHMETIC = ("add", "sub", "mul", "div", "divby", "mod")
_TESTS = ("contains", "startswith", "endswith", "substringof")
_FUNCTIONS = (
    *_TESTS,
    *("length", "indexof", "substring", "tolower", "toupper", "trim", "concat", "replace", "round", "floor", "ceiling"),
    *("year", "month", "day", "hour", "minute", "second", "date", "time", "now"),
)


class Filter(Condition):
    token = re.compile(rf"{_LITERAL.pattern}|\w+(?:/\w+)*", re.IGNORECASE)
    example = "as OData's $filter has it: Country eq 'NL' and Total gt 0"
    in_capitals = False

    def comparison(self) -> None:
        self._sum()
        if self.take_word(*_COMPARISONS):
            self._sum()
        elif self.take_word("in"):
            self.expect(["("])
            self._arguments()

    def _sum(self) -> None:
        self._operand()
        while self.take_word(*_ARITHMETIC):
            self._operand()

    def _operand(self) -> None:
        if self.take_word("("):
            self.condition()
            self.expect([")"])
        elif self.peek(1) == "(" and self.take_word(*_FUNCTIONS):
            self.write("(", is_attached=True)
            self._arguments()
        elif not (self.take_like(_LITERAL) or self.take_word(*_CONSTANTS)):
            self.column()

    def _arguments(self) -> None:
        if not self.take_word(")"):
            self._sum()
            while self.take_word(","):
                self._sum()
            self.expect([")"])
