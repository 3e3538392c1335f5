"""How the portal meets the world: its address, HTTPS, mail, the broker and logs."""

from urllib.parse import urlsplit

from portal.settings.environment import env

DEBUG = False

PORTAL_URL: str = (env.str("PORTAL_URL", "") or "http://127.0.0.1:8000").rstrip("/")
ALLOWED_HOSTS = [urlsplit(PORTAL_URL).hostname or "", "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [PORTAL_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PORTAL_URL.startswith("https:")

PORTAL_SENDS_MAIL = bool(env.str("EMAIL_URL", ""))
globals().update(env.email_url_config(env.str("EMAIL_URL", "") or "dummymail://"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL: str = env.str("PORTAL_MAIL_FROM", "") or f"portal@{ALLOWED_HOSTS[0]}"
