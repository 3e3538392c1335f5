"""The menu, the footer, and which standing pages the footer lists."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods
from msgspec import Struct

from editorial import stale_forms
from editorial.models import MenuLink, Publication
from editorial.public import navigation
from editorial.public.stories import topic_path
from editorial.roles import Can
from editorial.topics import menu_and_footer as verbs
from portal.desk.forms import SeenForm
from portal.desk.topics.lists import moved
from portal.staff import StaffRequest, needs

BLANK_ROWS = 2
PAGES_AT_ONCE = 100


class LinkRow(Struct):
    label: str = ""
    address: str = ""
    shown_as: str = ""
    hidden: bool = False


@needs(Can.MANAGE_TOPICS)
@require_http_methods(["GET", "HEAD", "POST"])
def links(request: StaffRequest, place: str) -> HttpResponse:
    stored = list(MenuLink.objects.filter(place=place).select_related("topic"))
    seen = stale_forms.fingerprint(verbs.state(stored))
    sections = navigation.current().sections
    default = sections[: navigation.DEFAULT_SECTIONS[place]]
    rows = list(map(_row, stored)) or [LinkRow("", each.path, each.name) for each in default]
    form = SeenForm(request.POST or None, initial={"seen": seen})
    if form.is_valid():
        sent = zip(request.POST.getlist("label"), request.POST.getlist("address"), strict=False)
        typed = [(label.strip(), address.strip()) for label, address in sent]
        order = [] if "reset" in request.POST else moved(len(typed), request.POST.get("move", ""))
        wanted = [typed[at] for at in order if any(typed[at])]
        with form.refusals(seen=seen):
            verbs.set_links(
                place=place, links=wanted, by=request.user, seen=form.cleaned_data["seen"]
            )
            messages.success(request, f"The {place} is saved.")
            return redirect(request.path)
        rows = [LinkRow(*link) for link in wanted]
    pages = navigation.standing_pages().values_list("slug", "kind", "manuscript__title")
    suggestions = {section.path: section.name for section in sections}
    suggestions |= {Publication.path_of(k, slug): title for slug, k, title in pages[:PAGES_AT_ONCE]}
    context = {
        "place": place,
        "form": form,
        "rows": rows + [LinkRow()] * BLANK_ROWS,
        "filled": len(rows),
        "is_edited": bool(stored),
        "most_sections": navigation.DEFAULT_SECTIONS[place],
        "suggestions": suggestions,
    }
    return render(request, "desk/topics/links.html", context)


@needs(Can.MANAGE_TOPICS)
@require_http_methods(["GET", "HEAD", "POST"])
def standing_pages(request: StaffRequest) -> HttpResponse:
    if request.method == "POST":
        # Only what was changed on this page, so that it undoes nothing that a colleague did.
        was, now = (
            {int(id) for id in request.POST.getlist(name) if id.isdecimal() and len(id) < 19}
            for name in ("was", "listed")
        )
        verbs.list_in_footer(add=now - was, remove=was - now, by=request.user)
        messages.success(request, "The footer is saved.")
        return redirect(request.get_full_path())
    rows = navigation.standing_pages().values(
        "pk", "slug", "manuscript__title", "article__in_footer"
    )
    page = Paginator(rows, PAGES_AT_ONCE).get_page(request.GET.get("page"))
    return render(request, "desk/topics/pages.html", {"page": page})


def _row(link: MenuLink) -> LinkRow:
    if shown := navigation.shown(link):
        return LinkRow(link.label, shown.path, shown.label)
    if link.topic:
        path = topic_path(link.topic.kind, link.topic.slug)
    else:
        path = Publication.objects.get(article=link.article_id).path
    return LinkRow(link.label, path + link.address, hidden=True)
