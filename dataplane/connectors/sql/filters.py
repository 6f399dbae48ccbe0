"""Checking a load filter.

SQLGlot's tree says what the filter is. It is written out from the tokens, because generating it from the tree moves
NOT, renames functions and rewrites literals, and that can change its meaning.
"""

import re
from collections.abc import Sequence

from sqlglot import Dialect, Token, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from dataplane.connectors.sql.syntax import Syntax
from dataplane.errors import Invalid

_QUERY_WORDS = (TokenType.SELECT, TokenType.TABLE, TokenType.VALUES)
_NOT_IN_A_CONDITION = (exp.Query, exp.Table, exp.Star, exp.Alias, exp.Dot, exp.AggFunc, exp.Window, exp.Lambda)
_NOT_A_CONDITION = (exp.Literal, exp.Null, exp.Neg, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.DPipe)
_VARIABLES = (exp.Placeholder, exp.Parameter, exp.SessionParameter, exp.NextValueFor, exp.PropertyEQ)
_STRINGS = (TokenType.STRING, TokenType.HEREDOC_STRING, TokenType.NATIONAL_STRING)
_COMMENT = re.compile(r"--|/\*")


def checked_filter(syntax: Syntax, expression: str, columns: Sequence[str]) -> str:
    if not expression.strip():
        return ""
    try:
        tokens = Dialect.get_or_raise(syntax.sqlglot_dialect).tokenize(expression)
        condition = _condition(syntax, tokens, expression)
    except ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        raise _refused("cannot be parsed", detail=f"The problem is near: {near}" if near else "") from None
    except SqlglotError:
        raise _refused("has a quote or comment that is not closed") from None
    except RecursionError:
        raise _refused("cannot be parsed, because it is nested too deeply") from None
    names = {
        column.this.meta.get("start"): _resolved(syntax, column, columns) for column in condition.find_all(exp.Column)
    }
    return _written(syntax, tokens, expression, names)


def _refused(problem: str, detail: str = "") -> Invalid:
    return Invalid(
        f"The load filter {problem}. Write one condition on the table's columns, such as: country = 'NL' AND total > 0",
        field="load_filter",
        detail=detail,
    )


def _condition(syntax: Syntax, tokens: list[Token], expression: str) -> exp.Expr:
    if not tokens or any(token.comments for token in tokens):
        raise _refused("holds a comment")
    if any(token.token_type is TokenType.SEMICOLON for token in tokens):
        raise _refused("holds a semicolon")
    if any(token.token_type in _QUERY_WORDS for token in tokens):
        raise _refused("holds a query")
    [condition] = Dialect.get_or_raise(syntax.sqlglot_dialect).parser().parse_into(exp.Condition, tokens, expression)
    if condition is None or not isinstance(condition.unnest(), exp.Condition | exp.Collate):
        raise _refused("is not a condition")
    if isinstance(condition.unnest(), _NOT_A_CONDITION):
        raise _refused("is a value, and not true or false")
    for node in condition.walk():
        if isinstance(node, _VARIABLES):
            raise _refused("holds a placeholder")
        if isinstance(node, _NOT_IN_A_CONDITION):
            raise _refused("uses more than the values of one row")
        # SQLGlot knows the portable functions. Among a database's own are some that run queries or read files.
        if isinstance(node, exp.Anonymous) and node.name.lower() not in syntax.functions:
            raise _refused(f"calls {node.name}(), which is not allowed")
    return condition


def _resolved(syntax: Syntax, column: exp.Column, columns: Sequence[str]) -> str:
    """As the database would, except that an unquoted name also finds a column in another letter case."""
    if column.table:
        raise _refused(f"puts a table's name before '{column.name}'")
    name = column.name
    if column.this.args.get("quoted"):
        candidates = [name]
    else:
        alike = [other for other in columns if other.lower() == name.lower()]
        candidates = [syntax.folded(name), name, *(alike if len(alike) == 1 else ())]
    for candidate in candidates:
        if candidate in columns:
            return candidate
    raise _refused(f"names '{name}', which is not a column (text goes in single quotes)")


def _written(syntax: Syntax, tokens: list[Token], expression: str, names: dict[int, str]) -> str:
    """Strings and names get plain quotes and the rest is checked, so the server finds the tokens that SQLGlot did."""
    written, end = "", 0
    for token in tokens:
        typed = expression[token.start : token.end + 1]
        gap = " " if token.start > end else ""
        end = token.end + 1
        if token.start in names or token.token_type is TokenType.IDENTIFIER:
            typed = syntax.quoted(names.get(token.start, token.text))
        elif token.token_type in _STRINGS:
            typed = syntax.filter_string(token.text)
        elif not re.fullmatch(syntax.special_strings, typed, re.DOTALL):
            if _COMMENT.search(written[-1:] + gap + typed):
                raise _refused("holds a comment")
            if not re.fullmatch(rf"[\w\s{syntax.operators}]+", typed):
                raise _refused("holds a character or a kind of string that is not supported")
            written += gap + typed
            continue
        # Glued to what stands before it, a quote could become another kind of string, such as E'' or U&''.
        written += (gap if written[-1:] in "([,=<>" else " ") + typed
    return written.strip()
