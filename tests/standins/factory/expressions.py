"""A part of the factory's expression language. A test compares its answers with those of Microsoft's evaluator."""

import json
import re
from datetime import UTC, datetime
from functools import cache

_TOKEN = re.compile(r"\s*('(?:[^']|'')*'|-?\d+|\w+|\?\.|\?\[|[().,\[\]])")
_INTERPOLATION = re.compile(r"@@\{|@\{((?:'[^']*'|[^'}])*)\}")
_CONSTANTS = {"true": True, "false": False, "null": None}


class ExpressionError(Exception):
    pass


def _string(value):
    if isinstance(value, dict | list):
        return json.dumps(value, separators=(",", ":"))
    return "" if value is None else str(value)


def _boolean(value):
    if not isinstance(value, bool):
        raise ExpressionError(f"Expected a boolean, but got {value!r}.")
    return value


def _utcnow(form):
    for theirs, ours in {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}.items():
        form = form.replace(theirs, ours)
    return datetime.now(UTC).strftime(form)


# All arguments are evaluated first, also those of `if`, so that nothing here relies on a short circuit.
_FUNCTIONS = {
    "add": lambda one, other: one + other,
    "coalesce": lambda *values: next((value for value in values if value is not None), None),
    "concat": lambda *values: "".join(map(_string, values)),
    "empty": lambda value: value is None or len(value) == 0,
    "endswith": lambda text, end: text.lower().endswith(end.lower()),
    "equals": lambda one, other: one == other,
    "if": lambda condition, then, otherwise: then if _boolean(condition) else otherwise,
    "int": int,
    "json": json.loads,
    "not": lambda value: not _boolean(value),
    "replace": str.replace,
    "string": _string,
    "utcnow": _utcnow,
}


def member(holder, key, *, optional=False):
    """Names ignore case."""
    if isinstance(holder, list):
        return holder[key]
    for name, value in (holder or {}).items():
        if name.lower() == key.lower():
            return value
    if not optional:
        raise ExpressionError(f"The expression cannot be evaluated because property '{key}' doesn't exist.")
    return None


@cache
def parsed(text):
    tokens = _TOKEN.findall(text)
    if _TOKEN.sub("", text).strip():
        raise ExpressionError(f"Cannot parse {text}")
    tokens = ["", *reversed(tokens)]

    def expect(token):
        if tokens.pop() != token:
            raise ExpressionError(f"Expected '{token}' in {text}")

    def term():
        token = tokens.pop()
        if token.startswith("'"):
            return ("constant", token[1:-1].replace("''", "'"))
        if token in _CONSTANTS or token.lstrip("-").isdigit():
            return ("constant", _CONSTANTS[token] if token in _CONSTANTS else int(token))
        expect("(")
        arguments = []
        while tokens[-1] != ")":
            if arguments:
                expect(",")
            arguments.append(term())
        expect(")")
        tree = ("call", token.lower(), arguments)
        while tokens[-1] in (".", "?.", "[", "?["):
            access = tokens.pop()
            key = term() if "[" in access else ("constant", tokens.pop())
            if "[" in access:
                expect("]")
            tree = ("member", tree, key, "?" in access)
        return tree

    tree = term()
    expect("")
    return tree


def _value(tree, context):
    match tree:
        case ("constant", value):
            return value
        case ("member", holder, key, optional):
            return member(_value(holder, context), _value(key, context), optional=optional)
        case ("call", "activity" | "variables" as name, [key]):
            return member(context.get(name), _value(key, context))
        case ("call", "pipeline" | "dataset" | "item" as name, []) if name in context:
            return context[name]
        case ("call", name, arguments) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*(_value(argument, context) for argument in arguments))
    raise ExpressionError(f"The function '{tree[1]}' is not expected here.")


def is_expression(text):
    return text.startswith("@") or "@{" in text


def evaluate(text, context):
    """`context` holds what pipeline(), dataset(), item(), activity() and variables() give."""
    if text.startswith("@@"):
        return text[1:]
    if text.startswith("@") and not text.startswith("@{"):
        return _value(parsed(text[1:]), context)
    return _INTERPOLATION.sub(lambda found: _string(_value(parsed(found[1]), context)) if found[1] else "@{", text)


def resolve(json_value, context, watch):
    """With every expression in it evaluated, once."""
    if isinstance(json_value, dict):
        if json_value.get("type") == "Expression":
            return resolve(json_value["value"], context, watch)
        return {key: resolve(value, context, watch) for key, value in json_value.items()}
    if isinstance(json_value, list):
        return [resolve(value, context, watch) for value in json_value]
    if isinstance(json_value, str) and is_expression(json_value):
        value = evaluate(json_value, context)
        watch(json_value, context, value)
        return value
    return json_value
