from ingest.models import Connection
from ingest.schedule import polling


def sync(webhook):
    webhook.refresh_from_db()
    return polling.run(webhook)


def numbers(receiver):
    """Of the events that it accepted."""
    return [body["data"]["number"] for body in receiver.accepted if "number" in body["data"]]


def is_due(webhook):
    return Connection.objects.due().filter(pk=webhook.pk).exists()
