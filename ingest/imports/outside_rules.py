"""Posts that a plug-in locked by rules which no export holds. Only the editor knows which."""

from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from editorial.errors import Refused
from editorial.manuscripts.words import one_line
from ingest.imports.models import ImportedPost
from ingest.imports.posts import Post

# What such a post was, as its draft says.
IN_DOUBT = "possibly for members only"
NAMED = "named as for members only"
# By rules that only a whole export holds: one of posts alone leaves them out.
BY_TERM = "in a category or tag for members only"
BY_RULE = "under a rule of MemberPress"
ALL, NONE = "all", "none"


class UnknownName(Refused):
    """The editor named something that the export does not have."""


class OutsideRules:
    def __init__(self, members_only: str) -> None:
        """The editor's list of categories, tags and posts, or `ALL`, or `NONE`. Empty if unsaid."""
        self.plug_ins: set[str] = set()  # Those that left traces.
        self.in_export: set[str] = set()  # `BY_TERM` and `BY_RULE`, if it has such rules.
        self._named = set(filter(None, map(_folded, members_only.split(","))))
        self._unmet = self._named - {ALL, NONE}
        self._has_doubted = False

    def meet(self, names: Iterable[str]) -> None:
        """These are in the export."""
        if self._unmet:
            self._unmet.difference_update(map(_folded, names))

    def require_all_met(self) -> None:
        """A mistyped name would leave its posts open."""
        if self._unmet:
            names = ", ".join(f"“{name}”" for name in sorted(self._unmet))
            raise UnknownName(
                f"No WordPress post is called, or filed under, {names}. Nothing was imported."
            )

    def lock(self, post: Post, names: Iterable[str]) -> str:
        """`names` are the post's id and slug, and those of all that it is filed under."""
        if self._named:
            is_named = ALL in self._named or not self._named.isdisjoint(map(_folded, names))
            return NAMED if is_named else ""
        is_wordpress = post.scope.startswith("wordpress:")
        if not (is_wordpress and (self.plug_ins or _site(post.scope) in self._locked_sites)):
            return ""
        self._has_doubted = True
        return IN_DOUBT

    @property
    def question(self) -> str:
        """Why the editor must say which posts were for members. Empty if there is no need."""
        if not self._has_doubted:
            return ""
        plug_ins = " and ".join(sorted(self.plug_ins)) or "a membership plug-in"
        return (
            f"The old site used {plug_ins}, and the export does not say which posts were locked."
            " Those in doubt stay drafts until you do."
        )

    @cached_property
    def _locked_sites(self) -> set[str]:
        """The traces or rules may have been in another export, which an earlier run read."""
        reasons = {IN_DOUBT, NAMED, BY_TERM, BY_RULE} - self.in_export
        locked = ImportedPost.objects.filter(private__in=reasons)
        return set(map(_site, locked.values_list("article__scope", flat=True).iterator()))


def _folded(name: str) -> str:
    return one_line(unquote(name)).casefold()


def _site(scope: str) -> str:
    return scope.partition("/")[0]
