from datetime import UTC, datetime
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editorial.signedlog import commitments, tree
from editorial.signedlog.notes import BadNote, Checkpoint, Signer, Verifier
from editorial.signedlog.tree import TileAddress


def by_the_rfc(leaves):
    if len(leaves) < 2:
        return sha256(b"".join(b"\0" + leaf for leaf in leaves)).digest()
    left = max(2**n for n in range(20) if 2**n < len(leaves))
    return sha256(b"\1" + by_the_rfc(leaves[:left]) + by_the_rfc(leaves[left:])).digest()


@given(st.lists(st.integers(0, 300), max_size=4))
def test_a_tree_is_the_same_in_whatever_steps_it_grew(steps):
    tiles, leaves, roots = {}, [], {}

    def read(*place):
        return tiles[place]

    for step in steps:
        new = [str(len(leaves) + n).encode() for n in range(step)]
        tiles |= tree.grown(read, len(leaves), new)
        leaves += new
        roots[len(leaves)] = by_the_rfc(leaves)
    assert {size: tree.root(read, size) for size in roots} == roots


def test_a_tile_has_one_address():
    assert TileAddress(1, 1234067, 8).path == "1/x001/x234/067.p/8"
    assert TileAddress.parse("entries/x001/000") == (tree.ENTRIES, 1000, 256)
    for path in "0/0", "00/000", "0/x000/001", "0/000.p/0", "0/000.p/256", "0/000.p/01", "0/000/":
        assert TileAddress.parse(path) is None


def test_a_note_opens_only_as_its_own_key_signed_it():
    ours, namesake = Signer("example.org/log", bytes(32)), Signer("example.org/log", b"1" * 32)
    head = Checkpoint("example.org/log", 7, bytes(32))
    verifier, note = Verifier.parse(str(ours.verifier)), ours.sign(str(head))
    cosigned = namesake.sign(str(head)) + note.rpartition("\n\n")[2]
    assert Checkpoint.open(note, verifier) == Checkpoint.open(cosigned, verifier) == head
    elsewhere = ours.sign(str(head._replace(origin="example.com")))
    for bad in note.replace("\n7\n", "\n8\n"), namesake.sign(str(head)), elsewhere, note[:-9], "":
        with pytest.raises(BadNote):
            Checkpoint.open(bad, verifier)


def test_a_stored_commitment_stays_true():
    decision = dict.fromkeys(commitments.COLUMNS) | {"id": 7, "article_id": 3, "manuscript_id": 4}
    decision |= {"digest": "d", "verdict": "publish", "editor_id": 2, "version": 5, "note": "Né"}
    at = datetime(2026, 1, 2, 3, 4, 5, 6, UTC)
    decision |= {"decided_at": at, "effective_at": at, "reference": "r"}

    def hashed(text):
        return sha256(text.encode()).hexdigest()

    salt, time = hashed("secret 7"), "2026-01-02T03:04:05.000006Z"
    note = hashed(f'["{salt}",{{"note":"Né"}}]')
    assert commitments.note_hash("secret", decision) == note
    assert commitments.commitment("secret", "before", decision, note) == hashed(
        f'["{salt}","before",{{"article_id":3,"decided_at":"{time}","digest":"d","editor_id":2,'
        f'"effective_at":"{time}","id":7,"manuscript_id":4,"reference":"r","verdict":"publish",'
        f'"version":5}},"{note}"]'
    )
