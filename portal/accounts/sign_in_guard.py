"""One way in: Django admin has no sign-in of its own, and two-step sign-in can be required."""

from allauth.mfa.models import Authenticator
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from editorial.models import Site
from portal.staff import STAFF_PATHS, StaffRequest, send_to, send_to_sign_in

# Django admin's own pages for these would get round the throttle and the second step.
REPLACED = {"admin:login": "account_login", "admin:password_change": "account_change_password"}


class SignInGuardMiddleware(MiddlewareMixin):
    def process_view(self, request: StaffRequest, *_: object) -> HttpResponse | None:
        if not request.path.startswith(STAFF_PATHS) or request.path.startswith("/accounts/"):
            return None
        if request.resolver_match and (ours := REPLACED.get(request.resolver_match.view_name)):
            return redirect(reverse(ours, query=request.GET))
        if request.path.startswith("/admin/"):
            if not request.user.is_authenticated:
                return send_to_sign_in(request)
            if not request.user.is_staff:
                raise PermissionDenied(f"{request.user} is not an Admin.")
        if request.user.is_authenticated and _lacks_second_step(request):
            return send_to(request, reverse("mfa_activate_totp"))
        return None


def _lacks_second_step(request: StaffRequest) -> bool:
    apps = Authenticator.objects.filter(user=request.user, type=Authenticator.Type.TOTP)
    return Site.current().require_mfa and not apps.exists()
