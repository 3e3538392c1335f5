from django.apps import AppConfig


class WritingConfig(AppConfig):
    name = "portal.desk.writing"

    def ready(self) -> None:
        from editorial.decisions.verbs import erasing
        from portal.desk.writing.models import delete_for_erased_article

        erasing.connect(delete_for_erased_article)
