"""Renaming and merging topics. Every former address and name goes on leading to the topic."""

from django.db.models import Q, QuerySet

from editorial import stale_forms
from editorial.database.locks import publication_lock
from editorial.errors import Refused
from editorial.manuscripts import slugs
from editorial.models import AuditEntry, Listing, MenuLink, SiteVersion, Topic
from editorial.publishing import relisting, topics
from editorial.roles import Actor, Can, require
from editorial.topics import checks, finding
from editorial.topics.audit_actions import TopicAction

NO_ADDRESS = "~"  # Begins the slug of a row that only says which topic a name means.


def rename(*, topic: Topic, name: str, by: Actor, slug: str = "", seen: str | None = None) -> Topic:
    """With no `slug`, the address follows the name."""
    require(by, Can.MANAGE_TOPICS)
    if not (name := checks.line(name, "A name", 200)):
        raise Refused("Give it a name.")
    if not slugs.PLAIN_ID.fullmatch(slug := slug.strip().lower()) and slug:
        raise Refused(f"An address has up to {slugs.LENGTH} letters a to z, digits and dashes.")
    slug = slug or slugs.for_topic(topic.kind, name)
    with publication_lock():
        topic = finding.current(topic)
        if (topic.name, topic.slug) == (name, slug):
            return topic
        stale_forms.require_unchanged(name_state(topic), seen)
        if topic.kind not in finding.BY_PUBLISHERS_ID:
            _take_name(topic, name)
        if slug != topic.slug:
            _take_slug(topic, slug)
        topic.name = name
        topic.save()
        _republish(topic)
        AuditEntry.write(by, TopicAction.RENAMED, topic)
        return topic


def merge(*, topic: Topic, into: Topic, by: Actor) -> Topic:
    """Its stories, present and to come, go to the other's page, under the other's name."""
    require(by, Can.MANAGE_TOPICS)
    with publication_lock():
        topic, into = finding.current(topic), finding.current(into)
        if topic == into:
            return into
        if (topic.kind == "author") != (into.kind == "author"):
            raise Refused("An author can be merged only with another author.")
        into.name = into.name or finding.public_name(into)
        if not into.name:
            raise Refused("The other topic has no public story, so no name. Rename it first.")
        into.description = into.description or topic.description
        into.portrait_id = into.portrait_id or topic.portrait_id
        into.account_id = into.account_id or topic.account_id
        _family(topic).update(redirects_to=into, account=None)
        into.save()
        MenuLink.objects.filter(topic=topic).update(topic=into)
        topics.pass_on_carriers(topic, into)
        _republish(into)
        AuditEntry.write(by, TopicAction.MERGED, topic, f"Into {into}")
        return into


def separate(*, merged: Topic, by: Actor) -> None:
    """Undo a merger: its stories go back to its own page."""
    require(by, Can.MANAGE_TOPICS)
    with publication_lock():
        if mergers().filter(pk=merged.pk).update(redirects_to=None):
            _republish(merged)
            AuditEntry.write(by, TopicAction.SEPARATED, merged)


def mergers() -> QuerySet[Topic]:
    """Topics that are now part of another."""
    redirects = Topic.objects.filter(redirects_to__isnull=False, identity__isnull=False)
    return redirects.exclude(slug__startswith=NO_ADDRESS)


def name_state(topic: Topic) -> tuple[str, ...]:
    return topic.kind, topic.slug, topic.name


def _family(topic: Topic) -> QuerySet[Topic]:
    return Topic.objects.filter(Q(pk=topic.pk) | Q(redirects_to=topic))


def _take_name(topic: Topic, name: str) -> None:
    """So that a writer who types the new name means this topic."""
    identity = topics.named(topic.kind, name).identity
    alias = {"kind": topic.kind, "slug": NO_ADDRESS + identity, "made_by_staff": True}
    holder, _ = Topic.objects.get_or_create(
        identity=identity, defaults=alias | {"redirects_to": topic}
    )
    if topic.pk not in (holder.pk, holder.redirects_to_id):
        raise Refused(f"Another {topic.kind} has that name. Merge the two instead.")


def _take_slug(topic: Topic, slug: str) -> None:
    holder = Topic.objects.filter(kind=topic.kind, slug=slug).first()
    listed = Listing.objects.filter(topic=f"{topic.kind}/{slug}").exists()
    if holder.redirects_to_id != topic.pk if holder else listed:
        raise Refused(f"Another {topic.kind} has that address. Choose another, or merge the two.")
    former, topic.slug = topic.slug, slug
    if holder:
        Topic.objects.filter(pk=holder.pk).update(slug=NO_ADDRESS)  # Out of the way, for a moment.
    topic.save()
    redirect = holder or Topic(kind=topic.kind, redirects_to=topic)
    redirect.slug = former
    redirect.save()


def _republish(topic: Topic) -> None:
    relisting.begin(topic=topic)
    SiteVersion.renew()
