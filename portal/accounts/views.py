from typing import Any

from allauth.account import views
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.views import ActivateTOTPView
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.PORTAL_SENDS_MAIL:
        return render(request, "account/no_mail.html")
    response: HttpResponse = views.password_reset(request)
    return response


class SetUpTwoStep(ActivateTOTPView):  # type: ignore[misc]
    def form_valid(self, form: Any) -> HttpResponse:
        """allauth leaves the set-up code unspent, so an onlooker could sign in with it."""
        response: HttpResponse = super().form_valid(form)
        app = Authenticator.objects.get(user=self.request.user, type=Authenticator.Type.TOTP)
        app.wrap().validate_code(form.cleaned_data["code"])
        return response
