"""Which parts of two sequences are the same, in O(n log n) time whatever they hold.

This is patience diff: pair what is unmistakable on both sides, keep the longest run of pairs
that is in order, and look again between them. difflib is quadratic on repetitive text.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count, takewhile
from operator import eq

Pair = tuple[int, int]
Run = tuple[int, int, int]  # Where it starts on each side, and its length.

ROUNDS = 4
STRIDE = 5  # In a long text, anchors are sought at every so many words.
LONG = 60  # Past this many words, one word is too weak a sign of the same place: three are needed.


def common(old: list[str], new: list[str]) -> list[Run]:
    """The runs that both share, in order."""
    runs: list[Run] = []
    for left, right, length in _runs(old, new, 0, 0, ROUNDS):
        if runs and runs[-1][:2] == (left - runs[-1][2], right - runs[-1][2]):
            left, right, before = runs.pop()
            length += before
        if length:
            runs.append((left, right, length))
    return runs


def _runs(old: list[str], new: list[str], left: int, right: int, rounds: int) -> Iterator[Run]:
    head = _agreement(old, new)
    old, new = old[head:], new[head:]
    tail = _agreement(reversed(old), reversed(new))
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    yield left, right, head
    left, right = left + head, right + head
    if rounds and old and new and (anchors := _anchors(old, new)):
        i = j = 0
        for x, y in [*anchors, (len(old), len(new))]:
            if (between := old[i:x]) == new[j:y]:
                yield left + i, right + j, x - i
            else:
                yield from _runs(between, new[j:y], left + i, right + j, rounds - 1)
            i, j = x, y
    yield left + len(old), right + len(new), tail


def _agreement(old: Iterable[str], new: Iterable[str]) -> int:
    """How many words they begin with in common."""
    return sum(takewhile(bool, map(eq, old, new)))


def _anchors(old: list[str], new: list[str]) -> list[Pair]:
    if min(len(old), len(new)) <= LONG:
        return _in_order(_pairs(old, new))
    theirs = _threes(new)
    counts = Counter(theirs)
    if len(counts) < len(theirs) / 2:  # The text repeats itself, so little in it is unique.
        return _in_order(_pairs(_threes(old), theirs)[::STRIDE])
    places = dict(zip(theirs, count()))
    sample = zip(count(0, STRIDE), _threes(old, STRIDE))
    return _in_order([(place, places[three]) for place, three in sample if counts.get(three) == 1])


def _threes(words: list[str], stride: int = 1) -> list[int]:
    """Hashes will do, since an anchor only says where to compare."""
    shifted = (words[start::stride] for start in range(3))
    return list(map(hash, zip(*shifted, strict=False)))


def _pairs(old: Iterable[Hashable], new: Iterable[Hashable]) -> list[Pair]:
    """Each occurrence with its counterpart, preferring things that were neither added nor cut."""
    ours, theirs = _places(old), _places(new)
    shared = [(places, theirs[thing]) for thing, places in ours.items() if thing in theirs]
    even = [(one, other) for one, other in shared if len(one) == len(other)]
    return sorted(pair for one, other in even or shared for pair in zip(one, other, strict=False))


def _places(things: Iterable[Hashable]) -> dict[Hashable, list[int]]:
    places = defaultdict(list)
    for place, thing in enumerate(things):
        places[thing].append(place)
    return places


def _in_order(pairs: list[Pair]) -> list[Pair]:
    """The longest subsequence that rises on the right, as all of them do on the left."""
    ends: list[int] = []
    lengths = []
    for _, right in pairs:
        length = bisect_left(ends, right)
        ends[length : length + 1] = [right]
        lengths.append(length)
    chain: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
