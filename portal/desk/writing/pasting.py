"""Turns what a writer pastes from Word, Google Docs or a web page into Markdown."""

from django.http import JsonResponse
from django.views.decorators.http import require_POST

from editorial.errors import Refused
from editorial.manuscripts import html_to_markdown
from editorial.manuscripts.html_to_markdown import FoundImage
from editorial.roles import Can
from portal.staff import StaffRequest, needs


@needs(Can.DRAFT)
@require_POST
def paste(request: StaffRequest) -> JsonResponse:
    left_out: list[FoundImage] = []

    def leave_out(images: list[FoundImage]) -> str:
        left_out.extend(images)
        return ""

    try:
        markdown = html_to_markdown.convert(request.POST.get("html", ""), pictures=leave_out)
    except Refused as refusal:
        return JsonResponse({"fault": str(refusal)}, status=400)
    return JsonResponse({"markdown": markdown, "pictures": len(left_out)})
