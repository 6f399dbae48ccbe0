"""Checking a load filter in the syntax of SOQL's WHERE."""

import re

from dataplane.connectors.services.conditions import Condition

_STRING = r"'(?:[^'\\\x00-\x1f]|\\[nrtbf\"'\\_%]|\\u[\da-f]{4})*'"
_MOMENT = r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d{1,3})?(?:Z|[+-]\d\d:?\d\d))?"
_TIME = r"\d\d:\d\d:\d\d(?:\.\d{1,3})?Z"
_PERIOD = r"(?:FISCAL_)?(?:DAY|WEEK|MONTH|QUARTER|YEAR)"
_RELATIVE = (
    rf"YESTERDAY|TODAY|TOMORROW|(?:LAST|NEXT)_90_DAYS|(?:LAST|THIS|NEXT)_{_PERIOD}"
    rf"|(?:(?:LAST|NEXT)_N_{_PERIOD}S|N_{_PERIOD}S_AGO):\d+"
)
_NUMBER = r"(?:[a-z]{3})?[+-]?\d+(?:\.\d+)?"  # An amount may name its currency: USD5000.
_LITERAL = re.compile(rf"{_STRING}|(?:{_MOMENT}|{_TIME}|{_RELATIVE}|{_NUMBER}|null|true|false)(?!\w)", re.IGNORECASE)
_COMPARISONS = ("=", "!=", "<>", "<", "<=", ">", ">=", "like")
_FUNCTIONS = (
    *("calendar_year", "calendar_quarter", "calendar_month", "fiscal_year", "fiscal_quarter", "fiscal_month"),
    *("day_only", "day_in_year", "day_in_month", "day_in_week", "week_in_year", "week_in_month", "hour_in_day"),
)


class Filter(Condition):
    token = re.compile(rf"{_LITERAL.pattern}|\w+(?:\.\w+)*|[<>!]=|<>", re.IGNORECASE)
    example = "as SOQL has it: BillingCountry = 'NL' AND CreatedDate >= 2024-01-01T00:00:00Z"
    in_capitals = True

    def comparison(self) -> None:
        if self.take_word("("):
            self.condition()
            self.expect([")"])
            return
        self._field()
        if self.take_word(*_COMPARISONS):
            self._literal()
            return
        self.expect(["in"] if self.take_word("not") else ["in", "includes", "excludes"])
        self.expect(["("])
        self._literal()
        while self.take_word(","):
            self._literal()
        self.expect([")"])

    def _field(self) -> None:
        if self.peek(1) == "(" and self.take_word(*_FUNCTIONS):
            self.write("(", is_attached=True)
            self.column()
            self.expect([")"])
        else:
            self.column()

    def _literal(self) -> None:
        if not self.take_like(_LITERAL):
            raise self.unexpected()
