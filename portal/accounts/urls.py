from allauth.account.urls import urlpatterns as allauth_pages
from django.urls import include, path

from portal.accounts import views

# Of allauth's pages, those for changing an address and for signing in by code are left out.
USED = {
    "account_login",
    "account_logout",
    "account_inactive",
    "account_signup",  # It says that there is none.
    "account_reauthenticate",
    "account_change_password",
    "account_set_password",
    "account_reset_password_done",
    "account_reset_password_from_key",
    "account_reset_password_from_key_done",
}

urlpatterns = [
    *(page for page in allauth_pages if page.name in USED),
    path("password/reset/", views.reset_password, name="account_reset_password"),
    path("2fa/totp/activate/", views.SetUpTwoStep.as_view(), name="mfa_activate_totp"),
    path("2fa/", include("allauth.mfa.urls")),
]
