"""Holding the webhook and the signed log to the stored events.

The log's formats are read here with none of the portal's code. Each check yields its breaches.
"""

import json
from base64 import b64decode
from functools import cache
from hashlib import sha256
from itertools import accumulate

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from tests.faults.ledger import MARK

BUNDLE = 256


def deliveries(messages, events):
    """An event may come again, but none may be missed, overtaken or changed."""
    if not events:
        yield "There was no event, so the webhook was not put to the test."
    newest = 0
    for message in messages:
        number = message["data"]["number"]
        if number > newest + 1:
            yield f"Event {number} came straight after {newest}."
        if number > len(events) or not events[number - 1].items() <= message["data"].items():
            yield f"Event {number} was not as it is stored."
        if any(mark.isupper() for mark in MARK.findall(json.dumps(message))):
            yield f"Event {number} carried a story's words."
        newest = max(newest, number)
    if newest < len(events):
        yield f"Events {newest + 1} to {len(events)} never came."


def size_of(checkpoint):
    return int(checkpoint.split("\n")[1])


def leaves(get, size):
    found = []
    for start in range(0, size, BUNDLE):
        partial = f".p/{size - start}" if size - start < BUNDLE else ""
        bundle = get(f"/log/tile/entries/{start // BUNDLE:03}{partial}").content
        while bundle:
            end = 2 + int.from_bytes(bundle[:2])
            found.append(bundle[2:end])
            bundle = bundle[end:]
    return found


def signed_log(key, seen, leaves, events):
    """`seen` has each checkpoint that one witness got, from any node, in order."""
    if len(set(seen)) < 2:
        yield "The log never grew, so it was not put to the test."
    if len(leaves) != len(events):
        yield f"The log has {len(leaves)} leaves for {len(events)} events."
    for leaf, event in zip(leaves, events, strict=False):
        if not event.items() <= json.loads(leaf).items():
            yield f"The leaf of event {event['number']} is not as it is stored."
    sizes = list(map(size_of, seen))
    for size, largest in zip(sizes, accumulate(sizes, max), strict=True):
        if size < largest:
            yield f"The log went back from {largest} leaves to {size}."
    root = _tree(leaves)
    for checkpoint in dict.fromkeys(seen):
        size = size_of(checkpoint)
        if not _is_signed(checkpoint, key):
            yield f"The checkpoint at {size} is not signed with the log's first key."
        if size > len(leaves) or b64decode(checkpoint.split("\n")[2]) != root(0, size):
            yield f"The log does not extend its checkpoint at {size}."


def _tree(leaves):
    @cache
    def root(start, end):
        if end - start < 2:
            return sha256(b"\0" + leaves[start] if end > start else b"").digest()
        split = start + (1 << ((end - start - 1).bit_length() - 1))
        return sha256(b"\1" + root(start, split) + root(split, end)).digest()

    return root


def _is_signed(checkpoint, key):
    text, _, signature = checkpoint.partition("\n\n")
    public = Ed25519PublicKey.from_public_bytes(b64decode(key.split("+", 2)[2])[1:])
    try:
        public.verify(b64decode(signature.split()[2])[4:], f"{text}\n".encode())
    except InvalidSignature:
        return False
    return True
