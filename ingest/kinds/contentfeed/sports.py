from collections.abc import Mapping

from editorial.manuscripts.words import one_line

LONGEST = 80


def section_for(details: Mapping[str, object]) -> str:
    """The section of a version's `sport`: `table_tennis` is Table tennis. Empty if it has none."""
    sport = details.get("sport")
    name = one_line(sport.replace("_", " ")) if isinstance(sport, str) else ""
    return (name[:1].upper() + name[1:])[:LONGEST]
