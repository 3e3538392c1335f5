from collections.abc import Callable
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from editorial.errors import Refused
from ingest.kinds.registry import kind_of
from ingest.models import Connection
from ingest.monitoring.health import brief
from ingest.setup import connections
from ingest.setup.forms import ConnectionForm


@admin.register(Connection)
class ConnectionAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "kind_title", "state", "url", "last_success_at"]
    list_filter = ["kind", "retired"]
    search_fields = ["name", "url"]
    actions = ["sync_now", "pause", "resume", "retire"]

    def has_delete_permission(self, request: HttpRequest, obj: Connection | None = None) -> bool:
        return False  # Articles and the audit log name it: it is retired instead.

    def get_form(self, *args: Any, **kwargs: Any) -> Any:
        return ConnectionForm

    def get_fields(self, request: HttpRequest, obj: Connection | None = None) -> Any:
        return list(ConnectionForm(instance=obj).fields)

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        return form.instance

    def save_model(self, request: HttpRequest, obj: Connection, form: Any, change: bool) -> None:
        connections.save(connection=obj, secret=form.secret, by=cast(User, request.user))

    def save_related(self, *args: Any, **kwargs: Any) -> None:
        """The form has no related rows."""

    @admin.display(description="Kind", ordering="kind")
    def kind_title(self, connection: Connection) -> str:
        return kind_of(connection).title

    @admin.display
    def state(self, connection: Connection) -> str:
        return brief(connection).state.capitalize()

    @admin.action(description="Sync now", permissions=["change"])
    def sync_now(self, request: HttpRequest, chosen: QuerySet[Connection]) -> None:
        self._each(request, chosen, connections.sync_soon, "will sync as soon as a worker is free")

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
