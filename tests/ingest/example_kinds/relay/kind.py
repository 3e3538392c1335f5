"""Only sends: it posts each publication event. It takes no secret."""

from django.db.models import Q

from editorial.models import PublicationEvent
from editorial.publishing import events
from ingest.kinds.base import ConnectionKind
from ingest.network import http
from ingest.schedule.polling import PollResult


class Relay(ConnectionKind):
    name = "relay"
    title = "Relay"
    description = "Tells another system what has changed."
    url_help = "Where to post."
    test_help = "The test sends what is new."
    url_is_whole = True
    sent = 0  # A real kind keeps this in a table of its own.

    def poll(self, connection, progress):
        for event in PublicationEvent.objects.filter(number__gt=self.sent).order_by("number"):
            http.request("POST", connection.whole_url, json=event.kind)
            self.sent = event.number
        return PollResult()

    def due_early(self):
        return Q(retired=False) if events.last_number() > self.sent else None


KIND = Relay()
