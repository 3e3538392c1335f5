"""The fault run's checks of the webhook and the signed log can fail."""

import json
from base64 import b64encode
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.faults import history

EVENTS = [{"number": number, "event": "published"} for number in (1, 2, 3)]
LEAVES = [json.dumps(event).encode() for event in EVENTS]
SIGNER = Ed25519PrivateKey.generate()
KEY = "log+00000000+" + b64encode(b"\1" + SIGNER.public_key().public_bytes_raw()).decode()
A, B, C = (sha256(b"\0" + leaf).digest() for leaf in LEAVES)
AB = sha256(b"\1" + A + B).digest()
ABC = sha256(b"\1" + AB + C).digest()


def only(breach, found):
    return [breach in line for line in found] == ([True] if breach else [])


@pytest.mark.parametrize(
    ("numbers", "breach"),
    [([1, 2, 1, 2, 3], None), ([1, 3, 2], "3 came straight after 1"), ([1, 2], "never came")],
)
def test_an_event_may_be_repeated_but_not_missed_or_overtaken(numbers, breach):
    messages = [{"data": EVENTS[number - 1]} for number in numbers]
    assert only(breach, history.deliveries(messages, EVENTS))


@pytest.mark.parametrize(
    ("message", "breach"),
    [({"data": {"number": 1}}, "was not as"), ({"data": EVENTS[0], "title": "MARK1X"}, "words")],
)
def test_a_message_is_the_event_and_holds_no_words(message, breach):
    assert only(breach, history.deliveries([message], EVENTS[:1]))


def checkpoint(size, root, signer=SIGNER):
    text = f"log\n{size}\n{b64encode(root).decode()}\n"
    return f"{text}\n— log {b64encode(bytes(4) + signer.sign(text.encode())).decode()}\n"


@pytest.mark.parametrize(
    ("seen", "events", "breach"),
    [
        ([(1, A), (2, AB), (3, ABC)], EVENTS, None),
        ([(3, ABC), (2, AB)], EVENTS, "went back"),
        ([(2, B), (3, ABC)], EVENTS, "does not extend"),
        ([(2, AB), (3, ABC, Ed25519PrivateKey.generate())], EVENTS, "not signed"),
        ([(2, AB), (3, ABC)], [*EVENTS, {"number": 4}], "3 leaves for 4 events"),
        ([(2, AB), (3, ABC)], [*EVENTS[:2], {"number": 3, "event": "removed"}], "is not as"),
        ([(3, ABC)], EVENTS, "never grew"),
    ],
    ids=range(7),
)
def test_the_log_only_grows_under_one_key_and_holds_every_event(seen, events, breach):
    checkpoints = [checkpoint(*each) for each in seen]
    assert only(breach, history.signed_log(KEY, checkpoints, LEAVES, events))
