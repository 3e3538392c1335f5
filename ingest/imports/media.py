"""Where an import's pictures come from: a folder, one host, or nowhere."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from django.core.exceptions import ValidationError

from editorial.database import bulk
from editorial.errors import Refused
from editorial.models import Image
from editorial.pictures import library, reencoding
from editorial.redirects.addresses import digest
from ingest.imports.addresses import bare, host_of, name_of, split
from ingest.imports.models import ImportedPicture
from ingest.network import http
from ingest.network.addresses import validate_service_url
from ingest.network.errors import Advice, UpstreamError

ATTEMPTS = 3
LONGEST_WAIT = 60  # Seconds.
MOST_FAILURES = 5  # Pictures in a row, after which the old site counts as down.

_UPLOADS = re.compile(r"/(wp-content/uploads|content/images)/|/(?=\d{4}/\d\d/[^/]+$)")
# What WordPress and Ghost add to the address of a smaller copy.
_SMALLER = re.compile(r"-\d+x\d+(?=\.\w+$)|(?<=/content/images)/size/\w+(/format/\w+)?")
_JETPACK = re.compile(r"^(https?:)?//i\d\.wp\.com/")


class Folder:
    """A copy of the uploads folder, or of any folder above it."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise Refused(f"There is no folder {folder}.")
        self._root = folder.resolve()

    def copies(self, path: str) -> Iterator[bytes]:
        for file in self._files(path):
            with suppress(OSError), file.open("rb") as opened:
                yield opened.read(reencoding.MOST_BYTES + 1)

    def may_hold(self, path: str) -> bool:
        return any(self._files(path))

    def _files(self, path: str) -> Iterator[Path]:
        uploads = _UPLOADS.search(path)
        starts = [at + 1 for at in range(uploads.end() if uploads else 1) if path[at] == "/"]
        for start in starts:
            with suppress(OSError, RuntimeError, ValueError):
                file = (self._root / path[start:]).resolve()  # Which follows symbolic links.
                if file.is_relative_to(self._root) and file.is_file():
                    yield file


class OldSite:
    """Whatever host a picture's address names, only this one is asked for its path."""

    def __init__(self, address: str) -> None:
        try:
            validate_service_url(address)
        except ValidationError as error:
            raise Refused(error.messages[0].replace("service's", "old site's")) from None
        parts = split(address)
        self.host, self._origin = host_of(address), f"{parts.scheme}://{parts.netloc}"
        self._folder = parts.path.rstrip("/")
        self._failures = 0

    def copies(self, path: str) -> Iterator[bytes]:
        paths = [path]
        if not path.startswith(f"{self._folder}/"):
            uploads = _UPLOADS.search(path)
            paths = [
                self._folder + path,
                self._folder + path[uploads.end() - 1 if uploads else 0 :],
            ]
        return filter(None, map(self._fetch, dict.fromkeys(paths)))

    def may_hold(self, path: str) -> bool:
        return True

    def _fetch(self, path: str) -> bytes | None:
        if self._failures >= MOST_FAILURES:
            raise Refused("The old site has stopped answering.")
        attempt = 0
        while True:
            try:
                reply = http.request(
                    "GET", self._origin, quote(path), largest=reencoding.MOST_BYTES
                )
                self._failures = 0
                return reply.body
            except UpstreamError as error:
                if error.status in (404, 410):
                    return None
                attempt += 1
                if error.advice == Advice.STOP or attempt == ATTEMPTS:
                    self._failures += error.advice != Advice.STOP
                    raise Refused(str(error).replace("The service", "The old site")) from None
                time.sleep(min(error.retry_after or attempt / 4, LONGEST_WAIT))


Source = Folder | OldSite


def source_named(typed: str) -> Source | None:
    if not typed:
        return None
    return OldSite(typed) if "://" in typed else Folder(Path(typed))


class Media:
    def __init__(self, source: Source | None, *, dry_run: bool) -> None:
        self.source, self._dry_run = source, dry_run
        self._any_stored = ImportedPicture.objects.exists()

    def picture(self, address: str, article_key: str) -> Image | None:
        """From the library, or into it. `Refused` says why not. A dry run may return None."""
        if not (self.source or self._any_stored):
            raise Refused("No folder or address was given for pictures.")
        identity = digest(bare(address))
        stored = ImportedPicture.objects.filter(address_digest=identity, image__entry__isnull=False)
        if known := stored.select_related("image").first():
            return known.image
        if not self.source:
            raise Refused("No folder or address was given for pictures.")
        refusal = Refused("It was not found.")
        for path in _paths(address):
            if self._dry_run:
                if self.source.may_hold(path):
                    return None
                continue
            for data in self.source.copies(path):
                try:
                    prepared = reencoding.prepare(data)
                except Refused as unusable:
                    refusal = unusable
                    continue
                image = library.store(prepared, article_key=article_key, name=name_of(path))
                row = {"address_digest": identity, "image_id": image.pk}
                bulk.insert(ImportedPicture, [row], replacing="address_digest")
                return image
        raise refusal


def _paths(address: str) -> list[str]:
    """Of the picture at full size, and then as the post showed it."""
    parts = split(_JETPACK.sub("//", address))
    path = "/" + unquote(parts.path).lstrip("/")
    is_sound = path.isprintable() and ".." not in re.split(r"[/\\]", path) and len(path) < 1000
    if parts.scheme not in ("", "http", "https") or not is_sound:
        raise Refused("Its address is not that of an uploaded file.")
    return list(dict.fromkeys([_SMALLER.sub("", path), path]))
