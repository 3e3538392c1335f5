"""A WordPress export (WXR 1.0 to 1.2) as posts."""

import hashlib
import re
import sqlite3
import zoneinfo
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from html import unescape
from xml.etree.ElementTree import Element

from msgspec import Struct
from msgspec.structs import replace

from editorial.errors import Refused
from editorial.manuscripts import markup, slugs
from editorial.models import Site
from editorial.vocabulary import Kind
from ingest.imports.addresses import bare, folder_of, split
from ingest.imports.outside_rules import BY_RULE, BY_TERM, OutsideRules
from ingest.imports.posts import Namesakes, OldPicture, Post, Term, moment
from ingest.imports.scratch import ScratchTable
from ingest.imports.text import plain
from ingest.imports.wordpress import content, restrictions, traces
from ingest.imports.wordpress.elements import elements
from ingest.imports.wordpress.shortcodes import Shortcodes

KINDS = {"post": Kind.STORY, "page": Kind.PAGE}
# Not writing, but WordPress's and its plug-ins' own records. Some hold readers' personal data.
MACHINERY = re.compile(
    r"wp_|acf-|wpcf7|nav_menu_item|revision|custom_css|customize_changeset|oembed_cache|feedback"
    r"|user_request|shop_|flamingo_|jp_|wc_(user_)?membership"
)
LEFT_OUT = {"trash": "It was in the trash.", "auto-draft": "It was never saved."}
DESCRIPTIONS = (
    *("_yoast_wpseo_metadesc", "rank_math_description", "_aioseo_description"),
    *("_aioseop_description", "_seopress_titles_desc", "advanced_seo_description"),
)
MAIN_CATEGORY = ("_yoast_wpseo_primary_category", "rank_math_primary_category")
FEEDS = {"/feed/": "/rss.xml", "/rss/": "/rss.xml", "/feed/atom/": "/atom.xml"}
FEEDS |= {"/feed/rss/": "/rss.xml", "/feed/rss2/": "/rss.xml", "/?feed=rss2": "/rss.xml"}
FEEDS |= {"/?feed=rss": "/rss.xml", "/?feed=atom": "/atom.xml"}
SITEMAPS = {"/wp-sitemap.xml": "/sitemap.xml", "/sitemap_index.xml": "/sitemap.xml"}
PICTURE_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif|heic)(\?|$)", re.IGNORECASE)

Fields = dict[str, str]


class Item(Struct, array_like=True):
    site: str
    fields: Fields
    custom: Fields = {}
    terms: list[tuple[str, str, str]] = []  # Each one's taxonomy, slug and name.
    former_slugs: list[str] = []

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")


class WordPressExport:
    name = "WordPress"

    def __init__(self, scratch: sqlite3.Connection, outside_rules: OutsideRules) -> None:
        self._outside_rules = outside_rules
        self._restricted_terms: set[str] = set()  # Their slugs.
        self.left_out: Counter[str] = Counter()
        self.redirects: dict[str, str] = {}
        self._rules = restrictions.MemberPressRules()
        self._namesakes = Namesakes()
        self._zone = zoneinfo.ZoneInfo(Site.current().time_zone)
        self._items = ScratchTable(scratch, "items", Item)
        self._outlines = ScratchTable(scratch, "item_outlines", Post)
        # These are by site and id, slug or login.
        self._attachments = ScratchTable(scratch, "attachments", OldPicture)
        self._attached = ScratchTable(scratch, "attached", tuple[int, OldPicture])
        self._shared_blocks = ScratchTable(scratch, "shared_blocks", str)
        self._terms = ScratchTable(scratch, "terms", Fields)
        self._names = ScratchTable(scratch, "names", str)

    def read(self, chunks: Iterator[str]) -> None:
        site, is_export = "", False
        for element in elements(chunks, self.left_out):
            is_export = is_export or element.tag.startswith("wp:")
            if element.tag == "link" or (element.tag == "wp:base_blog_url" and not site):
                site = (element.text or "").strip().rstrip("/")
            elif element.tag == "wp:author":
                author = _fields(element)
                login = author.get("wp:author_login", "")
                name = self._namesakes.name(author.get("wp:author_display_name", ""), login)
                self._names.add(f"{site} {login}", name)
            elif element.tag == "wp:category":
                term = _fields(element)
                self._terms.add(f"{site} {term.get('wp:category_nicename')}", term)
                self._keep_rules_of_term(element, term.get("wp:category_nicename", ""))
            elif element.tag in ("wp:tag", "wp:term"):
                term = _fields(element)
                self._keep_rules_of_term(
                    element, term.get("wp:tag_slug") or term.get("wp:term_slug", "")
                )
            elif element.tag == "item":
                item = _item(site, element)
                is_export = is_export or bool(item["wp:post_type"])
                self._keep(item)
        if not is_export:
            raise Refused("This is XML, but no WordPress export. Make one under Tools, Export.")
        if self._rules:  # Then the export does hold them.
            self._outside_rules.plug_ins.discard(traces.MEMBERPRESS)
            self._outside_rules.in_export.add(BY_RULE)
        for old, new in (FEEDS | SITEMAPS).items():
            self.redirects |= dict.fromkeys(_on_site(site, old), new)

    def outlines(self) -> Iterator[Post]:
        return iter(self._outlines)

    def posts(self) -> Iterator[Post]:
        return map(self._post, self._items)

    def _keep_rules_of_term(self, term: Element, slug: str) -> None:
        self._rules.name_term(_fields(term).get("wp:term_id"), slug)
        if restrictions.restricts(dict(map(_custom_field, term.iter("wp:termmeta")))):
            self._restricted_terms.add(slug)
            self._outside_rules.in_export.add(BY_TERM)

    def _keep(self, item: Item) -> None:
        site, type, key = item.site, item["wp:post_type"], f"{item.site} {item['wp:post_id']}"
        self._outside_rules.plug_ins |= traces.plug_ins(type, item.custom, item["content:encoded"])
        if type == "attachment":
            address = item["wp:attachment_url"] or item["guid"]
            alt = plain(item.custom.get("_wp_attachment_image_alt", ""))
            picture = OldPicture(address, alt, item["excerpt:encoded"] or item["content:encoded"])
            self._attachments.add(key, picture)
            if PICTURE_FILE.search(address):
                order = int(item["wp:menu_order"][:9]) if item["wp:menu_order"].isdecimal() else 0
                self._attached.add(f"{site} {item['wp:post_parent']}", (order, picture))
        elif type == "wp_block":
            if not restrictions.why_private(item["wp:status"], item["wp:post_password"], {}):
                self._shared_blocks.add(key, item["content:encoded"])
        elif type == "guest-author":
            login = item.custom.get("cap-user_login") or item["wp:post_name"].removeprefix("cap-")
            self._names.add(f"{site} {login}", item.custom.get("cap-display_name") or item["title"])
        elif type == "memberpressrule":
            if item["wp:status"] == "publish":
                self._rules.add(item.custom)
        elif MACHINERY.match(type):
            self.left_out["menu entries, templates and plug-ins' records"] += 1
        else:
            self._outside_rules.meet(self._names_of(item))
            self._outlines.add("", _outline(item))
            self._items.add(str(self._date(item) or ""), item)

    def _post(self, item: Item) -> Post:
        post = _outline(item)
        post.title = plain(markup.with_literals_escaped(item["title"]))
        if post.left_out:
            return post
        post.slug = item["wp:post_name"]
        post.date = self._date(item)
        post.scheduled = item["wp:status"] == "future"
        post.locked = self._outside_rules.lock(post, self._names_of(item))
        if self._restricted_terms and not self._restricted_terms.isdisjoint(self._names_of(item)):
            post.private = post.private or BY_TERM
        terms = [slug for _, slug, _ in item.terms]
        if self._rules.cover(item["wp:post_type"], post.id, item["wp:post_parent"], terms):
            post.private = post.private or BY_RULE
        post.html = self._html(item, item["content:encoded"], post)
        post.summary = plain(self._html(item, item["excerpt:encoded"], post))
        description = next(filter(None, map(item.custom.get, DESCRIPTIONS)), "")
        if re.search(r"%\w+%|#(post|tagline|site)_?\w*", description):
            post.notes.append("Its search description is left out: it was a plug-in's template.")
        else:
            post.search_description = plain(description)
        if (lead := item.custom.get("_thumbnail_id", "0")) not in ("", "0", "-1"):
            post.lead = self._attachments.get(f"{item.site} {lead}")
            if not post.lead:
                post.notes.append("Its lead picture is not in the export.")
        post.authors, post.categories = self._authors(item), self._categories(item)
        post.tags = [
            Term(plain(name), _on_site(item.site, f"/tag/{slug}/", f"/?tag={slug}"))
            for taxonomy, slug, name in item.terms
            if taxonomy in ("post_tag", "tag")
        ]
        return post

    def _names_of(self, item: Item) -> Iterator[str]:
        """All that a rule may know it by: itself, its terms, and what those or it are below."""
        yield from (item["wp:post_id"], item["wp:post_name"])
        if item["wp:post_type"] == "page":
            yield item["wp:post_parent"]
            yield from split(item["link"]).path.split("/")
        for taxonomy, slug, name in item.terms:
            yield from (slug, unescape(name))
            if taxonomy == "category":
                for above, term in self._lineage(item.site, slug):
                    yield from (above, unescape(term.get("wp:cat_name", "")))

    def _date(self, item: Item) -> datetime | None:
        """A draft has only a local time, which is read in this site's zone."""
        if at := moment(item["wp:post_date_gmt"]):
            return at
        with suppress(ValueError, OverflowError):
            if "-0001" not in item["pubDate"]:
                return moment(parsedate_to_datetime(item["pubDate"]).isoformat())
        return moment(item["wp:post_date"], self._zone)

    def _html(self, item: Item, stored: str, post: Post) -> str:
        def pictures(ids: list[str]) -> list[OldPicture]:
            if ids:
                return list(
                    filter(None, (self._attachments.get(f"{item.site} {id}") for id in ids))
                )
            attached = self._attached.all(f"{item.site} {post.id}")
            return [picture for _, picture in sorted(attached, key=lambda each: each[0])]

        if not stored:
            return ""
        references = set(re.findall(r'"ref":(\d+)', stored))
        shared = {id: self._shared_blocks.get(f"{item.site} {id}") or "" for id in references}
        if notes := item.custom.get("footnotes"):
            # Those of a members-only part cannot be told from the rest.
            is_whole = restrictions.public_part(stored) == stored
            shared["footnotes"] = content.footnotes(notes) if is_whole else ""
        return content.as_html(stored, Shortcodes(pictures, post.notes), shared)

    def _authors(self, item: Item) -> list[Term]:
        """Co-Authors Plus files a post under each of its authors."""
        logins = [(slug, name) for taxonomy, slug, name in item.terms if taxonomy == "author"]
        authors = []
        for slug, login in logins or [(slugs.slugify(item["dc:creator"]), item["dc:creator"])]:
            slug = slug.removeprefix("cap-")
            known = (self._names.get(f"{item.site} {each}") for each in (login, slug))
            name = plain(next(filter(None, known), login))
            if name and not re.search(r"\S@\S", name):  # A login can be an email address.
                authors.append(Term(name, _on_site(item.site, f"/author/{slug}/")))
        return authors

    def _categories(self, item: Item) -> list[Term]:
        main = next(filter(None, map(item.custom.get, MAIN_CATEGORY)), None)
        ranked = []
        for taxonomy, slug, name in item.terms:
            if taxonomy == "category":
                lineage = self._lineage(item.site, slug)
                term, whole = lineage[-1][1], "/".join(each for each, _ in lineage)
                paths = [f"/category/{slug}/", f"/category/{whole}/"]
                paths += [f"/?cat={term['wp:term_id']}"] if "wp:term_id" in term else []
                rank = (term.get("wp:term_id", "") != main, slug == "uncategorized")
                ranked.append((rank, Term(plain(name), _on_site(item.site, *paths))))
        return [term for _, term in sorted(ranked, key=lambda each: each[0])]

    def _lineage(self, site: str, slug: str) -> list[tuple[str, Fields]]:
        """The categories above this one, and then itself, each with its slug."""
        lineage = [(slug, self._terms.get(f"{site} {slug}") or {})]
        while (parent := lineage[0][1].get("wp:category_parent")) and len(lineage) < 10:
            lineage.insert(0, (parent, self._terms.get(f"{site} {parent}") or {}))
        return lineage


def _outline(item: Item) -> Post:
    type, id, link, slug = (item[n] for n in ("wp:post_type", "wp:post_id", "link", "wp:post_name"))
    id = id[:100] or hashlib.sha256(f"{link} {item['title']}".encode()).hexdigest()[:12]
    # WordPress keeps a post's guid for good. Other programs that write WXR give none.
    scope = bare(item["guid"] or f"{item.site}/{slug}")
    post = Post(id=id, scope=f"wordpress:{scope}", kind=KINDS.get(type, Kind.STORY), site=item.site)
    post.modified = moment(item["wp:post_modified_gmt"])
    if type not in KINDS:
        return replace(post, left_out=f"It is neither a post nor a page, but a “{type[:30]}”.")
    if item["wp:status"] in LEFT_OUT:
        return replace(post, left_out=LEFT_OUT[item["wp:status"]])
    password = item["wp:post_password"]
    post.private = restrictions.why_private(item["wp:status"], password, item.custom)
    by_id = [f"/?p={id}", f"/?page_id={id}"] if type == "page" else [f"/?p={id}"]
    before, _, after = link.rpartition(slug or "\0")
    post.former_addresses = [before + old + after for old in item.former_slugs if before]
    if slug and not link:  # Other programs that write WXR may give none. This is the likeliest.
        post.former_addresses += _on_site(item.site, f"/{slug}/")
    post.addresses = [*filter(None, [link]), *_on_site(item.site, *by_id)]
    return post


def _on_site(site: str, *paths: str) -> tuple[str, ...]:
    """A site that lived in a folder had its addresses there."""
    folder = folder_of(site)
    return tuple(dict.fromkeys(folder + path for path in paths))


def _fields(element: Element) -> Fields:
    return {child.tag: _text(child) for child in element}


def _text(element: Element) -> str:
    return ("".join(element.itertext()) if len(element) else element.text or "").strip()


def _custom_field(element: Element) -> tuple[str, str]:
    field = _fields(element)
    return field.get("wp:meta_key", ""), field.get("wp:meta_value", "")


def _item(site: str, element: Element) -> Item:
    item = Item(site, {})
    terms: dict[tuple[str, str], str] = {}
    for child in element:
        if child.tag == "wp:postmeta":
            name, value = _custom_field(child)
            if name == "_wp_old_slug":
                item.former_slugs.append(value)
            elif not item.custom.get(name):
                item.custom[name] = value
        elif child.tag == "category":  # WXR 1.0 lists each twice, once without its slug.
            term = child.get("domain", "category"), _text(child)
            terms[term] = child.get("nicename") or terms.get(term, "")
        elif child.tag == "wp:post_password":  # Only whether there is one.
            item.fields[child.tag] = "set" if _text(child) else item[child.tag]
        else:
            item.fields[child.tag] = _text(child)
    item.terms = [
        (taxonomy, slug or slugs.slugify(unescape(name)), name)
        for (taxonomy, name), slug in terms.items()
    ]
    return item
