"""What is wrong with a reply, in words that an operator can pass on to the publisher."""

import re

from msgspec import inspect

from ingest.network.errors import UpstreamError

PLACE = re.compile(r" - at `\$\.?([\w.\[\]]*)`$")
MISSING = re.compile(r"Object missing required field `(\w+)`")
PLAIN = {inspect.BoolType: "true or false", inspect.ListType: "a list"}


def explain(error: UpstreamError, shape: type) -> str:
    """Reword the error that `http.decode` raised for this type."""
    message = str(error).removeprefix("The service's reply breaks its contract: ")
    found = PLACE.search(message)
    path = found[1] if found else ""
    if missing := MISSING.match(message):
        return f"{_name(f'{path}.{missing[1]}')} is missing"
    if message.startswith("Object contains unknown field"):
        return f"{_name(path)} has a field that the contract forbids"
    if not found:
        return "it is not a JSON object" if message.startswith("Expected") else message.rstrip(".")
    field = inspect.type_info(shape)
    for step in re.findall(r"\w+", path):
        field = _within(field, step)
    return f"{_name(path)} must be {_description(field)}"


def _name(path: str) -> str:
    return f"`{path.lstrip('.').removeprefix('article.')}`"


def _within(outer: inspect.Type, step: str) -> inspect.Type:
    match outer:
        case inspect.StructType():
            return next(field.type for field in outer.fields if field.name == step)
        case inspect.ListType():
            return outer.item_type
        case inspect.UnionType():
            return _within(outer.types[0], step)
        case inspect.Metadata():
            return _within(outer.type, step)
    return outer


def _description(field: inspect.Type) -> str:
    match field:
        case inspect.Metadata(extra_json_schema={"description": description}):
            return str(description)
        case inspect.UnionType():
            return f"{_description(field.types[0])}, or null"
        case inspect.LiteralType():
            return " or ".join(f'"{value}"' for value in field.values)
    return PLAIN.get(type(field), "an object")
