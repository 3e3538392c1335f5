from editorial.audit import AuditAction


class ItemAction(AuditAction):
    REJECTED = "item.rejected", "Rejected an unreadable item"
    DISMISSED = "item.dismissed", "Dismissed an item"
    ANSWER_RESENT = "item.answer_resent", "Sent an answer again"
    ABANDONED = "item.abandoned", "An item may have been abandoned"
