import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from hashlib import sha256

import pytest
from django.db import connection, transaction

from editorial.database.locks import publication_lock
from editorial.decisions import verbs
from editorial.errors import Refused
from editorial.models import AuditEntry, Site
from editorial.signedlog import tree
from editorial.signedlog.models import Log, Tile
from editorial.signedlog.notes import Checkpoint, Signer, Verifier
from portal.maintenance import keys
from portal.maintenance.reopen import reopen
from portal.maintenance.verify import differences
from portal.signing import appending, last_seen
from portal.signing.appending import sign
from tests.editorial.public.surfaces import configure, illustrate
from tests.equipment import eventually
from tests.newsroom import decide, published, write
from tests.signedlog.site import repeat_last_event

pytestmark = pytest.mark.django_db(transaction=True)


def head(client, prefix="/log"):
    verifier = Verifier.parse(client.get(f"{prefix}/key").text.removesuffix("\n"))
    return Checkpoint.open(client.get(f"{prefix}/checkpoint").text, verifier)


def test_a_leaf_is_the_event_and_a_hash_and_outlasts_an_erasure(reader, admin):
    article = published(admin)
    digest = article.latest.digest
    decide(verbs.withdraw, article, admin, note="It was wrong.")
    sign()
    before = reader.get("/log/tile/entries/000.p/2").content
    first, second = map(json.loads, tree.unbundle(before))
    assert first.keys() == {"number", "key", "event", "digest", "at", "decision"}
    assert list(first.values())[:4] == [1, article.key, "published", digest]
    assert (second["event"], second["digest"], second["at"][-1]) == ("withdrawn", "", "Z")
    assert len({first["decision"], second["decision"]}) == 2

    decide(verbs.erase, article, admin)
    assert list(differences()) == []
    sign()
    assert head(reader).size == 3
    assert reader.get("/log/tile/entries/000.p/2").content == before
    assert list(differences()) == []


def test_only_signed_tiles_are_served(client, editor):
    published(editor)
    repeat_last_event(until=300)
    sign()
    repeat_last_event(until=600)
    there = ["0/000", "0/000.p/9", "0/001.p/44", "1/000.p/1", "entries/000", "entries/001.p/44"]
    absent = ["0/001", "0/001.p/45", "0/002.p/1", "1/000.p/2", "2/000.p/1", "entries/001", "63/000"]
    for path in there + absent:
        assert client.get(f"/log/tile/{path}").status_code == (200 if path in there else 404), path
    plain = client.get("/log/tile/entries/000")
    zipped = client.get("/log/tile/entries/000", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(zipped.content) == plain.content
    assert (plain["Content-Type"], plain["Cache-Control"]) == (
        "application/octet-stream",
        "no-cache",
    )
    assert "immutable" in client.get(f"/log/{Log.newest().name}/tile/0/000")["Cache-Control"]


def test_the_manuscript_is_the_digested_bytes_while_it_is_public(reader, editor):
    article = write()
    illustrate(article, title="Café “Ω”", authors=["Ana"], body="<p>a &amp; b</p>")
    path = f"/articles/{article.key}/manuscript.json"
    assert reader.get(path).status_code == 404
    digest = decide(verbs.publish, article, editor).digest
    write("Not approved", article=article)
    response = reader.get(path)
    assert sha256(response.content).hexdigest() == digest
    assert response["X-Robots-Tag"] == "noindex" and "Access-Control-Allow-Origin" not in response
    configure(full_text=True)
    assert reader.get(path)["Access-Control-Allow-Origin"] == "*"
    record, proof = reader.get(f"{article.publication.path}record/"), path[:-4]
    assert f'"{path}"' in record.text and f'"{proof}tlog-proof"' in record.text
    assert "not signed yet" in reader.get(f"{proof}tlog-proof").text
    sign()
    assert reader.get(f"{proof}tlog-proof").text.startswith("c2sp.org/tlog-proof@v1\n")
    decide(verbs.withdraw, article, editor, note="Wrong.")
    assert reader.get(path).status_code == 410


def test_signers_that_race_and_die_sign_one_tree_of_each_size(editor, monkeypatch):
    article = published(editor)
    sign()
    heads, stored, real = [], [], Signer.sign
    all_have_signed = threading.Barrier(4, timeout=60)

    def recording(signer, text):
        if not text.startswith("decisions"):
            heads.append(head := Checkpoint.parse(text))
            if head.size == 14 and 14 in stored:
                all_have_signed.wait()
        return real(signer, text)

    def dying(*arguments, store=Tile.objects.bulk_create, **options):
        store(*arguments, **options)
        stored.append(size := Log.newest().size)
        if stored.count(size) == 1:
            raise InterruptedError

    def node(_):
        try:
            sign()
        except InterruptedError:
            pass
        finally:
            connection.close()

    monkeypatch.setattr(Signer, "sign", recording)
    monkeypatch.setattr(Tile.objects, "bulk_create", dying)
    monkeypatch.setattr(appending, "named_lock", lambda *_, **__: nullcontext(True))
    monkeypatch.setattr(appending, "EVENTS_AT_ONCE", 2)
    with ThreadPoolExecutor(4) as nodes:
        for turn in range(12):
            racing = nodes.map(node, range(4))
            decide(verbs.publish, write(f"Turn {turn}", article=article), editor)
            list(racing)
        while Log.newest().size < 13:
            node(0)

        # Those turns may have seen no collision. In this one a node dies, and then four collide.
        decide(verbs.publish, write("Last turn", article=article), editor)
        node(0)
        assert Log.newest().size == 13
        list(nodes.map(node, range(4)))
    assert [each.size for each in heads].count(14) == 5
    assert (stored.count(14), Log.newest().size) == (2, 14)
    assert len(heads) > len(set(heads)) == len({each.size for each in heads})
    assert (Log.objects.count(), list(differences())) == (1, [])


def test_a_withdrawal_commits_while_a_signer_is_at_work(editor, monkeypatch):
    article = published(editor)
    sign()
    published(editor, "Ferry runs late")
    real, states = Signer.sign, []

    def withdraw():
        decide(verbs.withdraw, article, editor, note=f"Wrong {len(states)}.")
        states.append(article.state)
        connection.close()

    def slowly(signer, text):
        (other := threading.Thread(target=withdraw)).start()
        other.join(30)
        assert not other.is_alive()
        return real(signer, text)

    monkeypatch.setattr(Signer, "sign", slowly)
    sign()
    assert states == ["withdrawn", "withdrawn"]


def test_the_key_survives_a_new_secret_key_and_a_new_address(client, editor, settings):
    published(editor)
    sign()
    key, previous = client.get("/log/key").text, settings.SECRET_KEY
    settings.SECRET_KEY, settings.PORTAL_URL = f"new {previous}", "https://moved.example"
    published(editor, "Ferry runs late")
    with pytest.raises(Refused):
        sign()
    keys.rotate(previous=previous)
    sign()
    assert (client.get("/log/key").text, head(client).size) == (key, 2)

    settings.SECRET_KEY = f"newer {previous}"
    assert "new log" in keys.rotate(previous=None)
    sign()
    assert client.get("/log/key").text != key and "was lost" in client.get("/log/").text
    assert list(differences()) == []


def test_reopening_starts_a_new_log_and_the_old_one_stays_readable(client, editor):
    published(editor)
    sign()
    old, before = f"/log/{Log.newest().name}", head(client)
    Site.objects.update(closed=True)
    published(editor, "Ferry runs late")
    sign()
    reopen(without=[], progress=print)
    sign()
    assert head(client).origin != before.origin and head(client).size == 2
    assert head(client, old) == before
    assert client.get(f"{old}/tile/entries/000.p/1").status_code == 200
    assert client.get(f"{old}/tile/entries/000.p/2").status_code == 404
    assert "earlier copy" in (page := client.get("/log/").text) and f"{old}/checkpoint" in page
    assert list(differences()) == []


@pytest.mark.parametrize("later_events", [0, 1, 2])
def test_a_database_that_goes_back_gets_a_new_log_and_signs_no_fork(client, editor, later_events):
    published(editor)
    sign()
    old, before = f"/log/{Log.newest().name}", head(client)
    with publication_lock():
        published(editor, "Lost with the database")
        sign()
        transaction.set_rollback(True)
    for _ in range(later_events):
        published(editor, "Ferry runs late")
    assert "put back to an older copy" in "".join(differences())
    sign()
    assert (head(client, old), head(client).size) == (before, 1 + later_events)
    assert "earlier copy" in client.get("/log/").text
    assert "lacks a checkpoint" in AuditEntry.objects.latest("pk").detail
    assert (last_seen.read(), list(differences())) == (Log.newest().checkpoint, [])


def test_a_tampered_tree_is_not_signed_further(editor):
    published(editor)
    sign()
    Tile.objects.filter(level=0).update(data=bytes(32))
    published(editor, "Ferry runs late")
    with pytest.raises(Refused, match="damaged"):
        sign()
    assert Log.newest().size == 1


def test_a_worker_signs_what_other_processes_publish(node):
    node.python(
        "from django.contrib.auth.models import User; User.objects.create_superuser('chief')"
    )
    node.serve("--only", "worker")
    node.python(
        "from tests.newsroom import *; from django.contrib.auth.models import User;"
        "published(User.objects.get())"
    )
    seen = node.data / "last-checkpoint"
    eventually(lambda: seen.exists() and Checkpoint.parse(seen.read_text()).size == 1)
