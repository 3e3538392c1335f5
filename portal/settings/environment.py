"""Where settings come from: the environment, then `.env`, then safe defaults."""

import os
import secrets
from pathlib import Path

import environ
from filelock import FileLock

env = environ.Env()
if Path(_env_file := os.environ.get("PORTAL_ENV_FILE", ".env")).is_file():
    env.read_env(_env_file)

PORTAL_DATA_DIR = Path(env.str("PORTAL_DATA_DIR", "") or "data").expanduser().resolve()
PORTAL_DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

PORTAL_SHOW_SYNTHETIC: bool = env.bool("PORTAL_SHOW_SYNTHETIC", False)


def _stored_key() -> str:
    path = PORTAL_DATA_DIR / "secret-key"
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(48))
                draft.rename(path)
    return path.read_text().strip()


SECRET_KEY: str = env.str("PORTAL_SECRET_KEY", "") or _stored_key()
