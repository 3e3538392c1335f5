from editorial.audit import AuditAction


class WebhookAction(AuditAction):
    SENT_AGAIN = "webhook.sent_again", "Sent a webhook's events again"
