"""Finding and reading the translations of the site's own wording."""

import io
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

FOLDER = Path(__file__).parent / "phrases"


def names(tag: str) -> list[str]:
    """`pt-BR` gives `pt_br`, then `pt`."""
    parts = tag.lower().split("-")
    return ["_".join(parts[:length]) for length in range(len(parts), 0, -1)]


def files(tag: str) -> list[Path]:
    """In the order in which a phrase is looked for."""
    paths = (FOLDER / f"{name}.po" for name in names(tag))
    return [path for path in paths if path.is_file()]


def load(tag: str) -> NullTranslations:
    first, *rest = [*map(_read, files(tag)), NullTranslations()]
    for fallback in rest:
        first.add_fallback(fallback)
    return first


def _read(path: Path) -> GNUTranslations:
    compiled = io.BytesIO()
    with path.open("rb") as source:
        write_mo(compiled, read_po(source, abort_invalid=True))
    compiled.seek(0)
    return GNUTranslations(compiled)
