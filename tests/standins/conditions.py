"""Evaluates the conditions that the OData and Salesforce stand-ins are sent."""

import operator
import re

OPERATORS = {
    **{name: getattr(operator, name) for name in ("eq", "ne", "gt", "ge", "lt", "le")},
    **{"=": operator.eq, "!=": operator.ne, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le},
}


def matching(rows, condition, words, literal):
    """`words` are the language's `and` and `or`. `literal(field, text)` raises ValueError for a wrong spelling."""
    tokens = re.findall(r"\w*'(?:[^'\\]|''|\\.)*'|[()]|[^\s()]+", condition)[::-1]

    def joined(word, part, combine):
        tests = [part()]
        while tokens[-1:] == [word]:
            tokens.pop()
            tests.append(part())
        return lambda row: combine(test(row) for test in tests)

    def either():
        return joined(words[1], lambda: joined(words[0], single, all), any)

    def single():
        if (field := tokens.pop()) == "(":
            test = either()
            tokens.pop()
            return test
        compare, text = OPERATORS[tokens.pop()], tokens.pop()
        if text == "null":
            return lambda row: compare(row.get(field), None)
        value = literal(field, text)
        return lambda row: row.get(field) is not None and compare(row[field], value)

    test = either() if tokens else lambda row: True
    if tokens:
        raise ValueError(f"Unexpected {tokens[-1]}")
    return [row for row in rows if test(row)]
