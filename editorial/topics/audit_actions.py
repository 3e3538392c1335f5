from editorial.audit import AuditAction


class TopicAction(AuditAction):
    SECTION_ADDED = "topic.section_added", "Added a section"
    SECTIONS_ORDERED = "topic.sections_ordered", "Ordered the sections"
    DESCRIBED = "topic.described", "Changed a topic's page"
    RENAMED = "topic.renamed", "Renamed a topic"
    MERGED = "topic.merged", "Merged two topics"
    SEPARATED = "topic.separated", "Undid a merger of topics"
    ARTICLE_FILED = "article.filed", "Filed an article"
    SOURCE_FILED = "connection.filed", "Chose a connection's section"
    LINKS_CHANGED = "site.links_changed", "Changed the site's links"
