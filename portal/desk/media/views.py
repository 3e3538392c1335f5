import re

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.forms.utils import flatatt
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from editorial.errors import Refused
from editorial.models import Image, LibraryEntry
from editorial.pictures import figures, library, reencoding, uses
from editorial.roles import Can
from portal.desk.media.forms import FILE_INPUT, UPLOAD_HINT, DescriptionForm
from portal.staff import StaffRequest, needs

PER_PAGE = 36
MOST_ARTICLES = 50


@needs(Can.DRAFT)
@require_safe
def browse(request: StaffRequest) -> HttpResponse:
    """With `choose`, only the results, for the writing page's dialogue."""
    query = request.GET.get("q", "")[:200]
    found = library.search(query)
    if re.fullmatch("[0-9]{1,15}", before := request.GET.get("before", "")):
        found = found.filter(pk__lt=before)
    entries = list(found[: PER_PAGE + 1])
    context = {
        "query": query,
        "entries": entries[:PER_PAGE],
        "older": entries[PER_PAGE - 1].pk if len(entries) > PER_PAGE else None,
        "file_input": flatatt(FILE_INPUT),
        "upload_hint": UPLOAD_HINT,
    }
    template = "choices" if "choose" in request.GET else "library"
    return render(request, f"media/{template}.html", context)


@needs(Can.DRAFT)
@require_POST
def upload(request: StaffRequest) -> HttpResponse:
    """A script sends one file and gets JSON. A plain form sends any number."""
    files = request.FILES.getlist("pictures")
    if files and request.headers.get("Accept") == "application/json":
        try:
            entry = _add(request, files[0]).entry
        except Refused as refusal:
            return JsonResponse({"refusal": str(refusal)}, status=400)
        return JsonResponse({name: getattr(entry, name) for name in ("code", *figures.LONGEST)})
    for file in files:
        try:
            _add(request, file)
            messages.success(request, f"{file.name} is in the library.")
        except Refused as refusal:
            messages.error(request, f"{file.name}: {refusal}")
    if not files:
        messages.error(request, "Choose a picture to upload.")
    return redirect("desk:media:library")


@needs(Can.DRAFT)
def picture(request: StaffRequest, code: str) -> HttpResponse:
    entry = _entry(code)
    image = entry.image
    stored = {name: getattr(entry, name) for name in DescriptionForm.base_fields}
    form = DescriptionForm(request.POST if request.method == "POST" else None, initial=stored)
    if form.is_valid():
        try:
            library.describe(image=image, writer=request.user, **form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "Saved. Stories that have the picture keep their own words.")
            return redirect("desk:media:picture", code)
    held = image.uses.select_related("article__manuscript__image").order_by("-pk")
    context = {
        "entry": entry,
        "form": form,
        "source": reverse("desk:media:rendition", args=[image.digest, image.widths[:2][-1]]),
        "markdown": figures.markdown_for(image, entry.alt, entry.caption, entry.credit),
        "articles": [
            (use.article, image.digest in figures.held_by(use.article.latest))
            for use in held[:MOST_ARTICLES]
        ],
        "more_articles": max(0, held.count() - MOST_ARTICLES),
        "other_uses": list(uses.of(image)),
    }
    return render(request, "media/picture.html", context, status=400 if form.errors else 200)


@needs(Can.DECIDE)
def delete(request: StaffRequest, code: str) -> HttpResponse:
    if request.method != "POST":
        return render(request, "media/delete.html", {"entry": _entry(code)})
    try:
        if image := library.find(code):  # A double click finds it gone.
            library.delete(image=image, editor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("desk:media:picture", code)
    messages.success(request, "The picture is deleted.")
    return redirect("desk:media:library")


@needs(Can.DRAFT)
@require_safe
def rendition(request: StaffRequest, digest: str, width: str) -> HttpResponse:
    return _webp(digest, int(width))


@needs(Can.DRAFT)
@require_safe
def small(request: StaffRequest, code: str) -> HttpResponse:
    image = _entry(code).image
    return _webp(image.digest, image.widths[0])


def _add(request: StaffRequest, file: UploadedFile) -> Image:
    prepared = reencoding.prepare(file.read(reencoding.MOST_BYTES + 1))
    key = request.POST.get("article", "")
    return library.store(
        prepared,
        uploader=request.user,
        article_key=key if re.fullmatch("[0-9a-f]{20}", key) else "",
        name=file.name or "",
    )


def _entry(code: str) -> LibraryEntry:
    return get_object_or_404(LibraryEntry.objects.select_related("image"), code=code)


def _webp(digest: str, width: int) -> HttpResponse:
    if not (data := library.rendition(digest, width)):
        raise Http404
    return HttpResponse(data, content_type="image/webp")
