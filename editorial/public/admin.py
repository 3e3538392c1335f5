import re
import zoneinfo
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from editorial.audit_actions import EditorialAction
from editorial.models import AuditEntry, Site

# The database of zones also has old aliases, and names such as Etc/GMT+5, which is behind UTC.
PLACE = re.compile(
    "(Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific)/"
)


def _zones() -> list[str]:
    places = filter(PLACE.match, zoneinfo.available_timezones())
    return sorted({"UTC", Site.current().time_zone, *places})


class SiteForm(forms.ModelForm):  # type: ignore[type-arg]
    time_zone = forms.ChoiceField(
        choices=lambda: [(name, name) for name in _zones()],
        help_text="Readers and staff see every time in this zone.",
    )


@admin.register(Site)
class SiteAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = SiteForm
    fieldsets = [
        (None, {"fields": ["name", "description", "language", "time_zone", "full_text"]}),
        ("Staff", {"fields": ["second_approver", "require_mfa"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Site | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:editorial_site_change", Site.current().pk)

    def save_model(self, request: HttpRequest, obj: Site, form: SiteForm, change: bool) -> None:
        """Only what was changed, so that this cannot undo a `reopen` or a key rotation."""
        assert isinstance(request.user, User)
        if changed := form.changed_data:
            obj.save(update_fields=changed)
            detail = "; ".join(f"{name}: {getattr(obj, name)}" for name in changed)
            AuditEntry.write(request.user, EditorialAction.SETTINGS_CHANGED, obj, detail)
