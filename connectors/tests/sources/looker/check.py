"""Checks calls to the Looker stand-in, given on standard input, against looker-sdk."""

import inspect
import json
import keyword
import re
import sys
import typing

from looker_sdk.rtl import serialize
from looker_sdk.sdk.api40 import methods, models

ROUTE = re.compile(r'self\.(get|post|delete)\(\s*path=f?"([^"]+)"')
ROUTES = [
    (route[1].upper(), re.sub(r"\{\w+\}", "[^/]+", route[2]), method)
    for _, method in inspect.getmembers(methods.Looker40SDK, inspect.isfunction)
    if (route := ROUTE.search(inspect.getsource(method)))
]


def operation(verb, path):
    """The SDK's method for a call."""
    for its_verb, pattern, method in ROUTES:
        if its_verb == verb and re.fullmatch(pattern, path):
            return method
    raise AssertionError(f"the API has no {verb} {path}")


def innermost(hint):
    """What an `Optional` or a `Sequence` holds."""
    return innermost(typing.get_args(hint)[0]) if typing.get_args(hint) else hint


def field_type(model, name):
    model = innermost(model)
    fields = typing.get_type_hints(model, vars(models))
    name += "_" * keyword.iskeyword(name)
    assert name in fields, f"{model.__name__} has no field {name}"
    return fields[name]


def check_value(model, value):
    if isinstance(value, list):
        for item in value:
            check_value(model, item)
    elif isinstance(value, dict):
        for name, item in value.items():
            check_value(field_type(model, name), item)
    elif value is not None:
        model = innermost(model)
        if model in (str, int, bool):
            assert isinstance(value, model), f"{value!r} is not {model}"
        else:
            serialize.converter40.structure(value, model)


def check_selection(model, selection):
    """A selection is such as `id,folder(name)`."""
    stack = [model]
    for token in re.findall(r"\w+|[()]", selection):
        if token == "(":
            stack.append(model)
        elif token == ")":
            stack.pop()
        else:
            model = field_type(stack[-1], token)
    assert len(stack) == 1, f"unbalanced: {selection}"


for call in json.load(sys.stdin):
    method = operation(call["method"], call["path"])
    signature = inspect.signature(method)
    assert set(call["query"]) <= set(signature.parameters), call
    check_selection(signature.return_annotation, call["query"].get("fields", ""))
    check_value(signature.return_annotation, call["answer"])
