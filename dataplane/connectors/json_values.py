"""JSON read and written without losing a digit."""

import json
from decimal import Decimal
from typing import Any

from dataplane.errors import SourceError

MAX_DEPTH = 64
_PLAIN_EXPONENTS = range(-400, 400)


def too_deep() -> SourceError:
    return SourceError(
        f"The JSON is nested more than {MAX_DEPTH} levels deep, which is the limit. Ask the source for less detail.",
        code="too_large",
    )


def parse_json(text: bytes | str, what: str) -> Any:
    """A number is an int or a Decimal. `what` is the subject of the error's sentence."""
    try:
        return json.loads(text, parse_float=Decimal, parse_constant=Decimal)
    except RecursionError:
        raise too_deep() from None
    except (ValueError, ArithmeticError) as error:
        raise SourceError(
            f"{what} is not valid JSON. Check that it is complete, and not a web page or another format.",
            code="not_json",
            detail=f"{error}. It starts with {text[:80]!r}.",
        ) from None


def json_text(value: Any, depth: int = 0) -> str:
    """Keys are sorted, so that a source that shuffles them causes no new version."""
    kind = type(value)
    if kind is int:
        return str(value)
    if kind is Decimal:
        return format(value, "f") if value.adjusted() in _PLAIN_EXPONENTS else str(value)
    if kind is bool:
        return "true" if value else "false"
    if kind is not list and kind is not dict:
        return _scalar_text(value)
    if depth >= MAX_DEPTH:
        raise too_deep()
    if kind is list:
        return f"[{','.join([json_text(item, depth + 1) for item in value])}]"
    return f"{{{','.join([f'{_scalar_text(key)}:{json_text(value[key], depth + 1)}' for key in sorted(value)])}}}"


_scalar_text = json.JSONEncoder(ensure_ascii=False).encode
