"""Which stories an arrangement puts where, at this moment.

Only public stories are candidates, so any other leaves its slot to the next. None appears twice.
The newsroom's own come first everywhere but in a connection's block.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, islice

from msgspec import Struct
from msgspec.structs import replace

from editorial.front import candidates
from editorial.front.arrangement import Arrangement, Block
from editorial.front.models import Shows

MOST_SECTIONS = 16  # Of those that get a block without being asked for by name.
MOST_CONNECTIONS = 6


class FilledBlock(Struct, frozen=True):
    block: Block
    stories: list[int]
    listing: str = ""  # Of its topic, if it has one.


class Selection:
    def __init__(self, arrangement: Arrangement, sections: list[str], now: datetime) -> None:
        """The `sections` are listings, such as "section/town"."""
        self._arrangement, self._sections = arrangement, sections
        self.articles: set[int] = set()
        self._own = candidates.own()
        self._own_by_topic = candidates.own_by_topic()
        self._listings = candidates.listings({b.topic for b in arrangement.blocks if b.topic})

        pins = {place: pin for place, pin in arrangement.places.items() if pin.holds(now)}
        self.changes_at = min((pin.until for pin in pins.values() if pin.until), default=None)
        public = candidates.stories([pin.article for pin in pins.values()])
        pinned = {place: pin.article for place, pin in pins.items() if pin.article in public}
        self.top = self._top(pinned)  # The lead, then the top stories.
        self.blocks: list[FilledBlock] = []
        for block in arrangement.blocks:
            for filled in self._fill(block):
                if filled.stories:
                    self.blocks.append(filled)

    def _top(self, pinned: dict[int, int]) -> list[int]:
        chosen = [pinned[0]] if 0 in pinned else []
        unpinned = (id for id in self._own if id not in pinned.values())
        lead = self._place(1, chain(chosen, unpinned, pinned.values()))
        top = lead + self._place(len(pinned), pinned.values())
        wanted = 1 + self._arrangement.top_stories
        top += self._place(wanted - len(top), self._own)
        if len(top) < wanted:
            top += self._place(wanted - len(top), candidates.anything())
        return top

    def _fill(self, block: Block) -> Iterable[FilledBlock]:
        match block.shows:
            case Shows.SECTIONS:
                return self._other_sections(block)
            case Shows.CONNECTIONS:
                return self._other_connections(block)
            case Shows.TOPIC:
                return [self._topic(block, self._listings.get(block.topic or 0, ""))]
            case Shows.CONNECTION:
                newest = candidates.brought_by(block.source)
                return [FilledBlock(block, self._place(block.size, newest))]
        return [FilledBlock(block, self._place(block.size, self._own))]

    def _topic(self, block: Block, listing: str) -> FilledBlock:
        stories = self._place(block.size, self._own_by_topic.get(listing, ()))
        if len(stories) < block.size:
            stories += self._place(block.size - len(stories), candidates.about(listing))
        return FilledBlock(block, stories, listing)

    def _other_sections(self, block: Block) -> Iterator[FilledBlock]:
        """In their order. Of too many, those with recent stories of our own."""
        others = [each for each in self._sections if each not in self._listings.values()]
        kept = sorted(others, key=lambda each: each not in self._own_by_topic)[:MOST_SECTIONS]
        return (self._topic(replace(block, heading=""), each) for each in others if each in kept)

    def _other_connections(self, block: Block) -> Iterator[FilledBlock]:
        named = {each.source for each in self._arrangement.blocks}
        others = [name for name in candidates.sources() if name not in named]
        for source in others[:MOST_CONNECTIONS]:
            newest = candidates.brought_by(source)
            # A section that holds nothing but its stories is its block already.
            for above in self.blocks:
                if above.block.shows == Shows.SECTIONS and set(above.stories) <= set(newest):
                    listed = set(candidates.about(above.listing))
                    more = (id for id in newest if id in listed)
                    above.stories.extend(self._place(block.size - len(above.stories), more))
                    break
            else:
                own_block = replace(block, source=source, heading="")
                yield FilledBlock(own_block, self._place(block.size, newest))

    def _place(self, count: int, ids: Iterable[int]) -> list[int]:
        """Take the first of these that are not on the page yet."""
        taken = list(islice((id for id in ids if id not in self.articles), max(count, 0)))
        self.articles.update(taken)
        return taken
