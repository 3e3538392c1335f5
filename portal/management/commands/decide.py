from django.core.exceptions import PermissionDenied
from django.core.management.base import CommandError

from editorial.decisions import verbs
from editorial.errors import Refused
from editorial.models import Article
from portal.management.base import PortalCommand, account_named, argument

VERBS = ("publish", "reject", "withdraw")


class Command(PortalCommand):
    help = "Record an editor's decision on the words with this digest."
    arguments = [
        argument("id", help="the article's id, as `articles` prints it, or its key"),
        argument("verb", choices=VERBS),
        argument("--digest", required=True, help="of the words that were read"),
        argument("--editor", required=True, help="the user name of who decides"),
        argument("--note", default="", help="public on a correction or a withdrawal"),
    ]

    def handle(
        self, *, id: str, verb: str, digest: str, editor: str, note: str, **_: object
    ) -> None:
        if not (id + digest + editor).isprintable():
            raise CommandError("An id, digest or user name cannot hold a control character.")
        user, article = account_named(editor), _find(id, digest)
        try:
            getattr(verbs, verb)(article=article, digest=digest, editor=user, note=note)
        except (Refused, PermissionDenied) as refusal:
            raise CommandError(str(refusal)) from None
        self.stdout.write(f"{article}: {article.get_state_display().lower()}.")


def _find(id: str, digest: str) -> Article:
    """An upstream's id is unique only within its token or organization."""
    articles = Article.objects.arrived()
    named = list(articles.filter(key=id) or articles.filter(upstream_id=id, upstream_id__gt=""))
    if not named:
        raise CommandError(f"No article has the id {id}.")
    # With no match, any of them will do: the verb refuses a stale digest.
    meant = [article for article in named if article.latest.digest == digest] or named[:1]
    if len(meant) > 1:
        keys = ", ".join(f"{article.key} (from {article.source})" for article in meant)
        raise CommandError(f"Several articles have this id and digest. Name one by its key: {keys}")
    return meant[0]
