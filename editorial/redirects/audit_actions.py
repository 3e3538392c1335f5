from editorial.audit import AuditAction


class RedirectAction(AuditAction):
    SAVED = "redirects.saved", "Saved redirects"
    REMOVED = "redirects.removed", "Removed a redirect"
