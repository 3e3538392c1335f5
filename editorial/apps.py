from typing import Any

from django.apps import AppConfig, apps
from django.db import connection
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate, pre_migrate
from django.utils.module_loading import autodiscover_modules

from editorial.database.postgres_locks import limit_silence
from editorial.database.sqlite_turns import take_turns


class EditorialConfig(AppConfig):
    name = "editorial"

    def ready(self) -> None:
        autodiscover_modules("origin")
        autodiscover_modules("picture_uses")
        connection_created.connect(limit_silence)
        connection_created.connect(take_turns)
        pre_migrate.connect(_before_migrating, sender=self)
        # The last app's signal, since by then every app's permissions exist.
        last = [app for app in apps.get_app_configs() if app.models_module][-1]
        post_migrate.connect(_after_migrating, sender=last)


def _before_migrating(plan: list[object], **_: Any) -> None:
    from editorial.database import triggers

    if plan:
        triggers.remove()


def _after_migrating(**_: Any) -> None:
    from editorial import roles
    from editorial.database import triggers
    from editorial.models import Site, SiteVersion

    if SiteVersion._meta.db_table not in connection.introspection.table_names():
        return
    SiteVersion.objects.get_or_create(pk=1)
    Site.objects.get_or_create(pk=1)
    roles.install()
    triggers.install()
