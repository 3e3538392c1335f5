from django.dispatch import Signal

# Sent inside the transaction, with the `article`: whoever keeps a raw copy blanks it.
erasing = Signal()
