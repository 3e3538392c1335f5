from editorial.audit import AuditAction


class FrontAction(AuditAction):
    ARRANGED = "front.arranged", "Arranged the front page"
