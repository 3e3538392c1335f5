"""Who may be seen, worked out from the pages received. It shares no code with the portal."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Copy:
    """One version of an article. Two are equal if they differ only in the feed that sent them."""

    version: int
    title: str
    player: str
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
            article["entity_refs"]["athletes"][0]["name"],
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

    wordless: bool = False  # Its copy came as a take-down, past a bad page.

    def hear(self, feed, version, available):
        if version >= self.heard.get(feed, 0):
            self.heard[feed] = version
            (self.feeds.add if available else self.feeds.discard)(feed)

    def take_down(self, copy):
        if copy.state != "public" and copy.version > self.copy.version:
            self.copy, self.conflict, self.wordless = copy, False, True

    def receive(self, copy):
        if self.wordless and copy.version == self.copy.version:
            self.copy, self.wordless = copy, False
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
            self.copy, self.conflict, self.wordless = copy, False, False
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


def numbered(item):
    return type(item["article"]["version"]) is int


def sound(item):
    return numbered(item) and " " not in item["article"]["language"]


@dataclass
class Feed:
    # The only requests that may move it on, with what each has staged so far.
    next: dict = field(default_factory=lambda: {("snapshot", None): []})
    # The requests that may look past a bad page, with what each is reading.
    ahead: dict = field(default_factory=dict)
    mended: dict = field(default_factory=lambda: defaultdict(int))  # Sound versions seen ahead.
    doomed: dict = field(default_factory=lambda: defaultdict(int))  # Take-downs seen ahead.
    in_doubt: bool = False


class Model:
    def __init__(self, feeds, clock):
        self.clock = clock
        self.stories = {}
        self.feeds = {feed: Feed() for feed in feeds}
        self.offered = {feed: set() for feed in feeds}  # Ids, if only in an abandoned snapshot.
        self.omitted = {feed: {} for feed in feeds}  # When a snapshot left each out.

    def restart(self, feed):
        self.feeds[feed] = Feed()

    def take(self, name, endpoint, cursor, page):
        request = endpoint, cursor
        if request == ("snapshot", None) and self.feeds[name].in_doubt:
            self.restart(name)
        feed = self.feeds[name]
        if request not in feed.next:
            assert request in feed.ahead, "The portal has lost its place."
            self.look_ahead(name, feed.ahead[request], page)
        elif self.is_bad(name, page["items"]):
            self.take_down(name, feed.next[request], staged=True)
            self.look_ahead(name, "snapshot" if endpoint == "snapshot" else "bad page", page)
        else:
            self.commit(name, endpoint, feed.next[request], page)
        self.settle()

    def heard(self, name, id):
        return self.stories[id].heard.get(name, 0) if id in self.stories else 0

    def is_bad(self, name, items):
        """Unless each of its bad items has been superseded."""
        for place, item in enumerate(items):
            id = item["article"]["id"]
            heard = self.heard(name, id)
            version = item["article"]["version"] if numbered(item) else heard or 1
            later = [other["article"] for other in items[place:] if sound(other)]
            versions = [article["version"] for article in later if article["id"] == id]
            if max([*versions, self.feeds[name].mended[id], heard - 1]) < version:
                return True
        return False

    def look_ahead(self, name, reading, page):
        feed = self.feeds[name]
        self.take_down(name, page["items"], history=reading == "history")
        if reading == "changes":
            for item in page["items"]:
                id, version = item["article"]["id"], item["article"]["version"]
                if sound(item) or not numbered(item):
                    feed.mended[id] = max(feed.mended[id], version) if sound(item) else 0
        if reading != "snapshot":
            feed.ahead["items", page["next_cursor"]] = reading.replace("bad page", "changes")
        elif page["has_more"]:
            feed.ahead["snapshot", page["next_snapshot_cursor"]] = "snapshot"
        else:
            feed.ahead |= {("items", None): "history", ("items", page["resume_cursor"]): "changes"}

    def take_down(self, name, items, history=False, staged=False):
        doomed = self.feeds[name].doomed
        for item in filter(numbered, items):
            id, copy = item["article"]["id"], Copy.of(item["article"])
            removed = item["action"] == "remove"
            if (removed or copy.state != "public") and not staged:
                doomed[id] = max(doomed[id], copy.version)
            if story := self.stories.get(id):
                story.take_down(copy)
                if removed and not (history and copy.version == self.heard(name, id)):
                    self.offered[name].add(id)
                    story.hear(name, copy.version, False)

    def commit(self, name, endpoint, staged, page):
        feed, omitted = self.feeds[name], self.omitted[name]
        self.take_down(name, [item for item in page["items"] if not sound(item)])
        items = staged + page["items"]
        self.offered[name] |= {item["article"]["id"] for item in items if sound(item)}
        if endpoint == "items":
            feed.next = {("items", page["next_cursor"]): []}
        elif page["has_more"]:
            feed.next["snapshot", page["next_snapshot_cursor"]] = items
            return
        else:
            feed.next = {("items", page["resume_cursor"]): []}
            omitted.clear()
            for id in self.offered[name] - {item["article"]["id"] for item in items}:
                omitted[id] = self.clock()
                if id in self.stories:
                    self.stories[id].feeds.discard(name)
        for item in filter(sound, items):
            id, copy = item["article"]["id"], Copy.of(item["article"])
            story = self.stories.setdefault(id, Story(copy))
            available = item["action"] == "upsert" and copy.version >= feed.doomed[id]
            if id in omitted and copy.version >= (heard := self.heard(name, id)):
                issued = datetime.fromisoformat(item["article"]["updated_at"])
                if copy.version > heard and issued > omitted[id]:
                    del omitted[id]
                else:
                    feed.in_doubt, available = True, False
            story.hear(name, copy.version, available)
            story.receive(copy)

    def settle(self):
        """Readers can have seen whatever is public now."""
        for story in self.those("public").values():
            story.first_title = story.first_title or story.copy.title

    def those(self, seen_as):
        now = self.clock()
        return {id: story for id, story in self.stories.items() if story.seen_as(now) == seen_as}
