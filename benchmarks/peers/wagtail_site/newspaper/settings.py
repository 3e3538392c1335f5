import os
from urllib.parse import urlsplit

from peer.settings import production

globals().update({name: value for name, value in vars(production).items() if name.isupper()})

SECRET_KEY = "Only for a benchmark on this machine's loopback."
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "newspaper.urls"
INSTALLED_APPS = ["newspaper", "django.contrib.sitemaps", *production.INSTALLED_APPS]
MIGRATION_MODULES = {"newspaper": "peer.newspaper_migrations"}

database = production.DATABASES["default"]
database["NAME"] = os.environ["PEER_DATABASE"]
database["CONN_MAX_AGE"] = None  # It keeps its connection, as Imprimatur does.
if (url := urlsplit(database["NAME"])).scheme == "postgres":
    INSTALLED_APPS.append("django.contrib.postgres")
    database["ENGINE"] = "django.db.backends.postgresql"
    database |= {"NAME": url.path[1:], "USER": url.username, "HOST": url.hostname, "PORT": url.port}

if os.environ.get("PEER_CACHE"):
    MIDDLEWARE = [
        "django.middleware.cache.UpdateCacheMiddleware",
        *production.MIDDLEWARE,
        "django.middleware.cache.FetchFromCacheMiddleware",
    ]
    # Django's fastest cache, with room and time enough never to drop a page.
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
            "OPTIONS": {"MAX_ENTRIES": 10**6},
        }
    }
    CACHE_MIDDLEWARE_SECONDS = 86_400
