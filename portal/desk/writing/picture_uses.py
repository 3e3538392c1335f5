from collections.abc import Iterator

from django.db.models import Q

from editorial.models import Image
from editorial.pictures import uses
from portal.desk.writing.models import Unsaved


@uses.register
def in_unsaved_words(image: Image) -> Iterator[uses.Use]:
    holds = Q(typed__markdown__icontains=image.code) | Q(typed__image_code__icontains=image.code)
    writers = Unsaved.objects.filter(holds, superseded=False).values_list("writer__username")
    for (writer,) in writers.distinct():
        yield uses.Use(f"Words that {writer} has not saved yet")
