"""The product's settings, in a folder of their own. DATABASE_URL picks the back end."""

import atexit
import os
import secrets
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="imprimatur-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith(("PORTAL_", "EMAIL_", "REDIS_"))]:
    del os.environ[_name]
os.environ.update(
    PORTAL_DATA_DIR=_folder,
    PORTAL_ENV_FILE="",
    PORTAL_SECRET_KEY=secrets.token_urlsafe(48),
    PORTAL_URL="http://testserver",
    DJANGO_ALLOW_ASYNC_UNSAFE="true",  # Playwright keeps an event loop in the test's thread.
)

from portal.settings import *

DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads meet the same locks as in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
