"""One article as an editor faces it: what may be decided now, and what would follow."""

from datetime import datetime
from functools import cached_property

from django.contrib.auth.models import User
from django.utils import timezone
from msgspec.structs import replace

from editorial import gate, manuscripts, publishing
from editorial.errors import Refused
from editorial.models import Article, Publication, Site
from editorial.vocabulary import Origin, State, Status, Verdict


class Dossier:
    def __init__(self, article: Article) -> None:
        self.article = article
        self.now = timezone.now()
        editors = article.decisions.filter(editor__isnull=False).order_by("id")
        self.rulings = [gate.Ruling(*row) for row in editors.values_list(*publishing.RULING)]
        self.desk = gate.standing(self.rulings, self.now)

    @cached_property
    def publication(self) -> Publication | None:
        """There is one if the article has ever been public."""
        return Publication.objects.exclude(status=Status.PROOF).filter(pk=self.article.pk).first()

    @property
    def latest_is_approved(self) -> bool:
        approval = self.desk.approval
        return bool(approval and approval.manuscript == self.article.manuscript_id)

    def forecast(self, verdict: Verdict, at: datetime | None = None) -> gate.Outcome:
        """What the gate would make of this verdict, if it were given now."""
        article, ruling = self.article, self.article.ruling
        given = gate.Ruling(0, verdict, article.latest.pk, article.latest.digest, self.now, at)
        facts = gate.Facts(
            latest=article.latest.pk,
            editors=[*self.rulings, given],
            available=article.available,
            conflict=bool(article.rival_id) and verdict != Verdict.KEEP,
            draft=article.draft,
        )
        if ruling:
            publisher = gate.Ruling(*(getattr(ruling, name) for name in publishing.RULING))
            facts = replace(facts, publisher=publisher)
        return gate.derive(facts, self.publication.entries if self.publication else (), self.now)

    def refusal(self, verdict: Verdict, editor: User) -> str:
        """Why this verdict cannot be given, if it cannot."""
        try:
            self.require(verdict, editor)
        except Refused as refusal:
            return str(refusal)
        return ""

    def require(self, verdict: Verdict, editor: User) -> None:
        article, desk = self.article, self.desk
        from_feed = article.origin == Origin.FEED
        if article.state == State.ERASED:
            raise Refused("This article has been erased.")
        match verdict:
            case Verdict.PUBLISH:
                self._require_approvable(editor)
                if desk.withdrawal:
                    raise Refused(
                        "This article is withdrawn. Reinstate it instead, with a public note."
                    )
            case Verdict.REJECT if from_feed:
                raise Refused("A feed article cannot be rejected. Hold it or withdraw it instead.")
            case Verdict.REJECT if self.latest_is_approved and self.publication:
                raise Refused("These words have been public. Hold or withdraw the article instead.")
            case Verdict.REJECT if desk.verdicts.get(article.latest.pk) == Verdict.REJECT:
                raise Refused("These words are rejected already.")
            case Verdict.HOLD if desk.hold and not article.attention:
                raise Refused("This article is held already.")
            case Verdict.HOLD if article.state == State.REJECTED:
                raise Refused("This article is rejected, so there is nothing to hold.")
            case Verdict.LIFT if not desk.hold:
                raise Refused("This article is not held.")
            case Verdict.WITHDRAW if not from_feed and not self.publication:
                raise Refused("This article has never been public. Reject it or hold it instead.")
            case Verdict.REINSTATE if self.retracted:
                raise Refused(
                    "The publisher withdrew this article, and only they can bring it back."
                )
            case Verdict.REINSTATE if not desk.withdrawal:
                raise Refused("This article is not withdrawn.")
            case Verdict.REINSTATE if not from_feed:
                self._require_approvable(editor)
            case Verdict.KEEP if not article.rival_id:
                raise Refused("This article has no conflict.")

    @property
    def retracted(self) -> bool:
        return bool(self.article.ruling and self.article.ruling.verdict == Verdict.WITHDRAW)

    @cached_property
    def site(self) -> Site:
        return Site.current()

    def _require_approvable(self, editor: User) -> None:
        manuscripts.require_open(self.article)
        if self.article.latest.author_id == editor.pk and self.site.second_approver:
            raise Refused("You wrote these words last, so another editor must approve them.")
