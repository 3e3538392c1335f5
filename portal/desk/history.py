"""An article's manuscripts, numbered from 1 as staff know them, and all that befell it."""

from datetime import datetime

from django.http import Http404
from django.shortcuts import get_object_or_404
from msgspec import Struct

from editorial.dossier import Dossier
from editorial.models import Article, Decision, Manuscript
from editorial.vocabulary import Origin, Verdict

PUBLIC_NOTES = (Verdict.PUBLISH, Verdict.WITHDRAW, Verdict.REINSTATE)


class Stored(Struct):
    id: int
    digest: str
    created_at: datetime
    author: str | None


class Event(Struct):
    at: datetime
    who: str
    what: str
    number: int
    digest: str
    decision: Decision | None = None

    @property
    def note_is_public(self) -> bool:
        return bool(self.decision and self.decision.verdict in PUBLIC_NOTES)


class History(Dossier):
    def __init__(self, key: str) -> None:
        articles = Article.objects.arrived().select_related("manuscript", "ruling")
        super().__init__(get_object_or_404(articles, key=key))
        rows = self.article.manuscripts.order_by("pk")
        self.manuscripts = [
            Stored(*row)
            for row in rows.values_list("id", "digest", "created_at", "author__username")
        ]
        self.numbers = {row.id: number for number, row in enumerate(self.manuscripts, 1)}
        self.latest_number = self.numbers[self.article.latest.pk]

    def manuscript(self, number: int) -> Manuscript:
        if not 1 <= number <= len(self.manuscripts):
            raise Http404("This article has no such manuscript.")
        if number == self.latest_number:
            return self.article.latest
        return Manuscript.objects.get(pk=self.manuscripts[number - 1].id)

    def number_of(self, digest: str) -> int | None:
        found = [self.numbers[row.id] for row in self.manuscripts if row.digest == digest]
        return found[-1] if found else None

    @property
    def live_number(self) -> int | None:
        """The manuscript that readers have now."""
        live = self.publication.manuscript_id if self.publication else None
        return self.numbers[live] if live else None

    @property
    def last_public_number(self) -> int | None:
        """The manuscript that readers have now, or had last."""
        entries = self.publication.entries if self.publication else ()
        digests = [entry.digest for entry in entries if entry.digest]
        if self.live_number or not digests:
            return self.live_number
        return self.number_of(digests[-1])

    @property
    def rival_number(self) -> int | None:
        return self.numbers[self.article.rival.manuscript_id] if self.article.rival else None

    def events(self, most: int | None) -> list[Event]:
        """The newest first."""
        source = self.article.source or "The source"
        writer = "The publisher" if self.article.origin == Origin.FEED else source
        events = [
            Event(
                row.created_at,
                row.author or writer,
                "Written" if row.author else "Received",
                self.numbers[row.id],
                row.digest,
            )
            for row in self.manuscripts[::-1][:most]
        ]
        decisions = self.article.decisions.select_related("editor").order_by("-pk")[:most]
        for decision in decisions:
            if number := self.numbers.get(decision.manuscript_id):  # Unless it came this instant.
                who, what = str(decision.editor or writer), decision.get_verdict_display()
                events.append(
                    Event(decision.decided_at, who, what, number, decision.digest, decision)
                )
        return sorted(events, key=lambda event: event.at, reverse=True)[:most]
