"""Importing a site in the browser: the upload, its preview, its progress and its report."""

from functools import partial
from itertools import chain

from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HTMX_STOP_POLLING

from editorial.errors import Refused
from editorial.manuscripts.words import one_line
from editorial.models import Article
from editorial.roles import Can
from ingest.imports import jobs
from ingest.imports.files import LARGEST_FILE
from ingest.imports.models import SiteImport
from ingest.monitoring.health import worker_is_alive
from ingest.spreadsheet import safe_csv
from portal.dashboard.imports.forms import PieceForm, UploadForm
from portal.pagecache.refusals import LARGEST_REQUEST
from portal.staff import StaffRequest, needs

PAGE_SIZE = 50
ACTIONS = {"start": jobs.start, "stop": jobs.stop, "discard": jobs.discard}


@needs(Can.IMPORT_SITES)
def upload(request: StaffRequest) -> HttpResponse:
    """A script posts only the files' names here, and then their pieces."""
    form = UploadForm(request.POST) if request.method == "POST" else UploadForm()
    if form.is_valid():
        files, announced = request.FILES.getlist("files"), request.POST.getlist("names")
        names = announced or [file.name or "" for file in files]
        try:
            job = jobs.begin(
                file_names=names, media=form.cleaned_data["old_site"], editor=request.user
            )
            page = reverse("dashboard:imports:job", args=[job.pk])
            if announced:
                return JsonResponse({"page": page})
            for place, file in enumerate(files):
                for number, data in enumerate(iter(partial(file.read, jobs.PIECE), b"")):
                    jobs.add_piece(
                        job=job, file=place, number=number, data=data, editor=request.user
                    )
            jobs.preview(job=job, size=sum(file.size or 0 for file in files), editor=request.user)
            return redirect(page)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    if "names" in request.POST:
        return _problem(" ".join(str(error) for each in form.errors.values() for error in each))
    context = {
        "form": form,
        "earlier": SiteImport.objects.select_related("editor").order_by("-pk")[:10],
        "piece": jobs.PIECE,
        "largest": LARGEST_FILE,
        "largest_request": LARGEST_REQUEST,
    }
    return render(request, "imports/upload.html", context)


@needs(Can.IMPORT_SITES)
@require_POST
def piece(request: StaffRequest, pk: int) -> HttpResponse:
    """One piece, or else the size of them all, which ends the upload."""
    job, form = get_object_or_404(SiteImport, pk=pk), PieceForm(request.POST, request.FILES)
    try:
        if form.is_valid():
            given = dict(form.cleaned_data)
            given["data"] = given.pop("content").read()
            jobs.add_piece(job=job, editor=request.user, **given)
        else:
            size = request.POST.get("size", "")
            jobs.preview(
                job=job, size=int(size[:20]) if size.isdecimal() else -1, editor=request.user
            )
    except Refused as refusal:
        return _problem(str(refusal))
    return JsonResponse({})


@needs(Can.IMPORT_SITES)
def job(request: StaffRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(SiteImport, pk=pk)
    if request.method == "POST":
        names = one_line(request.POST.get("members_only", job.members_only))
        # Whoever has typed names sees what they change, before anything is published.
        if names != job.members_only and request.POST.get("action") != "discard":
            jobs.name_members_only(job=job, names=names, editor=request.user)
        elif action := ACTIONS.get(request.POST.get("action", "")):
            action(job=job, editor=request.user)
        return redirect(request.path)
    page = Paginator(job.entries.order_by("pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    here = Article.objects.filter(key__in=[entry.key for entry in page])
    context = {
        "job": job,
        "page": page,
        "article_keys": set(here.values_list("key", flat=True)),
        "worker_is_alive": worker_is_alive,
    }
    status = HTMX_STOP_POLLING if request.htmx and not job.is_running else 200
    return render(request, "imports/job.html", context, status=status)


@needs(Can.IMPORT_SITES)
def report_csv(request: StaffRequest, pk: int) -> HttpResponse:
    entries = get_object_or_404(SiteImport, pk=pk).entries.order_by("pk")
    rows = (
        (id, title, note)
        for id, title, notes in entries.values_list("post_id", "title", "notes").iterator()
        for note in notes
    )
    text = safe_csv(chain([("id", "title", "note")], rows))
    disposition = {"Content-Disposition": f'attachment; filename="import-{pk}.csv"'}
    return HttpResponse(text.encode("utf-8-sig"), "text/csv; charset=utf-8", headers=disposition)


def _problem(message: str) -> HttpResponse:
    return JsonResponse({"problem": message}, status=400)
