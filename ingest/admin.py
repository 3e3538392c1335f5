from collections.abc import Callable
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from editorial.errors import Refused
from ingest.models import Connection
from ingest.monitoring.health import brief
from ingest.setup import connections


class ConnectionForm(forms.ModelForm):  # type: ignore[type-arg]
    secret = forms.CharField(
        required=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password", "size": 50}),
        help_text="The API key, or a content token's id. It is never shown again. "
        "Leave it empty to keep the stored one, unless the URL changes.",
    )

    def _post_clean(self) -> None:
        if not self.instance.pk:
            name = self.cleaned_data.get("name", "")
            self.instance = connections.retired_under(name) or self.instance
        super()._post_clean()  # type: ignore[misc]
        if not self.errors:  # The instance now holds what was typed.
            try:
                connections.check(self.instance, self.cleaned_data["secret"])
            except forms.ValidationError as error:
                self.add_error(None, error)


@admin.register(Connection)
class ConnectionAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = ConnectionForm
    list_display = ["name", "kind", "state", "url", "last_success_at"]
    list_filter = ["kind", "retired"]
    search_fields = ["name", "url"]
    actions = ["sync_now", "pause", "resume", "retire"]
    fieldsets = [
        (None, {"fields": ["kind", "name", "url", "secret", "secret_issued_at", "every"]}),
        ("Options", {"fields": connections.OPTIONS}),
    ]

    def has_delete_permission(self, request: HttpRequest, obj: Connection | None = None) -> bool:
        return False  # Articles and the audit log name it: it is retired instead.

    def save_model(self, request: HttpRequest, obj: Connection, form: Any, change: bool) -> None:
        secret = form.cleaned_data["secret"]
        connections.save(connection=obj, secret=secret, by=cast(User, request.user))

    @admin.display
    def state(self, connection: Connection) -> str:
        return brief(connection).state.capitalize()

    @admin.action(description="Sync now", permissions=["change"])
    def sync_now(self, request: HttpRequest, chosen: QuerySet[Connection]) -> None:
        self._each(request, chosen, connections.sync_soon, "will sync in a moment")

    @admin.action(description="Pause", permissions=["change"])
    def pause(self, request: HttpRequest, chosen: QuerySet[Connection]) -> None:
        self._each(request, chosen, connections.pause, "is paused")

    @admin.action(description="Resume", permissions=["change"])
    def resume(self, request: HttpRequest, chosen: QuerySet[Connection]) -> None:
        self._each(request, chosen, connections.resume, "is resumed")

    @admin.action(description="Retire", permissions=["change"])
    def retire(self, request: HttpRequest, chosen: QuerySet[Connection]) -> TemplateResponse | None:
        if "confirmed" not in request.POST:
            context = {"title": "Retire these connections?", "chosen": chosen}
            context |= self.admin_site.each_context(request)
            return TemplateResponse(request, "admin/retire_connections.html", context)
        self._each(request, chosen, connections.retire, "is retired")
        return None

    def _each(
        self,
        request: HttpRequest,
        chosen: QuerySet[Connection],
        verb: Callable[..., None],
        done: str,
    ) -> None:
        for connection in chosen:
            try:
                verb(connection=connection, by=request.user)
            except Refused as refusal:
                messages.error(request, str(refusal))
            else:
                messages.success(request, f"{connection} {done}.")
