"""A list of redirects, from a spreadsheet or from Ghost's redirects.yaml or redirects.json."""

import re
from collections.abc import Iterator
from itertools import islice

import msgspec

from editorial.errors import Refused
from ingest.kinds.sources.files import tables

MOST = 100_000
PATTERN = "It is a pattern, and a redirect has one exact address."

_ADDRESS = re.compile(r"\^?(/|https?://)", re.IGNORECASE)
_WILDCARD = re.compile(r"[*(\[|]|\\[dw]")
_ANY_CASE = re.compile(r"\A/(\^.*|\\/.*)/i\Z")  # As in /^\/old/i.
_STATUS_AS_KEY = re.compile(r"""^["']?30[12]["']?\s*:""", re.MULTILINE)
_HEADING = re.compile(
    r"\b(?:(?P<new>to|new|target|destination)|from|old|source|origin)(url|path)?\b", re.IGNORECASE
)


class Line(msgspec.Struct, frozen=True):
    number: int
    old: str
    new: str
    fault: str = ""


class _GhostRedirect(msgspec.Struct):
    old: str = msgspec.field(name="from")
    new: str = msgspec.field(name="to")


def read(data: bytes) -> list[Line]:
    contents = tables.opened(data)
    if isinstance(contents, str) and contents.lstrip().startswith("["):
        lines = _from_json(contents)
    elif isinstance(contents, str) and _STATUS_AS_KEY.search(contents):
        lines = list(islice(_from_yaml(contents), MOST + 1))
    else:
        lines = _from_table(contents)
    if len(lines) > MOST:
        raise Refused(f"There are more than {MOST:,} redirects. Split the file.")
    if not lines:
        raise Refused("No row has an address that begins with / or https://.")
    return lines


def _from_json(text: str) -> list[Line]:
    try:
        redirects = msgspec.json.decode(text, type=list[_GhostRedirect])
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refused(f"This is not Ghost's redirects.json: {error}.") from None
    return [_line(number, each.old, each.new) for number, each in enumerate(redirects, 1)]


def _from_yaml(text: str) -> Iterator[Line]:
    """Under each status, old addresses with their new ones.

    It is read as events, which have line numbers, keep repeated keys and expand no alias.
    """
    import yaml

    depth = 0
    pair: list[str] = []
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            number = event.start_mark.line + 1 if event.start_mark else 0
            depth += isinstance(event, yaml.MappingStartEvent)
            depth -= isinstance(event, yaml.MappingEndEvent)
            if depth > 2 or isinstance(event, yaml.SequenceStartEvent | yaml.AliasEvent):
                raise Refused(f"Line {number} is not as in Ghost's redirects.yaml: /old/: /new/")
            if isinstance(event, yaml.ScalarEvent) and depth == 1:
                if event.value not in ("301", "302", ""):
                    raise Refused(f"Line {number} is not indented under 301: or 302:.")
            elif isinstance(event, yaml.ScalarEvent):
                pair.append(event.value)
                if len(pair) == 2:
                    yield _line(number, *pair)
                    pair.clear()
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise Refused(f"The YAML is damaged{where}.") from None


def _from_table(contents: str | bytes) -> list[Line]:
    """Other columns, such as a status code, and the rows above the first address are skipped."""
    lines: list[Line] = []
    new_first = False
    for rows in tables.sheets(contents, MOST).values():
        for row in rows:
            cells = list(row.cells.values())
            cells = cells[0].split() if len(cells) == 1 and (lines or "/" in cells[0]) else cells
            found = [cell for cell in cells if _ADDRESS.match(cell)]
            if len(found) > 1:
                lines.append(_line(row.number, *(found[1::-1] if new_first else found[:2])))
            elif found or lines:
                fault = "It needs two addresses, each beginning with / or https://."
                lines.append(Line(row.number, cells[0], "", fault))
            elif len(cells) > 1:
                sides = [_side_named(cell) for cell in cells]
                new_first = next(filter(None, sides), "") == "new" and (
                    "old" in sides or bool(sides[0])
                )
    return lines


def _side_named(heading: str) -> str:
    found = _HEADING.search(heading.replace("_", " "))
    return ("new" if found["new"] else "old") if found else ""


def _line(number: int, old: str, new: str) -> Line:
    """Ghost's addresses are regular expressions, though most match only one."""
    old = _ANY_CASE.sub(r"\1", old)
    if not (old.startswith(("^", "\\/")) or old.endswith("$") or "\\." in old):
        return Line(number, old, new, PATTERN if "*" in old or "$1" in new else "")
    exact = re.sub(r"\\([./?-])", r"\1", re.sub(r"^\^|(?<=/)\?(?=\$?$)|\$$", "", old))
    return Line(number, exact, new, PATTERN if _WILDCARD.search(exact) else "")
