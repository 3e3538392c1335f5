from django.http import Http404, HttpResponse
from django.views.decorators.http import require_safe

from editorial.pictures import library
from editorial.roles import Can
from portal.staff import StaffRequest, needs


@needs(Can.DRAFT)
@require_safe
def rendition(request: StaffRequest, digest: str, width: str) -> HttpResponse:
    if not (data := library.rendition(digest, width)):
        raise Http404
    return HttpResponse(data, content_type="image/webp")
