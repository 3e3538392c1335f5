"""What an audit keeps for the next, so that it reads only the new part of the log."""

import os
import tempfile
from pathlib import Path
from typing import Self

import msgspec

from editorial.errors import Refused


class AuditState(msgspec.Struct):
    key: str  # The log's verifier key, trusted since the first audit.
    checkpoint: str  # As it was signed. Empty before the first audit.
    last_tiles: dict[int, bytes] = {}  # By level. They are all that it takes to grow the tree.
    digests: dict[str, str] = {}  # By article: the last one logged, or empty if it is not public.

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            kept = path.read_bytes() if path.exists() else b""
            return msgspec.json.decode(kept, type=cls) if kept.strip() else cls("", "")
        except OSError as error:
            raise Refused(f"Cannot read {path}: {error.strerror}.") from None
        except (msgspec.DecodeError, UnicodeError):
            raise Refused(f"{path} is not an audit's state, so it was left alone.") from None

    def save(self, path: Path) -> None:
        try:
            with tempfile.TemporaryDirectory(dir=path.resolve().parent, prefix=".audit-") as folder:
                with (draft := Path(folder, "state")).open("wb") as file:
                    file.write(msgspec.json.encode(self))
                    file.flush()
                    os.fsync(file)
                draft.replace(path.resolve())
        except OSError as error:
            raise Refused(f"Cannot write {path}: {error.strerror}.") from None
