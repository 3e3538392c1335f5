from typing import Any

from portal.settings.environment import PORTAL_DATA_DIR, env

SQLITE_OPTIONS = {
    # Writers queue at BEGIN, so none fails halfway for want of the lock.
    "transaction_mode": "IMMEDIATE",
    "timeout": 60,
    "init_command": (
        "PRAGMA journal_mode=WAL;"
        "PRAGMA synchronous=FULL;"  # A withdrawal must outlast a power cut.
        "PRAGMA secure_delete=ON;"  # Erased words must not linger in free pages.
        "PRAGMA journal_size_limit=67108864;"
    ),
}


def _database() -> dict[str, Any]:
    database: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": PORTAL_DATA_DIR / "portal.sqlite3",
    }
    if url := env.str("DATABASE_URL", ""):
        database = env.db_url_config(url)
    options = SQLITE_OPTIONS if "sqlite" in database["ENGINE"] else {"connect_timeout": 5}
    database["OPTIONS"] = options | database.get("OPTIONS", {})
    return database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
