from django.dispatch import Signal

# Sent with each heartbeat, for whoever has old rows to prune.
housekeeping = Signal()
