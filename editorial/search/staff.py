"""Staff search, as filters: by an article's id, or by the words of any manuscript, public or not.

A rare word is best looked up in the index. For a common one it is quicker to walk the rows in the
order wanted, testing each, since the first page fills at once.
"""

from functools import cached_property

from django.db import connection
from django.db.models import BooleanField, Q
from django.db.models.expressions import RawSQL

from editorial.models import Article, Manuscript
from editorial.search import fulltext
from editorial.vocabulary import Verdict

FEW = 2000


class StaffSearch:
    def __init__(self, query: str) -> None:
        self.query = query.strip()
        self.matches = fulltext.matches(query)

    def articles(self) -> Q:
        if self._few is not None:
            return Q(pk__in=self._few)
        return self._sql(
            "EXISTS (SELECT 1 FROM editorial_manuscript words"
            " WHERE words.article_id = editorial_article.id AND +words.id IN ({}))"
        )

    def manuscripts(self) -> Q:
        if self._named:
            return Q(article__in=self._named)
        if self._few is not None:
            return Q(pk__in=self.matches)
        return self._sql("+editorial_manuscript.id IN ({})")

    def decisions(self) -> Q:
        """Also by what the decision says: its verdict, its note or the publisher's id for it."""
        verdicts = [verdict for verdict in Verdict if self.query.lower() in verdict.label.lower()]
        said = Q(reference=self.query) | Q(verdict__in=verdicts) | self._says("note")
        return said | self._decided_on("article")

    def audit_entries(self) -> Q:
        said = self._says("actor", "action", "subject", "detail", "decision__note")
        return said | self._decided_on("decision__article")

    def _decided_on(self, article: str) -> Q:
        if self._few is not None:
            return Q(**{f"{article}__in": self._few})
        if connection.vendor == "postgresql":  # Beside an OR, it would list every match first.
            return self._sql("({} AND rowid = editorial_decision.manuscript_id) IS NOT NULL")
        return self._sql("+editorial_decision.manuscript_id IN ({})")

    def _says(self, *columns: str) -> Q:
        """Every word of the query is in one column or another."""
        return Q(
            *(
                Q(*((f"{column}__icontains", word) for column in columns), _connector=Q.OR)
                for word in self.query.split()[: fulltext.MOST_TERMS]
            )
        )

    def _sql(self, test: str) -> Q:
        """A plus before a column keeps the database from starting at the index of words."""
        return Q(RawSQL(test.format(self.matches.sql), self.matches.params, BooleanField()))

    @cached_property
    def _named(self) -> list[int]:
        by_key = Article.objects.filter(key=self.query)
        # The second test lets the database use its partial index.
        by_id = Article.objects.filter(upstream_id=self.query, upstream_id__gt="")
        return [*by_key.values_list("pk", flat=True), *by_id.values_list("pk", flat=True)]

    @cached_property
    def _few(self) -> list[int] | None:
        """The articles found, unless they are many."""
        if self._named:
            return self._named
        with connection.cursor() as cursor:
            cursor.execute(f"{self.matches.sql} LIMIT {FEW + 1}", self.matches.params)
            ids = [id for (id,) in cursor.fetchall()]
        if len(ids) > FEW:
            return None
        return list(Manuscript.objects.filter(pk__in=ids).values_list("article", flat=True))
