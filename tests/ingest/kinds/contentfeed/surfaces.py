"""Every public surface, held against the model.

Each wording has a mark of its own, such as ZQ7X, in its title, summary, description and body.
A slug repeats the mark in lower case.
"""

import re

from django.utils.text import slugify

from editorial.models import Article, Manuscript, PublicationEvent

COMMON_WORD = "courtside"
PLAYER = "ath_everyone"
COMPETITIONS = ("comp_clay", "comp_grass", "comp_hard")
FEEDS = ("atom.xml", "rss.xml", "feed.json")
LISTS = (
    *("/", "/archive/", f"/search/?q={COMMON_WORD}", "/api/v1/articles/", "/sitemap-news.xml"),
    *(f"/{feed}" for feed in FEEDS),
    *(f"/players/{PLAYER}/", f"/players/{PLAYER}/rss.xml"),
)
NOTICE_LISTS = ("/corrections/", "/api/v1/articles/", "/api/v1/notices/", *LISTS[5:8])
RELATED = re.compile(r'<aside class="related".*?</aside>', re.DOTALL)


def wording(number):
    mark = f"ZQ{number}X"
    return {
        "title": mark,
        "summary": f"A summary of {mark}.",
        "search_description": f"A description of {mark}.",
        "body_text": f"The story of {mark}, from {COMMON_WORD}.",
    }


def marks(text):
    return set(re.findall(r"ZQ\d+X", text))


def slugs(text):
    return set(re.findall(r"zq\d+x", text))


class Surfaces:
    def __init__(self, reader, model):
        self.reader, self.model = reader, model
        self.keys = dict(Article.objects.values_list("upstream_id", "key"))
        self.public = model.those("public")
        self.titles = {story.copy.title for story in self.public.values()}
        self.slugs = {story.first_title.lower() for story in self.public.values()}
        self.responses = {}
        self.not_found = self.get("/articles/never-heard-of/", 404)

    def get(self, path, *statuses):
        """Whatever a page is for, it holds no words and no slug but the public ones."""
        response = self.responses[path] = self.responses.get(path) or self.reader.get(path)
        assert response.status_code in (statuses or [200]), path
        text = response.content.decode()
        assert marks(text) <= self.titles, path
        assert path.startswith("/search/") or slugs(text) <= self.slugs, path
        return text

    def check(self, wordings):
        """`wordings` has the titles that the publisher has issued, by the article's id."""
        self.check_lists()
        self.check_notices()
        self.check_events()
        for id, titles in wordings.items():
            self.check_article(id)
            for title in titles[-2:]:
                found = marks(self.get(f"/search/?q={title.lower()}"))
                assert found == {title} & self.titles, f"A search for {title}"

    def check_lists(self):
        for path in LISTS:
            optional = [200, 404] if "/players/" in path and not self.titles else []
            assert marks(self.get(path, *optional)) == self.titles, path
        for competition in COMPETITIONS:
            copies = [story.copy for story in self.public.values()]
            titles = {copy.title for copy in copies if copy.competition == competition}
            path = f"/competitions/{competition}/"
            assert marks(self.get(path, 200, 404)) == titles, path
            # A feed also carries corrections to the stories that it had before they moved.
            assert marks(self.get(f"{path}atom.xml", 200, 404)) >= titles, path
        files = re.findall(r"(/sitemap-\w+\.xml)<", self.get("/sitemap.xml"))
        assert slugs("".join(map(self.get, files))) == self.slugs

    def check_notices(self):
        withdrawn = {self.keys[id] for id in self.model.those("withdrawn")}
        others = set(self.keys.values()) - {self.keys[id] for id in self.public}
        unavailable = {self.keys[id] for id in self.model.those("unavailable")}
        for path in NOTICE_LISTS:
            text = self.get(path)
            told = withdrawn if path == "/corrections/" else withdrawn | unavailable
            assert {key for key in others if key in text} == told, path

    def check_events(self):
        events = list(PublicationEvent.objects.order_by("number").select_related("publication"))
        assert [event.number for event in events] == list(range(1, len(events) + 1))
        last = {event.publication.key: event for event in events}
        for id, key in self.keys.items():
            story, event = self.model.stories.get(id), last.get(key)
            seen_as = story.seen_as(self.model.clock()) if story else "unknown"
            if seen_as == "public":
                words = Manuscript.objects.filter(digest=event.digest).first()
                assert words.title == story.copy.title
                assert words.digest == event.publication.manuscript.digest
                assert event.kind not in ("withdrawn", "removed")
            else:
                expected = {"withdrawn": ("withdrawn", ""), "unavailable": ("removed", "")}
                assert (event and (event.kind, event.digest)) == expected.get(seen_as)

    def check_article(self, id):
        if id not in self.keys:
            return
        story, key = self.model.stories.get(id), self.keys[id]
        seen_as = story.seen_as(self.model.clock()) if story else "unknown"
        slug = slugify(story.first_title or story.copy.title) if story else key
        page, permalink = f"/articles/{slug}/", f"/articles/{key}/"
        api = f"/api/v1/articles/{key}/"
        if seen_as == "public":
            assert self.reader.get(permalink)["Location"] == page
            # `get` has checked that the related stories, like all else, are public ones.
            assert marks(RELATED.sub("", self.get(page))) == {story.copy.title}, page
            for path in (f"{page}record/", api):
                assert marks(self.get(path)) == {story.copy.title}, path
            assert "AI-assisted" in self.get(page)
            return
        status = 410 if seen_as == "withdrawn" else 404
        self.get(api, status)
        for path in (page, f"{page}record/", permalink):
            text = self.get(path, status)
            assert (text == self.not_found) is (seen_as == "unknown"), path
            assert ("withdrawn" in text.lower()) is (seen_as == "withdrawn"), path
