"""Who may be seen, worked out from the pages received. It shares no code with the portal."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Copy:
    """One version of an article. Two are equal if they differ only in the feed that sent them."""

    version: int
    title: str
    competition: str
    state: str
    decision: str | None
    public_at: datetime | None
    synthetic: bool
    note: str | None

    @classmethod
    def of(cls, article):
        delivery = article["publisher_delivery"]
        return cls(
            article["version"],
            article["title"],
            article["competition_id"],
            delivery["publication_state"],
            delivery["publication_decision_id"],
            delivery["public_at"] and datetime.fromisoformat(delivery["public_at"]),
            article["synthetic"],
            article["correction_note"],
        )

    def is_public(self, now):
        return self.state == "public" and self.public_at <= now and not self.synthetic


@dataclass
class Story:
    copy: Copy  # The highest version, as first seen.
    approved: dict = field(default_factory=dict)  # The title that each decision named.
    rivals: set = field(default_factory=set)
    conflict: bool = False
    heard: dict = field(default_factory=dict)  # The highest version from each feed.
    feeds: set = field(default_factory=set)  # Those in which it is available.
    held: bool = False
    withdrawn_here: bool = False
    first_title: str = ""  # Under which it was first public, if it has been.

    def receive(self, feed, action, copy):
        if copy.version >= self.heard.get(feed, 0):
            self.heard[feed] = copy.version
            (self.feeds.add if action == "upsert" else self.feeds.discard)(feed)
        if copy.version < self.copy.version or copy in self.rivals:
            return
        if copy.version == self.copy.version:
            trusted = copy == self.copy
        else:
            trusted = self.approved.get(copy.decision, copy.title) == copy.title
        if not trusted:
            self.rivals.add(copy)
            self.conflict = True
            return
        if copy.version > self.copy.version:
            self.copy, self.conflict = copy, False
        if copy.decision:
            self.approved[copy.decision] = copy.title

    def seen_as(self, now):
        withdrawn = self.withdrawn_here or self.copy.state == "withdrawn"
        stopped = withdrawn or self.conflict or self.held or not self.feeds
        if self.copy.is_public(now) and not stopped:
            return "public"
        if not self.first_title:
            return "unknown"
        return "withdrawn" if withdrawn else "unavailable"


class Model:
    def __init__(self, feeds, clock):
        self.clock = clock
        self.stories = {}
        # For each feed, the only requests that may come next, with what each has staged so far.
        self.next = {}
        for feed in feeds:
            self.restart(feed)

    def restart(self, feed):
        self.next[feed] = {("snapshot", None): []}

    def take(self, feed, endpoint, cursor, page):
        assert (endpoint, cursor) in self.next[feed], "The portal has lost its place."
        items = self.next[feed][endpoint, cursor] + page["items"]
        if any(type(item["article"]["version"]) is not int for item in items):
            return
        if endpoint == "items":
            self.next[feed] = {("items", page["next_cursor"]): []}
        elif page["has_more"]:
            self.next[feed]["snapshot", page["next_snapshot_cursor"]] = items
            return
        else:
            self.next[feed] = {("items", page["resume_cursor"]): []}
            for story in self.stories.values():
                story.feeds.discard(feed)
        for item in items:
            copy = Copy.of(item["article"])
            story = self.stories.setdefault(item["article"]["id"], Story(copy))
            story.receive(feed, item["action"], copy)
        self.settle()

    def settle(self):
        """Readers can have seen whatever is public now."""
        for story in self.those("public").values():
            story.first_title = story.first_title or story.copy.title

    def those(self, seen_as):
        now = self.clock()
        return {id: story for id, story in self.stories.items() if story.seen_as(now) == seen_as}
