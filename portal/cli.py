"""The `portal` console script. Every verb is a Django management command."""

import os
import sys


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    os.umask(0o077)
    from django.core.management import execute_from_command_line

    try:
        execute_from_command_line(sys.argv)
    except Exception as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(" ".join(str(error).split()) or type(error).__name__)
