from django import template

from editorial.models import Article
from ingest.kinds.tokens import summary, waiting
from ingest.kinds.tokens.models import Item
from ingest.schedule.polling import obstacle

MOST_SHOWN = 20

register = template.Library()
register.filter(summary.answer)
register.filter(summary.delivered)
register.filter(obstacle)


@register.simple_tag
def waiting_tokens() -> dict[str, str]:
    return waiting.reasons(Item.objects.filter(connection__retired=False))


@register.simple_tag
def troubled_items() -> list[Item]:
    items = Item.objects.troubled().with_answer().select_related("connection", "article")
    return list(items.defer("raw").order_by("pk")[:MOST_SHOWN])


@register.simple_tag
def token_item(article: Article) -> Item | None:
    items = Item.objects.with_answer().select_related("connection").defer("raw")
    return items.filter(article=article).first()
