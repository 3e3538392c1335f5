from editorial.audit import AuditAction


class EditorialAction(AuditAction):
    CORRECTION = "article.corrected", "Correction approved"
    MANUSCRIPT_RESTORED = "manuscript.restored", "Restored a manuscript"
    SETTINGS_CHANGED = "site.settings_changed", "Changed the site's settings"
