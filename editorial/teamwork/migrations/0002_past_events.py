from typing import Any

from django.db import migrations
from django.db.models import Max


def skip_past_events(apps: Any, schema_editor: Any) -> None:
    """What was published before there were notifications is no news."""
    events = apps.get_model("editorial", "PublicationEvent").objects
    if last := events.aggregate(last=Max("number"))["last"]:
        announced = apps.get_model("teamwork", "LastAnnounced").objects
        announced.update_or_create(pk=1, defaults={"number": last})


class Migration(migrations.Migration):
    dependencies = [("teamwork", "0001_initial")]

    operations = [migrations.RunPython(skip_past_events, migrations.RunPython.noop)]
