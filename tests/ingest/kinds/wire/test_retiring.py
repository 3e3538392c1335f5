from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.utils import timezone

from editorial.decisions import verbs
from editorial.errors import Refused
from editorial.models import Article, Publication
from editorial.publishing import publications
from editorial.roles import OPERATOR
from editorial.teamwork import preview_links
from ingest.kinds.wire.models import Item
from ingest.kinds.wire.verbs import take
from ingest.models import Connection
from ingest.setup import connections
from tests.ingest.kinds.wire.conftest import Wire
from tests.newsroom import decide, write

DAY = timedelta(days=1)


def retire(wire):
    connections.retire(connection=wire.connection, by=OPERATOR)


def article_of(id, editor):
    item = Item.objects.get(upstream_id=id)
    return take(key=item.key, digest=item.digest, by=editor)


def public_titles():
    return set(Publication.objects.public().values_list("manuscript__title", flat=True))


def test_an_item_of_a_retired_wire_cannot_be_published(agency, wire, editor, client):
    for id in "untouched", "taken":
        agency.write(id, id, "Words.")
    wire.sync()
    taken = article_of("taken", editor)
    retire(wire)

    client.force_login(editor)
    page = client.get(f"/desk/wire/{Item.objects.get(article=None).key}/").text
    assert "Its wire is retired" in page and "Publish as it is" not in page
    with pytest.raises(CommandError, match="wire was retired"):
        wire.decide("untouched", "publish")
    write("Edited", article=taken, author=editor)
    with pytest.raises(Refused, match="wire was retired"):
        decide(verbs.publish, taken, editor)
    assert not public_titles()


@pytest.mark.django_db(transaction=True)
def test_what_was_approved_stays_off_until_the_wire_is_polled_again(agency, wire, editor, client):
    tomorrow = timezone.now() + DAY
    for id in "scheduled", "embargoed", "held", "killed", "withheld":
        agency.write(id, id, "Words.")
    wire.sync()
    for id in "scheduled", "killed", "withheld":
        decide(verbs.publish, article_of(id, editor), editor, at=tomorrow)
    for id in "embargoed", "held":
        wire.decide(id, "publish")
    decide(verbs.hold, article_of("held", editor), editor)
    agency.send("embargoed", embargoedUntil=tomorrow.isoformat())
    agency.send("withheld", pubStatus="withheld")
    wire.sync()

    retire(wire)
    decide(verbs.lift, article_of("held", editor), editor)
    agency.send("killed", pubStatus="canceled")
    with time_machine.travel(tomorrow + DAY):
        publications.carry_out_due()
        client.force_login(editor)
        page = client.get(f"/desk/articles/{article_of('scheduled', editor).key}/").text
        assert "wire was retired" in page and "withholding" not in page
        again = Wire(f"{agency.url}/items")
        assert not public_titles()
        again.sync()
        assert public_titles() == {"scheduled", "embargoed", "held"}
        call_command("verify")


def test_a_public_story_can_be_corrected_but_gets_no_newer_version(live, agency, wire, editor):
    agency.write("a", "Ferry sinks", "Other words.")
    wire.sync()
    retire(wire)
    story = Article.objects.get()
    with pytest.raises(Refused, match="wire was retired"):
        decide(verbs.publish, story, editor)
    assert public_titles() == {"Ferry returns"}
    write("Ferry is back", article=story, author=editor)
    decide(verbs.publish, story, editor, note="It was Monday.")
    assert public_titles() == {"Ferry is back"}


def test_a_scheduled_newer_version_must_be_cancelled_first(live, agency, wire, editor):
    agency.write("a", "Ferry sinks", "Other words.")
    wire.sync()
    decide(verbs.publish, story := Article.objects.get(), editor, at=timezone.now() + DAY)
    with pytest.raises(Refused, match="Ferry sinks"):
        retire(wire)
    assert not Connection.objects.get().retired
    decide(verbs.cancel, story, editor)
    retire(wire)
    assert Connection.objects.get().retired


def test_a_poll_under_way_releases_nothing(agency, wire, editor):
    agency.write("a", "Ferry returns", "Words.")
    wire.sync()
    decide(verbs.publish, article_of("a", editor), editor, at=timezone.now() + DAY)
    connections.retire(connection=Connection.objects.get(), by=OPERATOR)
    agency.write("a", "Ferry sinks", "Other words.")
    assert wire.sync() == "Items: 1 changed."  # Its own copy of the row is from before.
    assert Article.objects.get().state == "unavailable"


def test_a_preview_link_stops_when_kills_do(agency, wire, editor):
    agency.write("a", "Ferry returns", "Words.")
    wire.sync()
    taken = article_of("a", editor)
    link = preview_links.make(
        article=taken, manuscript=taken.latest, editor=editor, recipient="A lawyer", life=DAY
    )
    assert preview_links.find(token := preview_links.token_of(link))
    retire(wire)
    assert not preview_links.find(token)


def test_the_desk_says_that_no_kill_can_reach_a_story_that_stayed(live, wire, editor, client):
    story, warning = Article.objects.get(), "Only an editor can take it down now: its wire was"
    review = f"/desk/articles/{story.key}/"
    client.force_login(editor)
    assert warning not in client.get(review).text
    retire(wire)
    assert warning in client.get(review).text
    decide(verbs.hold, story, editor)
    assert warning in client.get(f"{review}lift/", {"digest": story.latest.digest}).text
