from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from django.core.exceptions import PermissionDenied
from django.core.management.base import CommandError, OutputWrapper
from rich.console import Console
from rich.progress import Progress

from editorial.errors import Refused
from ingest.imports import media as sources
from ingest.imports import report, run
from portal.management.base import PortalCommand, account_named, argument


class Command(PortalCommand):
    help = "Bring in a WordPress or Ghost export, and print a report."
    arguments = [
        argument("files", nargs="+", metavar="FILE", help="an export, or a ZIP file of some"),
        argument("--editor", required=True, help="the user name of who approves what was public"),
        argument(
            "--media",
            default="",
            metavar="FOLDER|URL",
            help="a copy of the uploads folder, or the old site's address",
        ),
        argument(
            "--members-only",
            default="",
            metavar="NAMES",
            help="what a WordPress plug-in locked: categories, tags and posts, or all, or none",
        ),
        argument("--dry-run", action="store_true", help="print the report, and change nothing"),
    ]

    def handle(
        self,
        *,
        files: list[str],
        editor: str,
        media: str,
        members_only: str,
        dry_run: bool,
        **_: object,
    ) -> None:
        try:
            with ExitStack() as stack:
                result = run.import_site(
                    editor=account_named(editor),
                    media=sources.source_named(media),
                    files=[(name, _opened(name, stack)) for name in files],
                    members_only=members_only,
                    dry_run=dry_run,
                    listener=_Terminal(self.stdout, stack),
                )
        except (Refused, PermissionDenied) as refusal:
            raise CommandError(str(refusal)) from None
        systems = " and ".join(result.systems)
        dry = f"A dry run, so nothing was changed. This would come in from {systems}:"
        self.stdout.write(dry if dry_run else f"Imported from {systems}:")
        for name, count in result.lines:
            self.stdout.write(f"  {name}: {count:,}")
        if result.counts[report.MISSING_PICTURES] and not media:
            self.stdout.write("To add the pictures, run this again with --media.")
        if result.question:
            self.stdout.write(
                f"{result.question} Run this again with --members-only and their categories, tags"
                " or slugs, as in --members-only premium,insiders. Or give --members-only none."
            )


def _opened(name: str, stack: ExitStack) -> IO[bytes]:
    try:
        file = stack.enter_context(Path(name).open("rb"))  # noqa: SIM115
    except OSError as error:
        raise CommandError(f"Cannot read {name}: {error.strerror}.") from None
    if not file.seekable():
        raise CommandError(f"{name} is a pipe. Save the export as a file first.")
    return file


class _Terminal:
    """The notes on standard output, and a progress bar if standard error is a terminal."""

    def __init__(self, out: OutputWrapper, stack: ExitStack) -> None:
        console = Console(stderr=True)
        self._out = out
        self._bar = stack.enter_context(
            Progress(
                console=console,
                transient=True,
                redirect_stdout=False,
                disable=not console.is_terminal,
            )
        )
        self._task = self._bar.add_task("Reading")

    def progress(self, step: str, done: int, total: int) -> None:
        self._bar.update(self._task, description=step, completed=done, total=total)

    def entries(self, entries: Sequence[report.Entry]) -> None:
        text = "\n".join(
            f"{entry.title or 'No title'} ({entry.post_id})\n  " + "\n  ".join(entry.notes)
            for entry in entries
        )
        if text and self._out.isatty():
            self._bar.console.out(text, highlight=False)  # Above the bar.
        elif text:
            self._out.write(text)
