from django.dispatch import Signal

# Sent with each heartbeat, for whoever has old rows to prune or alerts to review.
housekeeping = Signal()

# Sent inside the transaction that retires the `connection`.
retiring = Signal()
