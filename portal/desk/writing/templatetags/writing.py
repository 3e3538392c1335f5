from django import template
from django.contrib.auth.models import User

from editorial.manuscripts import markup
from editorial.models import Article
from portal.desk.writing.models import Unsaved

register = template.Library()
register.filter(markup.with_scrolling_tables)


@register.inclusion_tag("writing/unsaved.html")
def unsaved_words(user: User, article: Article | None = None) -> dict[str, object]:
    """Offer what this person typed and did not save: all of it, or that of one article."""
    left = Unsaved.objects.left_by(user)
    return {"user": user, "left": left.filter(path__contains=article.key) if article else left}
