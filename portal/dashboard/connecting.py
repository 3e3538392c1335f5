"""Making a connection, or giving it a new secret, with a test of the credential."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from editorial.roles import Can
from ingest.models import Connection
from ingest.setup import connections
from ingest.setup.connection_test import try_credential
from portal.dashboard.kinds import KINDS
from portal.staff import StaffRequest, needs

Kind = Connection.Kind

HINTS = {
    "name": "Your own name for it, on this dashboard and on the command line.",
    "organization": "Your organization's id.",
    "feed": "The feed's id.",
    "feed_type": "",
    "every": "If left empty, 60 for a ContentFeed and 900 for the rest.",
    "auth_header": "Leave it empty for a Bearer token, or name the header that carries the key.",
    "batch": "Otherwise one item is pulled at a time.",
    "rule": "Leave it empty to take the items of every rule.",
}


class ConnectionForm(forms.Form):
    def __init__(self, connection: Connection, data: Any) -> None:
        super().__init__(data, initial=forms.model_to_dict(connection) if connection.pk else None)
        kind = Kind(connection.kind)
        required = connections.REQUIRED.get(kind, ())
        issued = ("secret_issued_at",) if kind is Kind.SPECTRA else ()
        names = ("name", "url", *required, "secret", *issued, *connections.OPTIONAL.get(kind, ()))
        known = forms.fields_for_model(Connection, help_texts=HINTS)
        known["secret"] = forms.CharField(
            label=KINDS[kind].secret,
            required=not connection.sealed_secret,
            help_text="It is stored encrypted and never shown again."
            + (" Leave it empty to keep the stored one." if connection.sealed_secret else ""),
            widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        )
        self.fields = {name: known[name] for name in (*names, "every")}
        for name in required:
            self.fields[name].required = True
        self.fields["url"].help_text = f"All that comes before {KINDS[kind].url}."
        self.fields["every"].label = "Seconds between polls"
        if connection.pk:
            self.initial["every"] = f"{connection.every:.15g}"
        self.fields["name"].disabled = bool(connection.pk)

    def refuse(self, error: ValidationError) -> None:
        for name, faults in error.message_dict.items():
            self.add_error(name if name in self.fields else None, faults[0])


@needs(Can.MANAGE_CONNECTIONS)
def choose(request: StaffRequest) -> HttpResponse:
    return render(request, "dashboard/choose.html", {"kinds": KINDS})


@needs(Can.MANAGE_CONNECTIONS)
@sensitive_post_parameters("secret")
def connect(request: StaffRequest, kind: str) -> HttpResponse:
    if kind not in KINDS:
        raise Http404("No such kind of connection.")
    return _edit(request, Connection(kind=kind))


@needs(Can.MANAGE_CONNECTIONS)
@sensitive_post_parameters("secret")
def reconnect(request: StaffRequest, pk: int) -> HttpResponse:
    return _edit(request, get_object_or_404(Connection, pk=pk))


def _edit(request: StaffRequest, connection: Connection) -> HttpResponse:
    form = ConnectionForm(connection, request.POST if request.method == "POST" else None)
    if form.is_valid():
        secret = form.cleaned_data.pop("secret")
        edited = connection
        if not connection.pk:
            edited = connections.retired_under(form.cleaned_data["name"]) or connection
            edited.kind = connection.kind
        for name in form.changed_data if connection.pk else form.cleaned_data:
            if name != "secret":
                setattr(edited, name, form.cleaned_data[name])
        try:
            connections.save(connection=edited, secret=secret, by=request.user)
        except ValidationError as error:
            form.refuse(error)
        else:
            return _tested(request, edited)
    context = {"form": form, "connection": connection, "guide": KINDS[connection.kind]}
    return render(request, "dashboard/connect.html", context)


def _tested(request: StaffRequest, connection: Connection) -> HttpResponse:
    trial = try_credential(connection=connection, by=request.user)
    if trial.outcome == "failed":
        messages.error(request, f"{connection} is saved, but its test failed. {trial.reason}")
        return redirect("dashboard:reconnect", connection.pk)
    if trial.outcome == "not tried":
        messages.warning(request, f"{connection} is saved, but was not tested. {trial.reason}")
    else:
        accepted = f"{connection} is connected: the service accepted its credential."
        messages.success(request, accepted)
    return redirect("dashboard:overview")
