from editorial.audit import AuditAction


class ConnectionAction(AuditAction):
    ADDED = "connection.added", "Added a connection"
    CHANGED = "connection.changed", "Changed a connection"
    PAUSED = "connection.paused", "Paused a connection"
    RESUMED = "connection.resumed", "Resumed a connection"
    RETIRED = "connection.retired", "Retired a connection"
    SNAPSHOT_STARTED = "connection.snapshot_started", "Started a snapshot"
