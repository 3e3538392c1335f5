from django.apps import AppConfig
from django.core import checks


class PublicConfig(AppConfig):
    name = "editorial.public"

    def ready(self) -> None:
        checks.register(_theme_faults)


def _theme_faults(**_: object) -> list[checks.CheckMessage]:
    # Most commands need no view and no template.
    from editorial.public.appearance import theme_checks

    return theme_checks.faults()
