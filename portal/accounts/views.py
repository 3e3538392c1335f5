from allauth.account import views
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.PORTAL_SENDS_MAIL:
        return render(request, "account/no_mail.html")
    response: HttpResponse = views.password_reset(request)
    return response
