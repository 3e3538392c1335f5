from collections.abc import Iterable

from django.db import models

from editorial.database import bulk
from editorial.search import folding, stems


class SearchWord(models.Model):
    """A word that some manuscript holds, under one of its stems in the site's language.

    The index holds whole words, and a search looks up their other forms here. So a change of
    language stems this short list again, and leaves the index as it is.
    """

    word = models.CharField(max_length=folding.LONGEST_WORD)
    term = models.TextField()  # As the index has it.
    stem = models.TextField()

    transient = True

    class Meta:
        indexes = [models.Index(fields=["word"]), models.Index(fields=["stem"])]

    @classmethod
    def add(cls, words: Iterable[str], language: str) -> None:
        rows = [
            {"word": word, "term": "".join(folding.fold(word)), "stem": stem}
            for word, found in stems.of(words, language).items()
            for stem in found
        ]
        bulk.insert(cls, rows)

    @classmethod
    def stem_again(cls, language: str) -> None:
        words = list(cls.objects.values_list("word", flat=True).order_by("word").distinct())
        cls.objects.all().delete()
        for batch in bulk.batches(words):
            cls.add(batch, language)
