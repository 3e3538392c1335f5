import re

from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from editorial.models import Article
from editorial.roles import Can
from editorial.teamwork import presence
from portal.staff import StaffRequest, needs


@needs(Can.DRAFT)
@require_POST
def report(request: StaffRequest, key: str) -> HttpResponse:
    """A tab says which page it has open, or none as it closes, and learns who else is here."""
    article = get_object_or_404(Article.objects.arrived(), key=key)
    if not re.fullmatch("[0-9a-z]{1,20}", tab := request.POST.get("tab", "")):
        return HttpResponseBadRequest("Name the tab.")
    if page := request.POST.get("page"):
        presence.arrive(article, request.user, tab, writing=page == "writing")
    else:
        presence.leave(request.user, tab)
    others = presence.others(article, request.user)
    return render(request, "teamwork/presence.html", {"others": others})
