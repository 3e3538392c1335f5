from editorial.audit import AuditAction


class ImportAction(AuditAction):
    IMPORTED = "site.imported", "Imported a site"
