"""A webhook's events, and its two buttons."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from editorial.errors import Refused
from editorial.publishing import events
from editorial.publishing.event_json import events_after
from editorial.roles import Can
from ingest.kinds.webhook import verbs
from ingest.models import Connection
from ingest.setup import connections
from portal.staff import StaffRequest, needs

EVENTS_SHOWN = 50


@needs(Can.MANAGE_CONNECTIONS)
@require_POST
def send_test(request: StaffRequest, pk: int) -> HttpResponse:
    webhook = get_object_or_404(Connection, pk=pk, kind="webhook")
    test = connections.try_credential(connection=webhook, by=request.user)
    level = messages.SUCCESS if test.outcome == "accepted" else messages.ERROR
    messages.add_message(request, level, f"{webhook}: {test.reason}")
    return redirect("dashboard:history", pk)


@needs(Can.MANAGE_CONNECTIONS)
def send_again(request: StaffRequest, pk: int) -> HttpResponse:
    webhook = get_object_or_404(Connection, pk=pk, kind="webhook")
    if request.method == "POST":
        try:
            first = forms.IntegerField().clean(request.POST.get("first"))
            verbs.send_again(connection=webhook, first=first, by=request.user)
        except forms.ValidationError:
            messages.error(request, "Give an event's number.")
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, f"{webhook} will be sent every event from {first} on.")
            return redirect("dashboard:history", pk)
    latest = events_after(events.last_number() - EVENTS_SHOWN, EVENTS_SHOWN)[::-1]
    return render(request, "webhooks/send_again.html", {"connection": webhook, "events": latest})
