import os

from peer.settings import production

globals().update({name: value for name, value in vars(production).items() if name.isupper()})

SECRET_KEY = "Only for a benchmark on this machine's loopback."
ALLOWED_HOSTS = ["127.0.0.1"]
ROOT_URLCONF = "newspaper.urls"
INSTALLED_APPS = ["newspaper", "django.contrib.sitemaps", *production.INSTALLED_APPS]
MIGRATION_MODULES = {"newspaper": "peer.newspaper_migrations"}
# It keeps its connection, as Imprimatur does.
production.DATABASES["default"] |= {"NAME": os.environ["PEER_DATABASE"], "CONN_MAX_AGE": None}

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
