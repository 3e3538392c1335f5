"""What the portal is made of."""

from pathlib import Path

from csp.constants import NONE, SELF

from portal.settings.environment import PORTAL_THEME_DIR

# The wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parent.parent
_assets = _package if (_package / "templates").is_dir() else _package.parent

INSTALLED_APPS = [
    "portal",
    "portal.accounts",
    "portal.desk",
    "portal.desk.writing",
    "portal.dashboard",
    "portal.dashboard.analytics",
    "editorial",
    "editorial.front",
    "editorial.public",
    "editorial.topics",
    "editorial.teamwork",
    "editorial.signedlog",
    "editorial.redirects",
    "ingest",
    "ingest.imports",
    "ingest.kinds.contentfeed",
    "ingest.kinds.tokens",
    "ingest.kinds.spectra",
    "ingest.kinds.sources",
    "ingest.kinds.wire",
    "ingest.kinds.webhook",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
]

# The page cache runs these once, and puts the headers that they add on every page.
SECURITY_MIDDLEWARE = [
    "portal.serving.proxy.ProxyMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
MIDDLEWARE = [
    "portal.serving.health.HealthMiddleware",
    *SECURITY_MIDDLEWARE,
    "portal.pagecache.static_files.StaticFilesMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "portal.staff.StaffMiddleware",
    "portal.accounts.sign_in_guard.SignInGuardMiddleware",
    "portal.desk.writing.middleware.KeepUnsavedMiddleware",
]

ROOT_URLCONF = "portal.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "portal.staff.frame",
            ],
        },
    },
    {  # Readers' pages, which Jinja renders several times as fast.
        "NAME": "public",
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [_assets / "templates/public"],
        "OPTIONS": {"environment": "editorial.public.templating.environment"},
    },
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
if PORTAL_THEME_DIR and (PORTAL_THEME_DIR / "static").is_dir():
    STATICFILES_DIRS.insert(0, PORTAL_THEME_DIR / "static")
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "portal.pagecache.static_files.VersionedStorage"},
}
WHITENOISE_USE_FINDERS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "base-uri": [NONE],
        "connect-src": [SELF],
        "font-src": [SELF],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "frame-src": [SELF],
        "img-src": [SELF, "data:"],
        "script-src": [SELF],
        "style-src": [SELF],
    }
}

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
