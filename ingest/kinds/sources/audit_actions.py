from editorial.audit import AuditAction


class SourceAction(AuditAction):
    ADDED = "source.added", "Added a source"
    ENABLED = "source.enabled", "Enabled a source"
    DISABLED = "source.disabled", "Disabled a source"
    REMOVED = "source.removed", "Removed a source"
    IMPORT_STARTED = "source.import_started", "Started an import"
    IMPORT_STOPPED = "source.import_stopped", "Stopped an import"
