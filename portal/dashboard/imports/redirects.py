"""Listing, adding, importing and removing redirects."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from msgspec.structs import replace

from editorial.errors import Refused
from editorial.redirects import addresses, lookup, verbs
from editorial.redirects.models import Redirect
from editorial.roles import Can
from ingest.imports import redirect_files
from portal.dashboard.imports.forms import RedirectFileForm, RedirectForm
from portal.staff import StaffRequest, needs

PAGE_SIZE = 50
MOST_FAULTS_SHOWN = 500


@needs(Can.MANAGE_REDIRECTS)
def index(request: StaffRequest) -> HttpResponse:
    form = RedirectForm(request.POST) if request.method == "POST" else RedirectForm()
    if form.is_valid():
        pair = form.cleaned_data["old"], form.cleaned_data["new"]
        if faults := verbs.save(pairs=[pair], by=request.user):
            form.add_error(None, faults[0])
        else:
            messages.success(request, f"{addresses.normal(pair[0])} now leads to {pair[1]}")
            return redirect(request.path)
    query, before = request.GET.get("q", "").strip(), request.GET.get("before", "")
    found = Redirect.objects.order_by("-pk")
    if query:
        found = found.filter(address__contains=addresses.normal(query) or query.lower())
    if before.isdecimal() and before != "0":
        found = found.filter(pk__lt=int(before[:18]))
    ids = list(found.values_list("pk", flat=True)[: PAGE_SIZE + 1])
    shown = Redirect.objects.filter(pk__in=ids[:PAGE_SIZE]).order_by("-pk")
    rows = [(each, _address_led_to(each)) for each in shown.select_related("article__manuscript")]
    last = ids[PAGE_SIZE - 1] if len(ids) > PAGE_SIZE else None
    context = {"form": form, "rows": rows, "query": query, "last": last}
    return render(request, "imports/redirects.html", context)


@needs(Can.MANAGE_REDIRECTS)
def upload(request: StaffRequest) -> HttpResponse:
    posted = request.method == "POST"
    form = RedirectFileForm(request.POST, request.FILES) if posted else RedirectFileForm()
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        try:
            lines = redirect_files.read(form.cleaned_data["file"].read())
        except Refused as refusal:
            form.add_error("file", str(refusal))
        else:
            sound = [line for line in lines if not line.fault]
            faults = verbs.save(pairs=[(line.old, line.new) for line in sound], by=request.user)
            refused = [line for line in lines if line.fault]
            refused += [replace(sound[place], fault=fault) for place, fault in faults.items()]
            context |= {
                "saved": len(lines) - len(refused),
                "refused": len(refused),
                "faults": sorted(refused, key=lambda line: line.number)[:MOST_FAULTS_SHOWN],
            }
    return render(request, "imports/redirect_file.html", context)


@needs(Can.MANAGE_REDIRECTS)
@require_POST
def remove(request: StaffRequest, pk: int) -> HttpResponse:
    for found in Redirect.objects.filter(pk=pk):
        verbs.remove(redirect=found, by=request.user)
        messages.success(request, f"{found.address or 'That address'} no longer redirects.")
    return redirect("dashboard:imports:redirects")


def _address_led_to(each: Redirect) -> str:
    """Empty for a topic with no public story."""
    if not each.topic:
        return each.target
    path = lookup.topic_path(each.topic, each.other_topic)
    return path and path + each.target
