from django.dispatch import Signal

# Sent inside the transaction, with the `article`, while it still has its slugs and topics.
about_to_erase = Signal()
# Sent inside the transaction, with the `article`: whoever keeps a raw copy blanks it.
erasing = Signal()
